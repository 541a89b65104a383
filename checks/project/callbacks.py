"""Finding an operator's callbacks in a tree, and applying the rules to them."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from gentask import ge
from gentask.checks.exploration import Watcher
from gentask.checks.findings import Finding
from gentask.checks.project.folders import Project
from gentask.checks.project.results import OperatorReport, Part
from gentask.checks.project.tree import content
from gentask.checks.reports import Report, check_operator
from gentask.checks.rules import REGISTERED_TWICE
from gentask.ge.cases import NoOperators, is_source_name, leading_to_gentask
from gentask.ge.prototypes import Registration
from gentask.kernels import Signature


def python_operators(project: Project) -> tuple[list[ge.Operator], dict[Path, ge.InputError]]:
    """The operators that load, and the error of each file that does not.

    If no file mentions gentask, none of the repository's Python is run.
    """
    files = [path for path in project.tree.with_suffix(".py") if path.is_relative_to(project.path)]
    files = [path for path in files if is_source_name(path) and b"gentask" in content(path)]
    if not files:
        return [], {}
    try:
        return ge.load_operators(project.path), {}
    except NoOperators:
        return [], {}
    except ge.InputError as error:
        failure = error
    # Some file is broken. Load each one alone, so that the others are still checked.
    operators: dict[str, ge.Operator] = {}
    errors: dict[Path, ge.InputError] = {}
    for file in filter(_imports_gentask, files):
        try:
            operators |= {op.type: op for op in ge.load_operators(file)}
        except NoOperators:
            continue
        except ge.InputError as error:
            errors[file] = error
    return list(operators.values()), errors or {project.path: failure}


def _imports_gentask(file: Path) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # loading the whole folder has given these warnings
        return bool(leading_to_gentask([file]))


def registered_twice(registrations: Sequence[Registration]) -> Iterator[Finding]:
    for index, later in enumerate(registrations):
        for earlier in registrations[:index]:
            if both := " and ".join(sorted(earlier.callbacks & later.callbacks)):
                reason = (
                    f"{later.op_type}'s {both} is registered here and at {earlier.location}; "
                    "GE keeps only one, which depends on the order of linking"
                )
                yield Finding(REGISTERED_TWICE, "error", reason, later.location)
                break


def judge_callbacks(
    op: ge.Operator,
    kernels: Sequence[Signature],
    report: OperatorReport,
    watch: Watcher | None = None,
) -> Report:
    judged = check_operator(op, kernels, watch)
    for verdict in judged.distinct():
        for finding in verdict.findings:
            report.add(finding, "\n".join(verdict.explanation()))
    report.nodes += len(judged.verdicts)
    report.checked(Part.CALLBACKS)
    return judged
