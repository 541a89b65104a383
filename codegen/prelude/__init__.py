"""Library functions, written in the subset and translated where a callback uses them."""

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
