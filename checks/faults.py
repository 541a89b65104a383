"""The failure of a C++ callback that gives no status."""

from gentask import ge


class Fault(ge.GenTaskError):
    """A C++ callback did not return cleanly. `report` is all that its process printed."""

    def __init__(self, message: str, report: str = "") -> None:
        super().__init__(message)
        self.report = report
