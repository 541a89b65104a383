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
from gentask.ge.cpp_reading.preprocessor import Branch, Preprocessor, written_includes
from gentask.ge.cpp_reading.source import read_source, require_text
from gentask.ge.cpp_reading.tokens import joined, split_call, written_tokens

__all__ = [
    "SCALAR_KINDS",
    "UNKNOWN",
    "Branch",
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
    "written_includes",
    "written_tokens",
]
