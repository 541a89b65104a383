"""The compiler's choices that shape a kernel's entry, and the node that has those choices."""

from collections.abc import Sequence
from typing import Any

import attrs

from gentask.ge.api import Context, Operator
from gentask.ge.compiler import OVERFLOW_ATTR, incoming_tasks, takes_tiling
from gentask.ge.definition import BLOCK_DIM_ATTR, CoreType, KernelBuild, Node
from gentask.ge.layout import (
    FFTS_ADDRESS,
    AbsentInput,
    BlockPointer,
    Placeholder,
    TensorAddress,
    TilingAddress,
    Word,
    load_tasks,
)
from gentask.kernels.signatures.parameters import computes_shapes
from gentask.kernels.signatures.signature import Signature


@attrs.frozen(kw_only=True)
class EntryOptions:
    """Which words an entry takes."""

    ffts: bool
    input_placeholders: bool
    output_placeholders: bool
    folded_lists: bool
    tiling: bool
    output_shapes: bool = False
    contexts: bool = True


def options_of(signature: Signature, context: Context, words: Sequence[Word] = ()) -> EntryOptions:
    """The options that the signature states, and otherwise those that the node was compiled with.

    The FFTS address and the tiling data are also accepted if `words` has them, unless the
    signature or the product rules the FFTS address out.
    """
    build = _build_of(context)
    is_mixed = build.core_type is CoreType.MIX or FFTS_ADDRESS in words
    has_tiling = takes_tiling(context) if context.node.tasks is None else build.has_compile_info
    return EntryOptions(
        ffts=context.node.product.has_ffts and _known(signature.syncs_cores, is_mixed),
        input_placeholders=_known(signature.input_placeholders, build.input_placeholders),
        output_placeholders=_known(signature.output_placeholders, build.output_placeholders),
        folded_lists=_known(signature.folded_lists, build.folded_lists),
        tiling=has_tiling or TilingAddress() in words,
        output_shapes=computes_shapes(context.definition),
    )


def compiled_node(signature: Signature, op: Operator, node: Node | None = None) -> Node:
    """`node` as the compiler would make it for this kernel: its `compile`, and its workspaces.

    A made-up node may not suit the kernel, and its words would then differ with any callback.
    """
    node = node or Node.of(op.definition)
    context = Context(op, node)
    build = _build_for(signature, context)
    values = dict(node.attrs)
    count = 1 + computes_shapes(op.definition)
    changes: dict[str, Any] = {"workspaces": (*node.workspaces, *Node().workspaces * 2)[:count]}
    if node.product.has_overflow_slot:
        values[OVERFLOW_ATTR], changes["overflow_buffer"] = 0, True
    if node.tasks is not None:
        kernels = [task for task in incoming_tasks(context) if task.kind.is_ai_core]
        changes |= {"tasks": None, "memset": len(kernels) > 1}
        if kernels and kernels[-1].block_dim:
            values.setdefault(BLOCK_DIM_ATTR, kernels[-1].block_dim)
    return node.replace(**changes, attrs=values, compile=build.node_key)


def _build_for(signature: Signature, context: Context) -> KernelBuild:
    """The node's build, changed to suit this kernel."""
    op, node, build = context.definition, context.node, _build_of(context)
    options = options_of(signature, context)
    folds = options.folded_lists and any(p.kind == "dynamic" for p in (*op.inputs, *op.outputs))
    has_empty_list = any(p.kind == "dynamic" and not node.inputs[p.name] for p in op.inputs)
    # GE cannot compile an empty list that is folded and has a placeholder, so never assume that.
    keeps_inputs = build.input_placeholders and not (folds and has_empty_list)
    if node.product.splits_kernels:
        core_type = signature.split_core_type or build.core_type
    else:
        core_type = CoreType.MIX if options.ffts else CoreType.AI_CORE
    return attrs.evolve(
        build,
        input_placeholders=_known(signature.input_placeholders, keeps_inputs),
        output_placeholders=options.output_placeholders,
        folded_lists=folds,
        core_type=core_type,
    )


def _build_of(context: Context) -> KernelBuild:
    """How the node's kernel was built. If the node lists its tasks, their words show that."""
    op, node = context.definition, context.node
    if node.tasks is None:
        return node.build
    kernels = [task for task in load_tasks(context, incoming_tasks(context)) if task.kind.is_kernel]
    words = kernels[-1].layout.arguments if kernels and kernels[-1].layout else ()
    inputs = sum(not node.inputs[port.name] for port in op.inputs if port.kind != "dynamic")
    outputs = sum(not node.has_output(port.name) for port in op.outputs if port.kind != "dynamic")
    nulls = sum(
        isinstance(w, AbsentInput | Placeholder | TensorAddress) and w.value == 0 for w in words
    )
    # Each absent tensor with a placeholder gives one null word, so the count shows which do.
    keeps_inputs = nulls >= inputs and (nulls != outputs or inputs == outputs)
    return KernelBuild(
        input_placeholders=keeps_inputs,
        output_placeholders=nulls - inputs * keeps_inputs >= outputs,
        folded_lists=any(isinstance(word, BlockPointer) for word in words),
        core_type=CoreType.MIX if FFTS_ADDRESS in words else CoreType.AI_CORE,
        has_compile_info=TilingAddress() in words,
    )


def _known(stated: bool | None, observed: bool) -> bool:
    return observed if stated is None else stated
