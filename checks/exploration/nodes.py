"""Making a case from a set of choices, and a set of choices from an operator's example."""

import json
import zlib
from collections import defaultdict
from typing import Any

import attrs

from gentask import ge
from gentask.checks.exploration.variables import (
    FORM,
    HIDDEN,
    SOC,
    SPLIT,
    TILING,
    WORKSPACES,
    Choices,
    ExtraAspect,
    Form,
    Key,
    dtype_of,
    format_of,
)
from gentask.ge.api import Aspect, Example
from gentask.ge.compiler import FUSED_ATTR, OVERFLOW_ATTR
from gentask.ge.definition import CoreType, KernelBuild
from gentask.ge.layout import lost_outputs
from gentask.ge.products import product_of

# The node's key for each kind of choice: a single value, a mapping by name, or a list of names.
_VALUES: dict[Aspect | ExtraAspect, str] = {
    Aspect.SOC: "soc",
    Aspect.MODE: "dynamic_graph",
    Aspect.WORKSPACES: "workspaces",
    Aspect.STREAM: "stream",
    Aspect.NAME: "name",
    Aspect.ID: "id",
    ExtraAspect.MEMSET: "memset",
}
_MAPPINGS: dict[Aspect | ExtraAspect, str] = {
    Aspect.ATTR: "attrs",
    Aspect.INPUT_COUNT: "inputs",
    Aspect.OUTPUT_COUNT: "outputs",
}
_LISTS: dict[Aspect | ExtraAspect, str] = {
    Aspect.CONST: "const_inputs",
    ExtraAspect.EMPTY_OUTPUT: "empty_outputs",
}


# GE has no room for more tensors on one port in this form: its own format would not load.
_MOST_TENSORS_IN_IR_FORM = 10


def oddness(choices: Choices) -> tuple[bool, int]:
    """A sort key that puts the best example first: few choices, and at least one workspace."""
    return choices.get(WORKSPACES) == (), len(choices)


def case_for(op: ge.Operator, choices: Choices) -> ge.Case:
    """The case for these choices. It names only what differs from the default node."""
    keys: dict[str, Any] = defaultdict(dict, soc=op.definition.default_soc)
    env, given = {}, {}
    for (kind, name, instance), value in sorted(choices.items(), key=lambda item: item[0]):
        if kind in _VALUES:
            keys[_VALUES[kind]] = value
        elif kind in _MAPPINGS:
            keys[_MAPPINGS[kind]][name] = _as_written(value)
        elif kind in _LISTS:
            keys.setdefault(_LISTS[kind], []).append(name)
        elif kind is Aspect.SHAPE:
            shapes = keys["shapes"].setdefault(name, [])
            shapes += [()] * (instance - len(shapes)) + [value]
        elif kind is Aspect.ENV:
            env[name] = value
        elif kind is ExtraAspect.GIVEN:
            given[name] = value
    for name, types in _tensor_types(op, choices).items():
        keys[name] = types | given.pop(name, {})
    if "tasks" not in given:
        _add_build(op, choices, keys)
    return ge.Case.of(op, _without_lost_outputs(op, ge.Node(**(keys | given))), env)


def choices_of(op: ge.Operator, example: Example) -> Choices:
    """The choices for which `case_for` gives this example, so that the search can go on from it."""
    keys: dict[str, Any] = example.node.to_json() | {"soc": example.node.soc}
    choices: dict[Key, Any] = {Key(Aspect.ENV, name): text for name, text in example.env.items()}
    for kind, name in _VALUES.items():
        choices |= {Key(kind): keys.pop(name)} if name in keys else {}
    for kind, name in _MAPPINGS.items():
        choices |= {Key(kind, each): _frozen(value) for each, value in keys.pop(name, {}).items()}
    for kind, name in _LISTS.items():
        choices |= {Key(kind, each): True for each in keys.pop(name, ())}
    for port, shapes in keys.pop("shapes", {}).items():
        choices |= {Key(Aspect.SHAPE, port, number): dims for number, dims in enumerate(shapes)}
    if choices[SOC] == op.definition.default_soc:
        del choices[SOC]
    return choices | {Key(ExtraAspect.GIVEN, name): value for name, value in keys.items()}


def with_id(case: ge.Case) -> ge.Case:
    """The case with an id that is a hash of its node and its environment."""
    content = json.dumps([case.node.to_json(), case.env], sort_keys=True).encode()
    name = f"{case.op.type}-{zlib.crc32(content):08x}"
    return attrs.evolve(case, data={"id": name, **case.data})


def _as_written(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_as_written, value))
    return f"DT_{value.name}" if isinstance(value, ge.DataType) else value


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _tensor_types(op: ge.Operator, choices: Choices) -> dict[str, dict[str, str]]:
    """The data type and format of each port where they are not a node's defaults."""
    dtypes, formats = {}, {}
    for port in (*op.inputs, *op.outputs):
        if port.dtypes or port.any_dtype or port.symbol or Key(Aspect.DTYPE, port.name) in choices:
            dtypes[port.name] = _type_name(port.dtypes, dtype_of(op, port).value_in(choices))
        if port.formats or port.any_format or Key(Aspect.FORMAT, port.name) in choices:
            formats[port.name] = _type_name(port.formats, format_of(op, port).value_in(choices))
    return {
        "dtypes": {port: name for port, name in dtypes.items() if name != "FLOAT16"},
        "formats": {port: name for port, name in formats.items() if name != "ND"},
    }


def _type_name(column: tuple[str, ...], value: Any) -> str:
    """The name of a data type or format. `value` is an index into `column`, or else an enum."""
    return column[min(value, len(column) - 1)].partition("_")[2] if column else str(value.name)


def _add_build(op: ge.Operator, choices: Choices, keys: dict[str, Any]) -> None:
    """Add the keys that say how GE compiles the node."""
    form, product = choices.get(FORM, Form.IR), product_of(keys["soc"])
    counts = (*keys["inputs"].values(), *keys["outputs"].values())
    if form is Form.IR and max(counts, default=0) > _MOST_TENSORS_IN_IR_FORM:
        form = Form.INSTANCE
    if form is Form.INSTANCE_WITH_PLACEHOLDERS:
        keys["attrs"][FUSED_ATTR] = True
    if choices.get(HIDDEN) and product.has_overflow_slot:
        keys["attrs"][OVERFLOW_ATTR], keys["overflow_buffer"] = 0, True
    core_type = CoreType.MIX if choices.get(HIDDEN) and product.separate_cores else CoreType.AI_CORE
    has_empty_list = any(keys["inputs"].get(p.name) == 0 for p in op.inputs if p.kind == "dynamic")
    # GE cannot compile an empty list that is folded and has a placeholder.
    folds_empty_list = form is Form.FOLDED and has_empty_list
    keys["compile"] = KernelBuild(
        input_placeholders=form is not Form.INSTANCE and not folds_empty_list,
        output_placeholders=form is not Form.INSTANCE,
        folded_lists=form is Form.FOLDED,
        core_type=CoreType.MIX_AICORE
        if choices.get(SPLIT) and product.splits_kernels
        else core_type,
        has_compile_info=choices.get(TILING, True),
    ).node_key


def _without_lost_outputs(op: ge.Operator, node: ge.Node) -> ge.Node:
    """Avoid nodes on which GE's compiler loses an output, as no callback is to blame there."""
    while (node.empty_outputs or node.outputs) and lost_outputs(ge.Context(op, node)):
        empty = node.empty_outputs
        node = node.replace(empty_outputs=empty[1:]) if empty else node.replace(outputs={})
    return node
