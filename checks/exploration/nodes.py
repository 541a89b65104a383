"""The ways in which nodes of one operator differ, and the case for each set of choices."""

from collections.abc import Mapping, Sequence
from typing import Any

from gentask import ge
from gentask.ge.definition import BLOCK_DIM_ATTR, DEFAULT_BLOCK_DIM
from gentask.ge.products import DEFAULT_SOC, product_named, product_of

# What departs from the default node. A key is a name and, for some, a port, attribute or variable.
Key = tuple[str, str]
Choices = Mapping[Key, Any]

SOC: Key = ("soc", "")
BLOCK_DIM: Key = ("attrs", BLOCK_DIM_ATTR)
_WORKSPACES: Key = ("workspaces", "")
_FORM: Key = ("form", "")
_TILING: Key = ("tiling", "")
_HIDDEN: Key = ("hidden", "")
_MEMSET: Key = ("memset", "")
_STREAM: Key = ("stream", "")

_WORKSPACE_BYTES = (16 << 20, 1024)


def declared_socs(op: ge.Operator) -> list[Choices]:
    """One SoC of each declared family, with the default node's first."""
    socs = dict.fromkeys(product_named(name).example_soc for name in op.socs)
    return [{}] * (DEFAULT_SOC in socs) + [{SOC: soc} for soc in socs if soc != DEFAULT_SOC]


def node_factors(op: ge.Operator) -> dict[Key, Sequence[Any]]:
    """The choices that the compiler makes. The first of each is the default node's."""
    kinds = {port.kind for port in (*op.inputs, *op.outputs)}
    forms = ["ir", "instance"]
    forms += ["instance with placeholders"] * ("optional" in kinds)
    forms += ["folded"] * ("dynamic" in kinds)
    factors: dict[Key, Sequence[Any]] = {
        _FORM: forms,
        _WORKSPACES: (1, 2, 0),
        _TILING: ("dynamic", "static", "none"),
        _HIDDEN: (False, True),
        _MEMSET: (False, True),
        _STREAM: (0, 2),  # a task whose stream was never set is on stream 0
    }
    for side, ports in (("inputs", op.inputs), ("outputs", op.outputs)):
        for port in ports:
            if port.kind == "dynamic":
                factors[side, port.name] = (1, 0, 2)
            elif port.kind == "optional" and side == "inputs":
                factors[side, port.name] = (1, 0)
    return factors


def oddness(choices: Choices) -> tuple[bool, int]:
    """Least for the node that makes the best example. One without a workspace is rare."""
    return choices.get(_WORKSPACES) == 0, len(choices)


def case_for(op: ge.Operator, choices: Choices) -> ge.Case:
    """The case, in which only what departs from the default node is spelt out."""
    named: dict[str, dict[str, Any]] = {"inputs": {}, "outputs": {}, "attrs": {}, "env": {}}
    for (group, name), value in sorted(choices.items(), key=lambda item: item[0]):
        if name:
            named[group][name] = value
    env, soc = named.pop("env"), choices.get(SOC, DEFAULT_SOC)
    keys: dict[str, Any] = {**named, "soc": soc, "stream": choices.get(_STREAM, 0)}
    keys["workspaces"] = _WORKSPACE_BYTES[: choices.get(_WORKSPACES, 1)]

    text, product = _tensor_tokens(op, choices) + _tail_tokens(choices), product_of(soc)
    if choices.get(_HIDDEN) and product.has_ffts:
        text = "{ffts_addr}" + text
    if choices.get(_HIDDEN) and product.has_overflow_slot:
        text += "{overflow_addr}"
        keys["attrs"]["globalworkspace_type"], keys["overflow_buffer"] = 0, True
    if choices.get(_MEMSET) or text != _tensor_tokens(op, {}) + _tail_tokens({}):
        keys["attrs"].setdefault(BLOCK_DIM_ATTR, DEFAULT_BLOCK_DIM)
        memset = [{"kind": "aicore", "block_dim": 1}] * bool(choices.get(_MEMSET))
        keys["tasks"] = [*memset, {"block_dim": DEFAULT_BLOCK_DIM, "args_format": text}]
    return ge.Case.of(op, ge.Node(**keys), env)


def _tensor_tokens(op: ge.Operator, choices: Choices) -> str:
    form, tokens = choices.get(_FORM, "ir"), []
    for letter, side, ports in (("i", "inputs", op.inputs), ("o", "outputs", op.outputs)):
        instance = 0
        for index, port in enumerate(ports):
            count = choices.get((side, port.name), 1)
            if form.startswith("instance"):
                tokens += [f"{{{letter}_instance{instance + k}*}}" for k in range(count)]
                if not count and port.kind == "optional" and form != "instance":
                    tokens.append("{}")
                instance += count
            elif port.kind != "dynamic" or (count and form == "ir"):
                tokens.append(f"{{{letter}{index}*}}")
            elif count:
                tokens.append(f"{{{letter}_desc{index}}}")
    return "".join(tokens)


def _tail_tokens(choices: Choices) -> str:
    tiling = choices.get(_TILING, "dynamic")
    if tiling == "dynamic":
        return "{ws*}{t}"
    workspaces = "".join(f"{{ws{index}*}}" for index in range(choices.get(_WORKSPACES, 1)))
    return workspaces + ("{t}" if tiling == "static" else "")
