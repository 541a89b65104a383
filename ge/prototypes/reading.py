"""From files to prototypes, whichever form each is in."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import attrs

from gentask.ge.api import Operator
from gentask.ge.cpp_reading import Preprocessor, read_source
from gentask.ge.errors import InputError, Location, did_you_mean
from gentask.ge.files import require_utf8
from gentask.ge.prototypes import msopgen, op_def, reg_op
from gentask.ge.prototypes.merging import merge
from gentask.ge.prototypes.prototype import Prototype


@attrs.frozen
class Reading:
    """Prototypes, and the warnings that belong to none of them."""

    prototypes: tuple[Prototype, ...]
    warnings: tuple[str, ...]

    @property
    def operators(self) -> list[Operator]:
        """Copies, so that giving one a callback changes no other reading."""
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


def read_files(paths: Iterable[Path | str]) -> Reading:
    """One prototype for each operator, merged from all its declarations."""
    declarations: dict[str, list[Prototype]] = {}
    warnings: list[str] = []
    for path in map(Path, paths):
        reading = _read(path, read_source(path))
        warnings += reading.warnings
        for prototype in reading.prototypes:
            declarations.setdefault(prototype.operator.type, []).append(prototype)
    return Reading(tuple(map(merge, declarations.values())), tuple(warnings))


def _read(path: Path, text: str) -> Reading:
    try:
        if path.suffix.lower() == ".json" or text.lstrip().startswith(("{", "[")):
            require_utf8(text, Location(str(path), 1))
            return Reading(tuple(msopgen.read(str(path), text)), ())
        return _read_cpp(path, text)
    except RecursionError:
        raise InputError("the file is nested too deeply", Location(str(path))) from None


# `load_prototype` is called once for each operator of a header.
@lru_cache(maxsize=4)
def _read_cpp(path: Path, text: str) -> Reading:
    preprocessor = Preprocessor()
    tokens = preprocessor.run(path, text)
    prototypes = list(reg_op.read(str(path), tokens)) if "REG_OP" in tokens else []
    if "OpDef" in tokens:
        prototypes += op_def.read(str(path), tokens)
    if not prototypes:
        preprocessor.warnings.append(f"{Location(str(path))}: there is no REG_OP or OpDef in it")
    return Reading(tuple(prototypes), tuple(preprocessor.warnings))
