"""Comparing a kernel's entry with the words that its task loads."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import attrs

from gentask.ge.api import Context
from gentask.ge.layout import BlockPointer, CustomValue, Layout, Placeholder, Word
from gentask.kernels.signatures.entry import Argument, entry_arguments
from gentask.kernels.signatures.entry_options import options_of
from gentask.kernels.signatures.parameters import Mismatch, parameter_faults, parameter_names
from gentask.kernels.signatures.signature import Declaration, Signature

_NOTHING = "nothing"


class Row(NamedTuple):
    """One word: what the kernel expects there, and what the task loads."""

    word: int
    parameter: str
    expected: str
    loaded: str
    differs: bool


@attrs.frozen
class SignatureComparison:
    """A kernel's parameters beside a task's words, in `rows`, and the `faults` among them.

    `str()` gives the rows as a table.
    """

    rows: tuple[Row, ...]
    faults: tuple[Mismatch, ...]

    @property
    def mismatches(self) -> tuple[str, ...]:
        """Each of `faults` as text."""
        return tuple(map(str, self.faults))

    def __str__(self) -> str:
        from tabulate import tabulate

        headers = "word", "parameter", "kernel expects", "task loads", ""
        rows = [(*row[:-1], "differs" if row.differs else "") for row in self.rows]
        return tabulate(rows, headers, disable_numparse=True)


def compare_signature(
    signature: Signature, context: Context, layout: Layout, *, contexts: bool = True
) -> SignatureComparison:
    """Compare by position, since a kernel's parameters may have any names.

    Pass a made-up node through `compiled_node` first, so that it suits this kernel. `contexts` is
    false for the compiler's own task, which has no HCCL contexts until a callback adds them.
    """
    declarations = signature.declarations_for(context.definition) or (None,)
    found = [_compare(signature, declared, context, layout, contexts) for declared in declarations]
    return next((comparison for comparison in found if comparison.mismatches), found[0])


def _compare(
    signature: Signature,
    declared: Declaration | None,
    context: Context,
    layout: Layout,
    contexts: bool,
) -> SignatureComparison:
    op, words = context.definition, layout.arguments
    options = attrs.evolve(options_of(signature, context, words), contexts=contexts)
    # Only an OpDef says that the kernel computes a shape, but the task's words may show it.
    if declared and len(declared.parameters) == len(parameter_names(op, output_shapes=True)):
        with_shapes = attrs.evolve(options, output_shapes=True)
        if len(words) == sum(bool(one.accepts) for one in entry_arguments(context, with_shapes)):
            options = with_shapes
    arguments = entry_arguments(context, options)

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
    faults = parameter_faults(declared, op, output_shapes=options.output_shapes) if declared else ()
    return SignatureComparison(tuple(rows), (*faults, *map(Mismatch, _first_difference(rows))))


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


def _first_difference(rows: list[Row]) -> Iterator[str]:
    """One missing word shifts all the rest, so only the first difference is described."""
    if differing := [row for row in rows if row.differs]:
        row, later = differing[0], len(differing) - 1
        takes = f"{row.expected} for {row.parameter}" if row.parameter else "no more words"
        rest = f" ({later} more after it)" if later else ""
        yield f"at word {row.word} the task loads {row.loaded}, but the kernel takes {takes}{rest}"
