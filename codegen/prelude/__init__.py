"""Library functions, written in the subset and translated where a callback uses them.

The docstrings and comments of these functions become comments in the user's C++.
"""

from gentask.codegen.prelude import (
    containers,
    entries,
    formats,
    iterators,
    native,
    numbers,
    operators,
    ordering,
    packing,
    parsing,
    paths,
    queues,
    texts,
)
from gentask.codegen.prelude.table import REPLACEMENTS, is_in_prelude

__all__ = [
    "REPLACEMENTS",
    "containers",
    "entries",
    "formats",
    "is_in_prelude",
    "iterators",
    "native",
    "numbers",
    "operators",
    "ordering",
    "packing",
    "parsing",
    "paths",
    "queues",
    "texts",
]
