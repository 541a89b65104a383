"""What was found in one operator, and what was looked at."""

import enum
from pathlib import Path
from typing import Any

import attrs

from gentask.checks.findings import Finding, Severity
from gentask.checks.rules import NOT_CHECKED
from gentask.ge.errors import InputError, Location


class Part(enum.Enum):
    PROTOTYPES = "prototypes"
    KERNELS = "kernels"
    CALLBACKS = "callbacks"


class Coverage(enum.Enum):
    """If one file of a part fails, the part is `FAILED`, even if other files were checked."""

    ABSENT = "absent"
    CHECKED = "checked"
    FAILED = "failed"


@attrs.define
class OperatorReport:
    type: str
    folder: Path
    findings: dict[Finding, str] = attrs.Factory(dict)  # each with the lines that explain it
    coverage: dict[Part, Coverage] = attrs.Factory(lambda: dict.fromkeys(Part, Coverage.ABSENT))
    nodes: int = 0  # the number that the callbacks ran on
    branches: tuple[int, int] = (0, 0)  # in C++ callbacks: how many ran, and the total
    is_repeatable: bool = True  # false if the cause of a finding may lie outside the project
    silenced: dict[str, str] = attrs.Factory(dict)

    def add(self, finding: Finding, detail: str = "") -> None:
        if finding.rule not in self.silenced:
            self.findings.setdefault(finding, detail)

    def checked(self, part: Part) -> None:
        if self.coverage[part] is Coverage.ABSENT:
            self.coverage[part] = Coverage.CHECKED

    def failed(
        self, part: Part, error: InputError, fallback: Location, severity: Severity = "error"
    ) -> None:
        self.coverage[part], self.is_repeatable = Coverage.FAILED, False
        reason = "\n".join(filter(None, [error.message, error.hint]))
        self.add(Finding(NOT_CHECKED, severity, reason, error.location or fallback))

    def to_json(self) -> dict[str, Any]:
        return {
            "op": self.type,
            "folder": Location(str(self.folder)).shown_file,
            "findings": [finding.to_json() for finding in self.findings],
            **{part.value: coverage.value for part, coverage in self.coverage.items()},
            "nodes": self.nodes,
        }
