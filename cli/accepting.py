"""The baseline, as `check` and `verify` use it."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import attrs

from gentask import ge
from gentask.checks.baseline import BASELINE_NAME, Baseline, Entry, gone
from gentask.cli import config
from gentask.cli.display import plural
from gentask.ge.errors import Location
from gentask.ge.files import CONFIG_NAME


def open_baseline(given: Path | None, sources: Sequence[Path], *, accept: bool) -> Baseline:
    """The nearest above SRC. A new one goes beside gentask.toml, or else into SRC's folder."""
    if given and not given.exists() and not accept:
        hint = "--accept writes it."
        raise ge.InputError("there is no such baseline", Location(str(given)), hint=hint)
    folders = list(config.folders_above(sources[0] if sources else Path()))
    marked = (f for name in (BASELINE_NAME, CONFIG_NAME) for f in folders if (f / name).is_file())
    return Baseline.read(given or next(marked, folders[0]) / BASELINE_NAME)


@attrs.define
class Settlement:
    """One run's entries, held against the accepted ones."""

    baseline: Baseline
    noun: str
    known: Counter[Entry]  # found, and accepted
    mended: Counter[Entry]
    is_written: bool
    _excused: Counter[Entry] = attrs.Factory(Counter)

    @classmethod
    def of(
        cls,
        baseline: Baseline,
        accepted: Counter[Entry],
        found: Iterable[Entry],
        was_looked_for: Callable[[Entry], bool],
        *,
        noun: str,
        accept: bool,
    ) -> "Settlement":
        """With `accept`, the file gets this run's entries, and keeps those not looked for."""
        counted = Counter(found)
        mended = gone(accepted, counted.elements(), was_looked_for)
        if accept:
            from gentask.codegen.output import create

            accepted -= mended
            accepted |= counted
            create(baseline.path.parent, {baseline.path: baseline.text()}, force=True)
        return cls(baseline, noun, counted & accepted, mended, accept)

    def excuses(self, entry: Entry) -> bool:
        """Ask once for each that was found: one entry excuses only one."""
        self._excused[entry] += 1
        return self._excused[entry] <= self.known[entry]

    def report(self, *, as_json: bool) -> None:
        file, name = sys.stderr if as_json else sys.stdout, Location(str(self.baseline.path))
        for entry in sorted(self.mended.elements()):
            print(f"mended: {entry.op} [{entry.rule}] {entry.file}: {entry.message}", file=file)
        count = plural(self.known.total(), self.noun)
        if self.is_written:
            print(f"accepted {count} in {name}", file=file)
        elif self.known or self.mended:
            advice = f"; --accept drops the {self.mended.total()} mended" if self.mended else ""
            print(f"{name} accepts {count}{advice}", file=file)
