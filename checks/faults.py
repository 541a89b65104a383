"""The ways in which a C++ callback can fail without returning a status."""

from gentask import ge
from gentask.ge.errors import Location


class Fault(ge.GenTaskError):
    """A C++ callback did not return cleanly. `report` is all that its process printed.

    `place` is the user's line, if it is known. The message names it too.
    """

    def __init__(self, message: str, report: str = "", place: Location | None = None) -> None:
        super().__init__(message)
        self.report = report
        self.place = place


class BadLogLine(Fault):
    """A log line does not fit its values. The callback continued, so it still gave its tasks."""
