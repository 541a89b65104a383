"""The words that a kernel's entry takes: the author's parameters and the compiler's hidden ones."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from gentask.ge.api import Context
from gentask.ge.compiler import incoming_tasks
from gentask.ge.definition import BLOCK_DIM_ATTR, Node, Operator
from gentask.ge.formats import SlotKind
from gentask.ge.layout import LoadError, Word, group_attributes, load_layout
from gentask.kernels.signatures.signature import Signature

NULL = "null"
_NULLABLE_KINDS = (SlotKind.INPUT, SlotKind.OUTPUT, SlotKind.PLACEHOLDER)


@attrs.frozen
class Argument:
    """One parameter of the entry."""

    name: str
    accepts: tuple[str, ...]  # values of `meaning`, the usual one first; none: it has no word
    position: int | None = None  # among the author's parameters; None: hidden from them


@attrs.frozen(kw_only=True)
class Build:
    """The compiler's choices that shape an entry."""

    ffts: bool
    input_placeholders: bool
    output_placeholders: bool
    folded_lists: bool
    tiling: bool
    output_shapes: bool = False


def meaning(word: Word) -> str:
    """What a kernel would take a word for."""
    if word.label.startswith("args+"):
        return f"list of {word.note}"
    if word.label in ("value", "placeholder"):
        return f"value {word.value}" if word.value else NULL
    return word.label


def build_of(signature: Signature, context: Context, words: Sequence[Word] = ()) -> Build:
    """What the signature leaves open is read off the task that the compiler made for the node.

    A first or last word that could go either way is also taken on trust from `words`.
    """
    node, compiled = context.node, _compiled_words(context)
    labels = {word.label for word in (*compiled, *words)}
    inputs = sum(not node.inputs[p.name] for p in context.op.inputs if p.kind != "dynamic")
    outputs = sum(_lacks_output(node, p.name) for p in context.op.outputs if p.kind != "dynamic")
    nulls = sum(w.value == 0 for w in compiled if w.slot and w.slot.kind in _NULLABLE_KINDS)
    keeps_inputs = nulls >= inputs and (nulls != outputs or inputs == outputs)
    keeps_outputs = nulls - inputs * keeps_inputs >= outputs
    folds = any(word.label.startswith("args+") for word in compiled)
    return Build(
        ffts=node.product.has_ffts and _known(signature.syncs_cores, "ffts" in labels),
        input_placeholders=_known(signature.input_placeholders, keeps_inputs),
        output_placeholders=_known(signature.output_placeholders, keeps_outputs),
        folded_lists=_known(signature.folded_lists, folds),
        tiling="tiling" in labels,
    )


def entry_arguments(context: Context, build: Build) -> list[Argument]:
    """The entry's parameters in order, with those that get no word."""
    op, loaded_groups = context.op, group_attributes(context)
    arguments = [Argument("ffts_addr", ("ffts",))] if build.ffts else []
    for index, group in enumerate(op.groups):
        by_name = [f"hcom:{loaded_groups.index(group)}"] if group in loaded_groups else []
        arguments.append(Argument(f"mc2_context_{index}", (*by_name, f"hcom:{index}")))
    arguments += tensor_arguments(context, build)
    last = [Argument("output_shapes", ("workspace:0", "workspace:1"))] * build.output_shapes
    last.append(Argument("workspace", ("workspace:0", "workspace:1")[: 1 + build.output_shapes]))
    last.append(Argument("tiling", ("tiling",) if build.tiling else ()))
    first = len(op.inputs) + len(op.outputs)
    arguments += (attrs.evolve(one, position=first + index) for index, one in enumerate(last))
    if context.node.product.has_overflow_slot:
        arguments.append(Argument("overflow_status", ("overflow",)))
    return arguments


def tensor_arguments(context: Context, build: Build) -> Iterator[Argument]:
    """The inputs, then the outputs. An output that shares an input's name gets `_out`."""
    op, node = context.op, context.node
    for position, port in enumerate((*op.inputs, *op.outputs)):
        is_input = position < len(op.inputs)
        label = f"{'input' if is_input else 'output'}:{port.name}"
        name = f"{port.name}_out" if not is_input and port.name in node.inputs else port.name
        count = (node.inputs if is_input else node.outputs)[port.name]
        if port.kind != "dynamic":
            is_absent = not count if is_input else _lacks_output(node, port.name)
            kept = build.input_placeholders if is_input else build.output_placeholders
            accepts = ((NULL, label) if kept else ()) if is_absent else (label,)
            yield Argument(name, accepts, position)
        elif not count:
            yield Argument(name, (), position)
        elif build.folded_lists:
            yield Argument(name, (f"list of {label}",), position)
        else:
            yield from (Argument(f"{name}{k}", (f"{label}[{k}]",), position) for k in range(count))


def compiled_node(signature: Signature, op: Operator, node: Node | None = None) -> Node:
    """`node` as the compiler would make it for this kernel.

    It has one workspace, and a kernel task that loads the entry's words but for the HCCL contexts.
    A node that was made up without the kernel in mind says nothing about a callback until then.
    """
    node = node or Node()
    context = Context(op, node)
    build, full = build_of(signature, context), context.node
    tokens = ["{ffts_addr}"] * build.ffts
    for argument in tensor_arguments(context, build):
        tokens += _token(argument, len(op.inputs)) if argument.accepts else ""
    tokens.append("{ws*}{t}" if build.tiling else "{ws0*}")
    changes: dict[str, Any] = {"workspaces": node.workspaces[:1] or Node().workspaces}
    if node.product.has_overflow_slot:
        tokens.append("{overflow_addr}")
        changes |= {"overflow_buffer": True, "attrs": {**node.attrs, "globalworkspace_type": 0}}
    *before, kernel = full.tasks or ({},)
    kept = {key: kernel[key] for key in ("kind", "block_dim") if key in kernel}
    if "block_dim" in kernel and BLOCK_DIM_ATTR in full.attrs:
        changes["attrs"] = {BLOCK_DIM_ATTR: kernel["block_dim"], **changes.get("attrs", node.attrs)}
    return node.replace(**changes, tasks=[*before, kept | {"args_format": "".join(tokens)}])


def _token(argument: Argument, input_count: int) -> str:
    assert argument.position is not None
    is_input, usual = argument.position < input_count, argument.accepts[0]
    side, index = ("i", argument.position) if is_input else ("o", argument.position - input_count)
    if usual.startswith("list"):
        return f"{{{side}_desc{index}}}"
    if usual == NULL and not is_input:
        return "{}"
    is_later_tensor = usual.endswith("]") and not usual.endswith("[0]")  # one token loads them all
    return "" if is_later_tensor else f"{{{side}{index}*}}"


def _lacks_output(node: Node, name: str) -> bool:
    return not node.outputs[name] or name in node.empty_outputs


def _known(stated: bool | None, observed: bool) -> bool:
    return observed if stated is None else stated


def _compiled_words(context: Context) -> list[Word]:
    kernels = [task for task in incoming_tasks(context.node) if task.args_format is not None]
    try:
        return load_layout(context, kernels[-1]).arguments if kernels else []
    except LoadError:
        return []
