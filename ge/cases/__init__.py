"""Cases and their results in JSON, and the Python sources that they are run on."""

from gentask.ge.cases.bare_formats import load_text, unquoted
from gentask.ge.cases.case import FORMAT_VERSION, Case
from gentask.ge.cases.guessing import guess_case
from gentask.ge.cases.provenance import ACLNN_REASON, OtherTask, Provenance, on_ports_of_model
from gentask.ge.cases.reading import read_cases
from gentask.ge.cases.selection import Selection, is_python, select
from gentask.ge.cases.sources import (
    NoOperators,
    file_of_class,
    is_installed,
    is_source_name,
    leading_to_gentask,
    load_operators,
    select_operators,
)

__all__ = [
    "ACLNN_REASON",
    "FORMAT_VERSION",
    "Case",
    "NoOperators",
    "OtherTask",
    "Provenance",
    "Selection",
    "file_of_class",
    "guess_case",
    "is_installed",
    "is_python",
    "is_source_name",
    "leading_to_gentask",
    "load_operators",
    "load_text",
    "on_ports_of_model",
    "read_cases",
    "select",
    "select_operators",
    "unquoted",
]
