"""Laying a kernel's entry beside the words that its task loads."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import attrs

from gentask.ge.api import Context
from gentask.ge.layout import BlockPointer, CustomValue, Layout, Placeholder, Word
from gentask.kernels.signatures.entry import Argument, entry_arguments
from gentask.kernels.signatures.entry_options import options_of
from gentask.kernels.signatures.signature import Declaration, Signature

_NOTHING = "nothing"


class Row(NamedTuple):
    """One word, as the kernel and as the task have it."""

    word: int
    parameter: str
    expected: str
    loaded: str
    differs: bool


@attrs.frozen
class SignatureComparison:
    """A kernel's parameters beside a task's words, in `rows`, and the `mismatches` among them.

    `str()` gives the rows as a table.
    """

    rows: tuple[Row, ...]
    mismatches: tuple[str, ...]

    def __str__(self) -> str:
        from tabulate import tabulate

        headers = "word", "parameter", "kernel expects", "task loads", ""
        rows = [(*row[:-1], "differs" if row.differs else "") for row in self.rows]
        return tabulate(rows, headers, disable_numparse=True)


def compare_signature(
    signature: Signature, context: Context, layout: Layout
) -> SignatureComparison:
    """Compare by position, since a kernel may call its parameters what it likes.

    Give generated nodes to `compiled_node` first: most would not be built for this kernel.
    """
    declarations = signature.declarations_for(context.definition) or (None,)
    found = [_compare(signature, declared, context, layout) for declared in declarations]
    return next((comparison for comparison in found if comparison.mismatches), found[0])


def _compare(
    signature: Signature, declared: Declaration | None, context: Context, layout: Layout
) -> SignatureComparison:
    words = layout.arguments
    options = options_of(signature, context, words)
    usual_count = len(context.definition.inputs) + len(context.definition.outputs) + 2
    arguments = entry_arguments(context, options)
    if declared and len(declared.parameters) == usual_count + 1:
        with_shapes = entry_arguments(context, attrs.evolve(options, output_shapes=True))
        if len(words) == sum(bool(argument.accepts) for argument in with_shapes):
            arguments, usual_count = with_shapes, usual_count + 1

    taken = [argument for argument in arguments if argument.accepts]
    rows = []
    for index, (argument, word) in enumerate(zip_longest(taken, words)):
        loaded = _shown(word) if word else _NOTHING
        if argument is None:
            rows.append(Row(index, "", _NOTHING, loaded, differs=True))
        else:
            differs = word not in argument.accepts
            expected = _shown(argument.accepts[0]) if differs else loaded
            rows.append(Row(index, _name(argument, declared), expected, loaded, differs))
    mismatches = [*_declaration_faults(declared, usual_count, context), *_first_difference(rows)]
    return SignatureComparison(tuple(rows), tuple(mismatches))


def _shown(word: Word) -> str:
    match word:
        case BlockPointer(role=role, port=port):
            return f"list of {role.value}:{port}"
        case CustomValue() | Placeholder():
            return f"value {word.value}" if word.value else "null"
    return word.label


def _name(argument: Argument, declared: Declaration | None) -> str:
    if argument.position is None:
        return f"{argument.name} (hidden)"
    if declared is None:
        return argument.name
    if argument.position >= len(declared.parameters):
        return "(not declared)"
    return declared.parameters[argument.position].name or argument.name


def _declaration_faults(
    declared: Declaration | None, count: int, context: Context
) -> Iterator[str]:
    if declared is None:
        return
    kernel, op = f"{declared.location}: {declared.name}", context.definition
    if len(declared.parameters) != count:
        yield (
            f"{kernel} has {len(declared.parameters)} parameters, but {op.type} needs {count}: "
            f"{len(op.inputs)} for inputs, {len(op.outputs)} for outputs, workspace and tiling"
        )
    for parameter in declared.parameters:
        if not parameter.is_address:
            yield f"{kernel} takes `{parameter.text}`, but the entry passes only GM_ADDR"


def _first_difference(rows: list[Row]) -> Iterator[str]:
    """One missing word shifts all the rest, so only the first is spelt out."""
    if differing := [row for row in rows if row.differs]:
        row, later = differing[0], len(differing) - 1
        takes = f"{row.expected} for {row.parameter}" if row.parameter else "no more words"
        rest = f" ({later} more after it)" if later else ""
        yield f"at word {row.word} the task loads {row.loaded}, but the kernel takes {takes}{rest}"
