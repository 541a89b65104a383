"""The words that a kernel's entry takes: the author's parameters and the compiler's hidden ones."""

from collections.abc import Iterator

import attrs

from gentask.ge.api import Context
from gentask.ge.definition import Port
from gentask.ge.layout import (
    FFTS_ADDRESS,
    AbsentInput,
    BlockPointer,
    ContextAddress,
    CustomValue,
    Facility,
    FacilityAddress,
    Placeholder,
    Role,
    Tensor,
    TensorAddress,
    TilingAddress,
    Word,
    WorkspaceAddress,
    group_attributes,
)
from gentask.kernels.signatures.entry_options import EntryOptions

_NULLS = (Placeholder(), CustomValue(0))


@attrs.frozen
class Argument:
    """One parameter of the entry.

    `accepts` are the words that are right for it, with the usual one first. It is empty if the
    parameter gets no word. `position` is its place in the source, or None if it is hidden.
    """

    name: str
    accepts: tuple[Word, ...]
    position: int | None = None


def entry_arguments(context: Context, options: EntryOptions) -> list[Argument]:
    """The entry's parameters in order, including those that get no word."""
    op, loaded_groups = context.definition, group_attributes(context)
    arguments = [Argument("ffts_addr", (FFTS_ADDRESS,))] if options.ffts else []
    for index, group in enumerate(op.groups if options.contexts else ()):
        by_name = [loaded_groups.index(group)] if group in loaded_groups else []
        contexts = tuple(map(ContextAddress, (*by_name, index)))
        arguments.append(Argument(f"mc2_context_{index}", contexts))
    arguments += tensor_arguments(context, options)
    workspaces = tuple(map(WorkspaceAddress, range(1 + options.output_shapes)))
    last = [Argument("output_shapes", workspaces)] if options.output_shapes else []
    last.append(Argument("workspace", workspaces))
    last.append(Argument("tiling", (TilingAddress(),) if options.tiling else ()))
    first = len(op.inputs) + len(op.outputs)
    arguments += (attrs.evolve(one, position=first + index) for index, one in enumerate(last))
    if context.node.product.has_overflow_slot:
        arguments.append(Argument("overflow_status", (FacilityAddress(Facility.OVERFLOW),)))
    return arguments


def tensor_arguments(context: Context, options: EntryOptions) -> Iterator[Argument]:
    """The inputs, then the outputs. An output that shares an input's name gets `_out`."""
    op, node = context.definition, context.node
    for position, port in enumerate((*op.inputs, *op.outputs)):
        role = Role.INPUT if position < len(op.inputs) else Role.OUTPUT
        name = f"{port.name}_out" if role is Role.OUTPUT and port.name in node.inputs else port.name
        count = (node.inputs if role is Role.INPUT else node.outputs)[port.name]
        if port.kind != "dynamic":
            yield Argument(name, _words_for(context, options, role, port), position)
        elif not count:
            yield Argument(name, (), position)
        elif options.folded_lists:
            yield Argument(name, (BlockPointer(role, port.name),), position)
        else:
            for k in range(count):
                yield Argument(f"{name}{k}", (TensorAddress(Tensor(role, port.name, k)),), position)


def _words_for(context: Context, options: EntryOptions, role: Role, port: Port) -> tuple[Word, ...]:
    address = TensorAddress(Tensor(role, port.name))
    if role is Role.INPUT and not context.node.inputs[port.name]:
        return (*_NULLS, AbsentInput(port.name)) if options.input_placeholders else ()
    if role is Role.OUTPUT and not context.node.has_output(port.name):
        return (*_NULLS, address) if options.output_placeholders else ()
    return (address,)
