"""The ways in which nodes of one operator differ, and the case for each set of choices."""

import enum
from collections.abc import Mapping, Sequence
from typing import Any

from gentask import ge
from gentask.ge.compiler import FUSED_ATTR, OVERFLOW_ATTR
from gentask.ge.definition import BLOCK_DIM_ATTR, CoreType, KernelBuild
from gentask.ge.layout import lost_outputs
from gentask.ge.products import product_named, product_of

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


class _Form(enum.Enum):
    """How the incoming format names the tensors."""

    IR = enum.auto()
    INSTANCE = enum.auto()
    INSTANCE_WITH_PLACEHOLDERS = enum.auto()
    FOLDED = enum.auto()


def declared_socs(op: ge.Operator) -> list[Choices]:
    """One SoC of each declared family, with the default node's first."""
    socs = dict.fromkeys(product_named(name).example_soc for name in op.socs)
    default = op.definition.default_soc
    return [{}] * (default in socs) + [{SOC: soc} for soc in socs if soc != default]


def node_factors(op: ge.Operator) -> dict[Key, Sequence[Any]]:
    """The choices that the compiler makes. The first of each is the default node's."""
    kinds = {port.kind for port in (*op.inputs, *op.outputs)}
    forms = [_Form.IR, _Form.INSTANCE]
    forms += [_Form.INSTANCE_WITH_PLACEHOLDERS] * ("optional" in kinds)
    forms += [_Form.FOLDED] * ("dynamic" in kinds)
    factors: dict[Key, Sequence[Any]] = {
        _FORM: forms,
        _WORKSPACES: (1, 2, 0),
        _TILING: (True, False),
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
            elif port.kind == "optional":
                factors["empty_outputs", port.name] = (False, True)
    return factors


def oddness(choices: Choices) -> tuple[bool, int]:
    """Least for the node that makes the best example. One without a workspace is rare."""
    return choices.get(_WORKSPACES) == 0, len(choices)


def case_for(op: ge.Operator, choices: Choices) -> ge.Case:
    """The case, in which only what departs from the default node is spelt out."""
    groups = ("inputs", "outputs", "empty_outputs", "attrs", "env")
    keys: dict[str, Any] = {group: {} for group in groups}
    for (group, name), value in sorted(choices.items(), key=lambda item: item[0]):
        if name:
            keys[group][name] = value
    env, soc = keys.pop("env"), choices.get(SOC, op.definition.default_soc)
    form, product = choices.get(_FORM, _Form.IR), product_of(soc)
    if form is _Form.INSTANCE_WITH_PLACEHOLDERS:
        keys["attrs"][FUSED_ATTR] = True
    if choices.get(_HIDDEN) and product.has_overflow_slot:
        keys["attrs"][OVERFLOW_ATTR], keys["overflow_buffer"] = 0, True
    has_empty_list = any(keys["inputs"].get(p.name) == 0 for p in op.inputs if p.kind == "dynamic")
    # GE cannot compile an empty list that is folded and has a placeholder.
    folds_empty_list = form is _Form.FOLDED and has_empty_list
    build = KernelBuild(
        input_placeholders=form is not _Form.INSTANCE and not folds_empty_list,
        output_placeholders=form is not _Form.INSTANCE,
        folded_lists=form is _Form.FOLDED,
        core_type=CoreType.MIX if choices.get(_HIDDEN) and product.has_ffts else CoreType.AI_CORE,
        has_compile_info=choices.get(_TILING, True),
    )
    keys |= {
        "soc": soc,
        "empty_outputs": list(keys["empty_outputs"]),
        "workspaces": _WORKSPACE_BYTES[: choices.get(_WORKSPACES, 1)],
        "stream": choices.get(_STREAM, 0),
        "compile": build.node_key,
        "memset": choices.get(_MEMSET, False),
    }
    return ge.Case.of(op, _without_lost_outputs(op, ge.Node(**keys)), env)


def _without_lost_outputs(op: ge.Operator, node: ge.Node) -> ge.Node:
    """No callback is to blame where GE's compiler loses an output, so no such node is invented."""
    while (node.empty_outputs or node.outputs) and lost_outputs(ge.Context(op, node)):
        empty = node.empty_outputs
        node = node.replace(empty_outputs=empty[1:]) if empty else node.replace(outputs={})
    return node
