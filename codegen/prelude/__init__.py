"""Library functions, written in the subset and translated where a callback uses them."""

from gentask.codegen.prelude import (
    formats,
    iterators,
    native,
    numbers,
    operators,
    ordering,
    packing,
    parsing,
    texts,
)
from gentask.codegen.prelude.table import REPLACEMENTS

__all__ = [
    "REPLACEMENTS",
    "formats",
    "iterators",
    "native",
    "numbers",
    "operators",
    "ordering",
    "packing",
    "parsing",
    "texts",
]
