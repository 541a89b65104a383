"""GE's loader for static graphs: from an args format and a node to the words that a task gets."""

from gentask.ge.layout.expansion import expand_format
from gentask.ge.layout.explanation import explain
from gentask.ge.layout.loader import load_format, load_layout
from gentask.ge.layout.resources import attached_streams, group_attributes
from gentask.ge.layout.sizes import reserved_bytes
from gentask.ge.layout.words import WORD_BYTES, Layout, LoadError, Word

__all__ = [
    "WORD_BYTES",
    "Layout",
    "LoadError",
    "Word",
    "attached_streams",
    "expand_format",
    "explain",
    "group_attributes",
    "load_format",
    "load_layout",
    "reserved_bytes",
]
