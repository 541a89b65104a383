"""GE's loader for static graphs: from an args format and a node to the words that a task gets."""

from gentask.ge.layout.assembly import SKIPPED_IN_FUSION
from gentask.ge.layout.expansion import (
    DESC_KINDS,
    PORT_KINDS,
    TENSOR_KINDS,
    Token,
    expand_format,
    read_tokens,
)
from gentask.ge.layout.explanation import explain, meaning
from gentask.ge.layout.loader import load_format, load_layout
from gentask.ge.layout.resources import attached_streams, group_attributes, why_no_contexts
from gentask.ge.layout.sizes import reserved_bytes
from gentask.ge.layout.words import WORD_BYTES, Layout, LoadError, Word, check_word_count

__all__ = [
    "DESC_KINDS",
    "PORT_KINDS",
    "SKIPPED_IN_FUSION",
    "TENSOR_KINDS",
    "WORD_BYTES",
    "Layout",
    "LoadError",
    "Token",
    "Word",
    "attached_streams",
    "check_word_count",
    "expand_format",
    "explain",
    "group_attributes",
    "load_format",
    "load_layout",
    "meaning",
    "read_tokens",
    "reserved_bytes",
    "why_no_contexts",
]
