"""The nodes of a real build, as cases."""

from gentask.ge.models.fault_words import LoggedWord, Mark, beside_layout, logged_numbers
from gentask.ge.models.logs import cases_in_log
from gentask.ge.models.model import Model, read_model

__all__ = [
    "LoggedWord",
    "Mark",
    "Model",
    "beside_layout",
    "cases_in_log",
    "logged_numbers",
    "read_model",
]
