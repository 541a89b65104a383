"""Cases and their results in JSON, and the Python sources that they are run on."""

from gentask.ge.cases.case import FORMAT_VERSION, Case, read_cases
from gentask.ge.cases.case_layouts import Load, load_tasks, load_text
from gentask.ge.cases.guessing import guess_case
from gentask.ge.cases.sources import load_operators, select_operators

__all__ = [
    "FORMAT_VERSION",
    "Case",
    "Load",
    "guess_case",
    "load_operators",
    "load_tasks",
    "load_text",
    "read_cases",
    "select_operators",
]
