"""What a command works on: the operators of its source, and their cases."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from gentask.ge.api import Operator
from gentask.ge.cases.case import Case
from gentask.ge.cases.reading import read_cases
from gentask.ge.cases.sources import load_operators, select_operators
from gentask.ge.cpp_flags import NO_FLAGS, Flags
from gentask.ge.errors import InputError, Location
from gentask.ge.releases import current_release

if TYPE_CHECKING:
    from gentask.ge.prototypes import Prototype


@attrs.frozen
class Selection:
    """The operators that were asked for, and the cases to run."""

    operators: tuple[Operator, ...]
    cases: tuple[Case, ...]
    cases_are_given: bool = False  # else they are the default node of each operator
    skipped: Mapping[str, int] = attrs.Factory(dict)  # cases for other operators, by type
    # For each operator, the SoCs that the release lacks.
    missing_socs: Mapping[str, Sequence[str]] = attrs.Factory(dict)
    declarations: Mapping[str, Sequence["Prototype"]] = attrs.Factory(dict)  # in prototype files

    def of_types(self, types: Collection[str]) -> "Selection":
        operators = tuple(op for op in self.operators if op.type in types)
        cases = tuple(case for case in self.cases if case.op.type in types)
        return attrs.evolve(self, operators=operators, cases=cases)


def select(
    sources: Sequence[Path], cases: Path | None, only: Collection[str] = (), flags: Flags = NO_FLAGS
) -> Selection:
    """`sources` are Python or prototypes. Without any, each case holds its operator's IR."""
    declared, declarations = _operators_in(sources, flags)
    operators = tuple(select_operators(declared, only, sources[0])) if declared else ()
    if cases is not None:
        file = read_cases(cases, declared or None, only=only)
        for case in file.cases:
            if case.node.product.short_soc_version in current_release().missing_socs:
                reason = f"CANN {current_release().name} does not have {case.node.soc}"
                raise InputError(reason, case.location)
        return Selection(
            operators,
            file.cases,
            cases_are_given=True,
            skipped=file.skipped,
            declarations=declarations,
        )
    if not sources:
        raise InputError(
            "give SRC, or --cases FILE",
            hint="They give the operator's ports and attributes. SRC is Python, a REG_OP header, "
            "an OpDef or msopgen JSON; without it, each case holds the IR as its `op`.",
        )
    return attrs.evolve(_for_current_release(operators), declarations=declarations)


def _for_current_release(operators: Sequence[Operator]) -> Selection:
    """The operators with their default cases, without the SoCs that the release lacks."""
    release, kept, missing = current_release(), [], {}
    for op in operators:
        if lacking := [soc for soc in op.socs if soc in release.missing_socs]:
            missing[op.type] = lacking
            if others := [soc for soc in op.socs if soc not in lacking]:
                kept.append(op.on_socs(others))
        else:
            kept.append(op)
    if missing and not kept:
        raise InputError(f"CANN {release.name} has none of the SoCs of {', '.join(missing)}")
    return Selection(tuple(kept), tuple(map(Case.of, kept)), missing_socs=missing)


def is_python(source: Path) -> bool:
    """Whether a source is Python, and not a prototype."""
    return source.is_dir() or source.suffix.lower() in (".py", "")


def _operators_in(
    sources: Sequence[Path], flags: Flags
) -> tuple[list[Operator], dict[str, list["Prototype"]]]:
    """The operators, and the declarations of each that a prototype file has.

    An operator that is defined in Python replaces a prototype of the same type.
    """
    if all(map(is_python, sources)):
        return load_operators(sources) if sources else [], {}
    from gentask.ge.prototypes import Prototype, merge, read_file  # slow to import

    declarations: dict[str, list[Prototype]] = {}
    for path in (source for source in sources if not is_python(source)):
        reading = read_file(path, flags)
        if not reading.prototypes:
            hint = "\n".join(f"{gap.location}: {gap.reason}" for gap in reading.gaps)
            raise InputError("no operator is declared here", Location(str(path)), hint=hint)
        for prototype in reading.prototypes:
            declarations.setdefault(prototype.operator.type, []).append(prototype)
    operators = {name: merge(own).operator.replace() for name, own in declarations.items()}
    for op in operators.values():
        op.is_bare_prototype = True
    python = [source for source in sources if is_python(source)]
    for op in load_operators(python) if python else ():
        operators[op.type] = op
        declarations.get(op.type, []).append(Prototype.of_python(op))
    return list(operators.values()), declarations
