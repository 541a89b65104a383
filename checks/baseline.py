"""The findings and differences that a project has accepted, as a file that people can review."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import attrs
import msgspec

from gentask.checks.findings import Finding
from gentask.ge.errors import InputError, Location
from gentask.ge.files import read_text

BASELINE_NAME = "gentask-baseline.json"
FORMAT = 1

# A place in a message. Edits change its line and the current folder changes its path, so an entry
# keeps only the file's name.
_PLACE = re.compile(r"(?:[^\s()]*/)?([\w+.-]+\.(?:c|cc|cpp|cxx|h|hpp|py|json))\b(?::\d+)*")
_ADDRESS = re.compile(r"\b0x[0-9a-f]{9,}\b")


class Entry(msgspec.Struct, frozen=True, order=True, forbid_unknown_fields=True):
    """One accepted finding. It has no line, so it still matches after other edits in its file."""

    op: str
    rule: str  # for a difference, its kind
    file: str  # relative to the baseline's folder
    message: str


class _Stored(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    findings: list[Entry] = []
    differences: list[Entry] = []


class _Version(msgspec.Struct):
    format: int


@attrs.define
class Baseline:
    """`findings` are those of `check`, and `differences` those of `verify`."""

    path: Path
    findings: Counter[Entry] = attrs.Factory(Counter)
    differences: Counter[Entry] = attrs.Factory(Counter)

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        """The baseline is empty if there is no such file."""
        if not path.exists():
            return cls(path.absolute())
        text, place = read_text(path), Location(str(path))
        try:
            if (version := msgspec.json.decode(text, type=_Version).format) != FORMAT:
                reason = f"this baseline has format {version}, but this gentask reads {FORMAT}"
                raise InputError(reason, place, hint="Upgrade gentask.")
            stored = msgspec.json.decode(text, type=_Stored)
        except (msgspec.DecodeError, RecursionError) as error:
            hint = "Fix it, or delete it and run with --accept."
            raise InputError(f"this is not a baseline: {error}", place, hint=hint) from None
        return cls(path.absolute(), Counter(stored.findings), Counter(stored.differences))

    def entry(self, op: str, rule: str, location: Location | None, message: str) -> Entry:
        file = os.path.relpath(Path(location.file).resolve(), self._folder) if location else ""
        stable = _ADDRESS.sub("0x", _PLACE.sub(r"\1", message.partition("\n")[0]))
        return Entry(op, rule, Path(file).as_posix(), stable)

    def entry_of(self, op: str, finding: Finding) -> Entry:
        return self.entry(op, finding.rule, finding.location, finding.reason)

    def file_of(self, entry: Entry) -> Path:
        return (self._folder / entry.file).resolve()

    def text(self) -> str:
        """Each entry is on one line, so that a diff shows which were added and removed."""
        lists = {"findings": self.findings, "differences": self.differences}
        parts = [f'  "format": {FORMAT}']
        for key, entries in lists.items():
            rows = (json.dumps(msgspec.to_builtins(entry)) for entry in sorted(entries.elements()))
            body = ",".join(f"\n    {row}" for row in rows)
            parts += [f'  "{key}": [{body}\n  ]'] if body else []
        return "{\n" + ",\n".join(parts) + "\n}\n"

    @property
    def _folder(self) -> Path:
        return self.path.parent.resolve()


def gone(
    accepted: Counter[Entry], found: Iterable[Entry], was_looked_for: Callable[[Entry], bool]
) -> Counter[Entry]:
    """The accepted entries that this run would have found, and did not."""
    return Counter(filter(was_looked_for, (accepted - Counter(found)).elements()))
