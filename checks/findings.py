"""What a rule reports."""

from typing import Literal

import attrs

from gentask.ge import TaskKind
from gentask.ge.errors import Location

Severity = Literal["error", "warning"]


@attrs.frozen
class Finding:
    """An error would fail to load, hang or read a wrong word. A warning may be intended."""

    rule: str
    severity: Severity
    reason: str
    location: Location | None = None  # the callback line that made the task
    task_index: int | None = None
    task_kind: TaskKind | None = None
    unless_read: str | None = None  # drop the finding if another run reads this attribute

    @property
    def message(self) -> str:
        task = "" if self.task_index is None else f"task {self.task_index} ({self.task_kind}): "
        return f"{self.location}: {task}{self.reason}" if self.location else task + self.reason

    @property
    def identity(self) -> object:
        """Two findings have the same identity if they show one mistake on different nodes."""
        return self.rule, self.severity, self.location, self.task_kind

    def to_json(self) -> dict[str, str | int | None]:
        place = self.location
        return {
            "rule": self.rule,
            "severity": self.severity,
            "message": self.message,
            "file": place.shown_file if place else None,
            "line": place.line or None if place else None,
        }

    def __str__(self) -> str:
        return f"{self.severity}[{self.rule}] {self.message}"
