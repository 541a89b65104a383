"""Loading the user's Python, so that an operator means the same alone and in a folder."""

from gentask.ge.cases.sources.import_graph import leading_to_gentask
from gentask.ge.cases.sources.isolation import file_of_class
from gentask.ge.cases.sources.module_paths import is_installed
from gentask.ge.cases.sources.operators import (
    NoOperators,
    is_source_name,
    load_operators,
    select_operators,
)

__all__ = [
    "NoOperators",
    "file_of_class",
    "is_installed",
    "is_source_name",
    "leading_to_gentask",
    "load_operators",
    "select_operators",
]
