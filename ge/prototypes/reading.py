"""From files to prototypes, whichever form each is in."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import attrs

from gentask.ge.api import Operator
from gentask.ge.cpp_flags import NO_FLAGS, Flags
from gentask.ge.cpp_reading import Preprocessor, read_source
from gentask.ge.errors import InputError, Location
from gentask.ge.files import require_utf8
from gentask.ge.prototypes import msopgen, op_def, reg_op
from gentask.ge.prototypes.merging import merge
from gentask.ge.prototypes.prototype import Gap, Prototype
from gentask.ge.wording import did_you_mean, listing

# The readers look for these, so GE's own definitions of them must not be expanded.
_GE_MACROS = frozenset(
    {"REG_OP", "OP_END_FACTORY_REG", "OP_ADD", "ATTR", "REQUIRED_ATTR", "DATATYPE"}
    | {prefix + name for prefix in ("", "DYNAMIC_") for name in ("INPUT", "OUTPUT", "GRAPH")}
    | {"OPTIONAL_INPUT"}
)
_DECLARING = _GE_MACROS | {"Input", "Output", "Attr", "AddConfig", "HcclGroup"}


@attrs.frozen
class Reading:
    """Prototypes, and the warnings that belong to none of them."""

    prototypes: tuple[Prototype, ...]
    warnings: tuple[str, ...]
    gaps: tuple[Gap, ...] = ()  # each is among the warnings too
    files: frozenset[Path] = frozenset()  # that were looked for

    @property
    def operators(self) -> list[Operator]:
        """Copies of the operators, so that a callback added to one does not reach the cache."""
        return [prototype.operator.replace() for prototype in self.prototypes]

    def select(self, types: Collection[str]) -> "Reading":
        """Only these operators, or all if none is named. There must be at least one."""
        known = [prototype.operator.type for prototype in self.prototypes]
        if not known:
            raise InputError("\n".join(self.warnings))
        for name in types:
            if name not in known:
                hint = did_you_mean(str(name), known)
                raise InputError(f"no prototype of {name!r} was found; {hint}")
        kept = [each for each in self.prototypes if not types or each.operator.type in types]
        return Reading(tuple(kept), self.warnings)

    def report(self) -> Iterator[str]:
        yield from (f"warning: {warning}" for warning in self.warnings)
        for prototype in self.prototypes:
            yield from (f"warning: {warning}" for warning in prototype.warnings)
        for prototype in self.prototypes:
            yield from (f"disagreement: {line}" for line in prototype.disagreements)


def read_files(paths: Iterable[Path | str], flags: Flags = NO_FLAGS) -> Reading:
    """One prototype for each operator, merged from all its declarations."""
    readings = [read_file(Path(path), flags) for path in paths]
    declarations: dict[str, list[Prototype]] = {}
    for prototype in (each for reading in readings for each in reading.prototypes):
        declarations.setdefault(prototype.operator.type, []).append(prototype)
    warnings = tuple(warning for reading in readings for warning in reading.warnings)
    return Reading(tuple(map(merge, declarations.values())), warnings)


def read_file(path: Path, flags: Flags = NO_FLAGS) -> Reading:
    """Each declaration in the file, without merging any."""
    text = read_source(path)
    try:
        if path.suffix.lower() == ".json" or text.lstrip().startswith(("{", "[")):
            require_utf8(text, Location(str(path), 1))
            return Reading(tuple(msopgen.read(str(path), text)), (), files=frozenset([path]))
        reading, stamps = _read_cpp(path, text, flags)
        if stamps != _stamps(reading.files):  # an included file has changed
            _read_cpp.cache_clear()
            reading, _ = _read_cpp(path, text, flags)
        return reading
    except RecursionError:
        raise InputError("the file is nested too deeply", Location(str(path))) from None


def _stamps(files: Iterable[Path]) -> dict[Path, tuple[int, int, int]]:
    """The inode, size and time of change of each file that exists."""
    stamps = {}
    for file in files:
        with suppress(OSError):
            status = file.stat()
            stamps[file] = status.st_ino, status.st_size, status.st_mtime_ns
    return stamps


@lru_cache(maxsize=8)  # one header may declare many operators, which are loaded one by one
def _read_cpp(path: Path, text: str, flags: Flags) -> tuple[Reading, object]:
    """The reading, and the stamps of the files that it depends on."""
    preprocessor = Preprocessor(flags, _GE_MACROS)
    tokens = preprocessor.run(path, text)
    prototypes = list(reg_op.read(str(path), tokens)) if "REG_OP" in tokens else []
    if "OpDef" in tokens:
        prototypes += op_def.read(str(path), tokens, preprocessor.includes)
    gaps = tuple(
        Gap(
            f"skipped declarations: this branch is off with no -D for {listing(sorted(b.unknown))}",
            b.location,
        )
        for b in preprocessor.branches
        if b.location.file == str(path) and not b.is_on
        if b.unknown and not _DECLARING.isdisjoint(b.words)
    )
    warnings = [f"{gap.location}: {gap.reason}" for gap in gaps]
    if not prototypes:
        warnings.append(f"{Location(str(path))}: there is no REG_OP or OpDef in it")
    files = frozenset(preprocessor.files)
    return Reading(tuple(prototypes), tuple(warnings), gaps, files), _stamps(files)
