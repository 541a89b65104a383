"""The nodes of a real build, as cases."""

from gentask.ge.models.logs import cases_in_log

__all__ = ["cases_in_log"]
