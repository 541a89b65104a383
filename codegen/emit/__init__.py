"""The IR as C++ files. Only this stage knows C++."""

from gentask.codegen.emit.arrangement import Arrangement, Callbacks
from gentask.codegen.emit.pieces import words
from gentask.codegen.emit.support import support_files
from gentask.codegen.emit.unit import SHARED_PREFIX, operator_source, shared_files

__all__ = [
    "SHARED_PREFIX",
    "Arrangement",
    "Callbacks",
    "operator_source",
    "shared_files",
    "support_files",
    "words",
]
