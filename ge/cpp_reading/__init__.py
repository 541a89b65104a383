"""Reading C++ without compiling it: macros, syntax and constant values."""

from gentask.ge.cpp_reading.constants import declare, declared_name, file_scope, top_level
from gentask.ge.cpp_reading.expressions import (
    SCALAR_KINDS,
    UNKNOWN,
    Scope,
    UnknownValue,
    attribute_value,
    evaluate,
    evaluate_text,
    parse,
    text_of,
)
from gentask.ge.cpp_reading.preprocessor import Preprocessor, joined, split_call, written_tokens
from gentask.ge.cpp_reading.source import read_source, require_text

__all__ = [
    "SCALAR_KINDS",
    "UNKNOWN",
    "Preprocessor",
    "Scope",
    "UnknownValue",
    "attribute_value",
    "declare",
    "declared_name",
    "evaluate",
    "evaluate_text",
    "file_scope",
    "joined",
    "parse",
    "read_source",
    "require_text",
    "split_call",
    "text_of",
    "top_level",
    "written_tokens",
]
