"""How `check` and `verify` find the baseline, apply it and update it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import attrs

from gentask import ge
from gentask.checks.baseline import BASELINE_NAME, Baseline, Entry, gone
from gentask.cli import config
from gentask.cli.display import print_remark
from gentask.ge.errors import Location
from gentask.ge.files import CONFIG_NAME
from gentask.ge.wording import plural


def open_baseline(given: Path | None, sources: Sequence[Path], *, accept: bool) -> Baseline:
    """The given baseline, or else the nearest one above SRC.

    A new one goes beside gentask.toml, or else into SRC's folder.
    """
    if given and not given.exists() and not accept:
        hint = "--accept writes it."
        raise ge.InputError("there is no such baseline", Location(str(given)), hint=hint)
    folders = list(config.folders_above(sources[0] if sources else Path()))
    marked = (f for name in (BASELINE_NAME, CONFIG_NAME) for f in folders if (f / name).is_file())
    return Baseline.read(given or next(marked, folders[0]) / BASELINE_NAME)


@attrs.define
class Settlement:
    """The findings or differences of one run, compared with those that the baseline accepts."""

    baseline: Baseline
    noun: str  # what an entry is called
    known: Counter[Entry]  # accepted, and found again
    mended: Counter[Entry]  # accepted, but no longer found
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
        """Compare what was `found` with `accepted`, which is one of the baseline's two lists.

        With `accept`, the file gets this run's entries. It keeps those that were not looked for.
        """
        counted = Counter(found)
        mended = gone(accepted, counted.elements(), was_looked_for)
        if accept:
            from gentask.codegen.output import create

            accepted -= mended
            accepted |= counted
            create(baseline.path.parent, {baseline.path: baseline.text()}, force=True)
        return cls(baseline, noun, counted & accepted, mended, accept)

    def excuses(self, entry: Entry) -> bool:
        """Whether the baseline accepts it. Ask once for each finding: an entry excuses only one."""
        self._excused[entry] += 1
        return self._excused[entry] <= self.known[entry]

    def report(self, *, as_json: bool) -> None:
        lines = [
            f"mended: {entry.op} [{entry.rule}] {entry.file}: {entry.message}"
            for entry in sorted(self.mended.elements())
        ]
        name, count = Location(str(self.baseline.path)), plural(self.known.total(), self.noun)
        if self.is_written:
            lines.append(f"accepted {count} in {name}")
        elif self.known or self.mended:
            advice = f"; --accept drops the {self.mended.total()} mended" if self.mended else ""
            lines.append(f"{name} accepts {count}{advice}")
        for line in lines:
            print_remark(line, as_json=as_json)
