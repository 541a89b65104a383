"""What several commands print: tables, totals, notes and progress. All of it is plain text."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import length_hint
from typing import TypeVar

from gentask.ge.wording import plural

_T = TypeVar("_T")


def note(text: object) -> None:
    """Print on stderr, so that stdout holds only results."""
    print(text, file=sys.stderr)


def print_remark(text: str, *, as_json: bool) -> None:
    """Print a line for people. Beside JSON it goes to stderr."""
    print(text, file=sys.stderr if as_json else sys.stdout)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. Nothing is wrapped or cut, so that a format can be copied."""
    from tabulate import tabulate

    print(tabulate(list(rows), headers, disable_numparse=True))


def progress(items: Iterable[_T], description: str, total: int | None = None) -> Iterator[_T]:
    """The items, with a progress bar while stderr is a terminal. Print only after the loop."""
    count = length_hint(items) if total is None else total
    if count == 1 or not sys.stderr.isatty():  # a bar of one step is not worth loading rich
        return iter(items)
    from rich.console import Console
    from rich.progress import track

    return iter(track(items, description, total, console=Console(stderr=True), transient=True))


def print_silenced(op_type: str, reasons: Mapping[str, str]) -> None:
    for rule, reason in reasons.items():
        print(f"{op_type} silences {rule}: {reason}")


def print_totals(operators: int, nodes: int | None, severities: Sequence[str]) -> None:
    """The last line of `check`."""
    checked = plural(operators, "operator") + (
        "" if nodes is None else f", {plural(nodes, 'node')}"
    )
    counts = (plural(severities.count(name), name) for name in ("error", "warning"))
    print(f"{checked}: {', '.join(counts)}", flush=True)
