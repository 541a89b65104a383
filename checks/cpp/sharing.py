"""Compiling the support header's code a few times, not once for each operator.

Nearly all of an operator's object is inline functions and templates, the same in each. g++ can
leave those out, which gives a *thin* object in a quarter of the time. A few *donors*, operators
compiled whole but not registered, then supply them to all. A donor is cached under the symbols that
it is there to supply, so it survives an edit that leaves those the same.
"""

import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from gentask.checks.cpp.cache import digest
from gentask.checks.cpp.units import Unit

_NO_TEMPLATES = ("-fno-implicit-templates", "-fno-implicit-inline-templates")
_NO_INLINES = "#pragma interface\n#line 1\n"


def thin(unit: Unit) -> Unit:
    headers = {name: _NO_INLINES + text for name, text in _headers(unit).items()}
    return attrs.evolve(unit, flags=(*unit.flags, *_NO_TEMPLATES), texts={**unit.texts, **headers})


def donors(units: Sequence[Unit], thin_objects: Sequence[Path], standin: str) -> Iterator[Unit]:
    """Few of the units, which between them supply what every thin object lacks."""
    needs = _undefined_symbols(thin_objects)
    missing = set().union(*needs)
    while missing:
        unit, needed = max(zip(units, needs, strict=True), key=lambda pair: len(pair[1] & missing))
        missing -= needed
        content = digest(standin, _headers(unit), sorted(needed))
        yield attrs.evolve(unit, flags=(*unit.flags, "-DGENTASK_UNREGISTERED"), content=content)


def _headers(unit: Unit) -> dict[str, str]:
    return {name: text for name, text in unit.texts.items() if name != unit.source}


def _undefined_symbols(objects: Sequence[Path]) -> list[set[str]]:
    if not objects:
        return []
    symbols: dict[str, set[str]] = {path.name: set() for path in objects}
    command = ["nm", "--undefined-only", "--portability", "--print-file-name", *symbols]
    for line in subprocess.check_output(command, cwd=objects[0].parent, text=True).splitlines():
        name, symbol = line.split()[:2]
        if symbol.startswith("_Z"):  # C++, and not the sanitizers' or the C library's
            symbols[name.removesuffix(":")].add(symbol)
    return [symbols[path.name] for path in objects]
