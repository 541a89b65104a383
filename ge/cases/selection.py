"""What a command works on: the operators of its source, and their cases."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import attrs

from gentask.ge.api import Operator
from gentask.ge.cases.case import Case
from gentask.ge.cases.reading import read_cases
from gentask.ge.cases.sources import load_operators, select_operators
from gentask.ge.errors import InputError, Location
from gentask.ge.prototypes import read_prototypes
from gentask.ge.releases import current_release


@attrs.frozen
class Selection:
    """The operators that were asked for, and the cases to run."""

    operators: tuple[Operator, ...]
    cases: tuple[Case, ...]
    cases_are_given: bool = False  # else they are the default node of each operator
    skipped: Mapping[str, int] = attrs.Factory(dict)  # cases for other operators, by type
    missing_socs: Mapping[str, Sequence[str]] = attrs.Factory(dict)  # that the release lacks


def select(source: Path | None, cases: Path | None, only: Collection[str] = ()) -> Selection:
    """`source` is Python or a prototype. Without it, each of the cases holds its operator's IR."""
    declared = None if source is None else _operators_in(source)
    operators = tuple(select_operators(declared, only, source)) if source and declared else ()
    if cases is not None:
        file = read_cases(cases, declared, only=only)
        for case in file.cases:
            if case.node.product.short_soc_version in current_release().missing_socs:
                reason = f"CANN {current_release().name} does not have {case.node.soc}"
                raise InputError(reason, case.location)
        return Selection(operators, file.cases, cases_are_given=True, skipped=file.skipped)
    if source is None:
        raise InputError(
            "give SRC, or --cases FILE",
            hint="They give the operator's ports and attributes. SRC is Python, a REG_OP header, "
            "an OpDef or msopgen JSON; without it, each case holds the IR as its `op`.",
        )
    return _on_the_releases_socs(operators)


def _on_the_releases_socs(operators: Sequence[Operator]) -> Selection:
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


def _operators_in(source: Path) -> list[Operator]:
    if source.is_dir() or source.suffix.lower() in (".py", ""):
        return load_operators(source)
    if operators := read_prototypes(source):
        return operators
    raise InputError("no operator is declared here", Location(str(source)))
