"""The args format that GE's compiler makes for a node's kernel.

Source: `ArgsFormatConstructor` in GE's nn_engine, whose results `incoming.jsonl` records.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gentask.ge.api import Context
from gentask.ge.definition import CoreType, KernelBuild, Node, Port
from gentask.ge.errors import InputError
from gentask.ge.formats import ArgsFormat, Slot, SlotKind

# Attributes that the compiler puts on a node.
FUSED_ATTR = "_is_fusion_op"
OVERFLOW_ATTR = "globalworkspace_type"
_SOFT_SYNC_ATTR = "_static_to_dynamic_softsync_op"
_TILING_AT_RUN_TIME_ATTR = "_dynamic_tiling_depend_op"
_INPUT_NAMES_ATTR = "_input_name_list"  # as the OpDef has them
_OUTPUT_NAMES_ATTR = "_output_name_list"

_PLACEHOLDER = Slot(SlotKind.PLACEHOLDER)


class NotCompiledError(InputError):
    """GE's compiler fails on the node, so that no task reaches a callback."""


def incoming_format(context: Context) -> ArgsFormat:
    """The format for the node as it is now: CalcOpParam may have changed its workspaces."""
    node, build = context.node, context.node.build
    slots = []
    if build.core_type is CoreType.MIX and node.product.has_ffts:
        slots.append(Slot(SlotKind.FFTS_ADDR))
    slots += _tensors(context, build)
    if node.has_unknown_shape:
        slots.append(Slot(SlotKind.WORKSPACE))
    else:
        slots += (Slot(SlotKind.WORKSPACE, n) for n in range(len(context.raw.workspace_bytes)))
    if takes_tiling(context):
        slots.append(Slot(SlotKind.TILING))
    if context.raw.values.get(OVERFLOW_ATTR) is not None:
        slots.append(Slot(SlotKind.OVERFLOW_ADDR))
    return ArgsFormat(tuple(slots))


def takes_tiling(context: Context) -> bool:
    """Whether the compiler puts `{t}` in the node's format."""
    node, state = context.node, context.raw
    if node.has_unknown_shape or state.get_attr(_SOFT_SYNC_ATTR, bool):
        return True
    is_tiled_later = node.dynamic_graph or state.get_attr(_TILING_AT_RUN_TIME_ATTR, bool)
    return node.build.has_compile_info and not is_tiled_later


def _tensors(context: Context, build: KernelBuild) -> Iterator[Slot]:
    op, node = context.definition, context.node
    obstacle = _why_not_by_port(context, build)
    if obstacle and build.folded_lists:
        reason = f"GE cannot compile this node: folded_with_desc needs the IR form, but {obstacle}"
        raise NotCompiledError(reason)
    if obstacle:
        yield from _inputs_by_instance(op.inputs, node, build)
        yield from _outputs_by_instance(op.outputs, node, build)
    else:
        yield from _inputs_by_port(op.inputs, node, build)
        yield from _outputs_by_port(op.outputs, node, build)


def _why_not_by_port(context: Context, build: KernelBuild) -> str:
    """Why the compiler uses the instance form and not the IR form, `{i0*}`; else empty."""
    op, values = context.definition, context.raw.values
    if not (build.input_placeholders or build.output_placeholders or build.folded_lists):
        return "the kernel has no mode that asks for it"
    if not (op.inputs or op.outputs):
        return "the operator has no ports"
    if values.get(FUSED_ATTR) is not None:
        return "the node was made by fusing others"
    for ports, attribute in (op.inputs, _INPUT_NAMES_ATTR), (op.outputs, _OUTPUT_NAMES_ATTR):
        if names := _foreign_names(ports, values, attribute):
            return f"the IR has no port {names[0]!r}, which {attribute} names"
    for port in op.inputs if build.input_placeholders else ():
        if port.kind == "dynamic" and not context.node.inputs[port.name]:
            return f"the empty dynamic input {port.name!r} can have no placeholder"
    return ""


def _foreign_names(ports: Sequence[Port], values: Mapping[str, Any], attribute: str) -> list[str]:
    names, known = values.get(attribute), {port.name for port in ports}
    listed = map(str, names) if isinstance(names, list | tuple) else ()
    return [name for name in listed if name not in known]


def _inputs_by_port(ports: Sequence[Port], node: Node, build: KernelBuild) -> Iterator[Slot]:
    for index, port in enumerate(ports):
        if not node.inputs[port.name] and not build.input_placeholders:
            continue
        if port.kind == "dynamic" and build.folded_lists:
            yield Slot(SlotKind.INPUT_DESC, index, folded=True)
        else:
            yield Slot(SlotKind.INPUT, index)


def _outputs_by_port(ports: Sequence[Port], node: Node, build: KernelBuild) -> Iterator[Slot]:
    tensors = _output_tensors(ports, node)
    for index, port in enumerate(ports):
        if port.kind == "optional":
            # GE uses the port's index as a tensor's index. After a dynamic port, the two differ.
            if index < len(tensors) and tensors[index]:
                yield Slot(SlotKind.OUTPUT, index)
            elif index < len(tensors) and build.output_placeholders:
                yield _PLACEHOLDER
        elif port.kind == "dynamic" and node.outputs[port.name] and build.folded_lists:
            yield Slot(SlotKind.OUTPUT_DESC, index, folded=True)
        elif node.outputs[port.name]:
            yield Slot(SlotKind.OUTPUT, index)


def _inputs_by_instance(ports: Sequence[Port], node: Node, build: KernelBuild) -> Iterator[Slot]:
    tensors: list[bool] = []
    for port in ports:
        count = node.inputs[port.name]
        tensors += [True] * count if port.kind == "dynamic" else [bool(count)]
    return _numbered(SlotKind.INPUT_INSTANCE, tensors, build.input_placeholders)


def _outputs_by_instance(ports: Sequence[Port], node: Node, build: KernelBuild) -> Iterator[Slot]:
    tensors = _output_tensors(ports, node)
    return _numbered(SlotKind.OUTPUT_INSTANCE, tensors, build.output_placeholders)


def _output_tensors(ports: Sequence[Port], node: Node) -> list[bool]:
    """For each output tensor, whether it holds data. GE counts an unused optional one as empty."""
    return [
        node.has_output(port.name)
        for port in ports
        for _ in range(node.outputs[port.name] if port.kind == "dynamic" else 1)
    ]


def _numbered(kind: SlotKind, tensors: Sequence[bool], placeholders: bool) -> Iterator[Slot]:
    number = 0
    for is_there in tensors:
        if is_there:
            yield Slot(kind, number)
            number += 1
        elif placeholders:
            yield _PLACEHOLDER
