"""`gentask check`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from gentask import ge
from gentask.checks.baseline import Baseline, Entry
from gentask.checks.findings import Finding
from gentask.cli import display, inputs, model_inputs, options
from gentask.cli.accepting import Settlement, open_baseline
from gentask.cli.file_check import FileCheck
from gentask.cli.parsing import typed
from gentask.ge.cpp_flags import Flags
from gentask.ge.releases import targeting
from gentask.ge.wording import did_you_mean, listing

if TYPE_CHECKING:
    from gentask.cli.project_check import ProjectCheck

_KERNEL = "Compare the words with this Ascend C source or compiler JSON; may repeat."
_STRICT = "Exit with 1 for a warning too."
_FLAGS = "includes", "defines"


def command(
    invocation: typer.Context,
    sources: options.Sources = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    node: options.Nodes = None,
    soc: options.Soc = None,
    kernels: Annotated[
        list[Path] | None, typer.Option("--kernel", metavar="FILE", help=_KERNEL)
    ] = None,
    cann: options.Cann = None,
    cpp: options.Cpp = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
    strict: Annotated[bool, typer.Option("--strict/--no-strict", help=_STRICT)] = False,
    accept: options.Accept = False,
    baseline: options.BaselineFile = None,
    as_json: options.Json = False,
) -> None:
    """Find the mistakes that hang an NPU or give it wrong args.

    SRC is Python, a prototype, an .om model, or a repository of CANN operators. In a repository,
    the prototypes, kernels and callbacks of each operator are found for you.

    Without --cases, each operator is tried on nodes that together take every branch of its
    callbacks. Without SRC, the tasks in the cases are checked.
    """
    invocation.with_resource(targeting(cann))
    paths, only = inputs.outermost(sources or ()), op or []
    flags = Flags(defines, includes)
    # The options in gentask.toml are about the project's sources, so a model ignores them.
    typed_ops = op if typed(invocation, "op") else None
    typed_kernels = kernels if kernels and typed(invocation, "kernels") else []
    not_for_models = typed(invocation, "cases", "cpp", "baseline", "accept")
    not_for_models["a second SRC"] = paths[1:]
    if not typed_kernels:
        not_for_models |= typed(invocation, *_FLAGS)
    model = model_inputs.model_at(paths[0] if paths else None, node, typed_ops, soc, not_for_models)
    if model is not None:
        from gentask.cli.model_check import check_model

        _exit(check_model(model, typed_kernels, flags, as_json=as_json), strict=strict)

    accepted = open_baseline(baseline, paths, accept=accept)
    checks: list[ProjectCheck | FileCheck] = []
    repositories = _repositories_among(paths, flags)
    if repositories and (cases or kernels or cpp):
        skipped = f"skipped the C++ operators in {listing(repositories.projects)}"
        display.note(f"{skipped}: with --cases, --kernel or --cpp, only Python is read there")
        repositories = None
    if repositories:
        repositories.run(only)
        checks.append(repositories)
        paths = [path for path in paths if path not in repositories.projects]
    files = FileCheck(paths, kernels or (), cpp or (), cases)
    if paths or not repositories:
        if typed(invocation, *_FLAGS) and not repositories:
            files.require_cpp()
        shrinks = not as_json or accept or bool(accepted.findings)
        files.run(only, flags, is_alone=not repositories, shrinks=shrinks)
        checks.append(files)
    op_types = [op_type for check in checks for op_type in check.op_types]
    _require_known(only, op_types)
    settlement = _drop_accepted(accepted, checks, only, accept=accept)

    for check in checks:
        if as_json:
            check.print_json()
        else:
            check.print_text()
    settlement.report(as_json=as_json)
    severities = [finding.severity for check in checks for _, finding in check.findings()]
    if not as_json:
        if repositories:
            print(*repositories.coverage_lines(), sep="\n")
        nodes = None if repositories else len(files.verdicts)
        display.print_totals(len(op_types), nodes, severities)
    _exit(severities, strict=strict)


def _repositories_among(paths: Sequence[Path], flags: Flags) -> "ProjectCheck | None":
    if not (folders := [path for path in paths if path.is_dir()]):
        return None
    from gentask.cli.project_check import ProjectCheck

    return ProjectCheck.of(folders, flags)


def _require_known(wanted: Sequence[str], known: Sequence[str]) -> None:
    for name in wanted:
        if name not in known:
            hint = f"; {did_you_mean(name, known)}" if known else ""
            raise ge.InputError(f"there is no operator {name!r} here{hint}")


def _drop_accepted(
    baseline: Baseline,
    checks: Sequence["ProjectCheck | FileCheck"],
    only: Sequence[str],
    *,
    accept: bool,
) -> Settlement:
    """Take the findings that the baseline accepts out of the checks."""

    def was_looked_for(entry: Entry) -> bool:
        if only and entry.op not in only:
            return False
        return any(check.covers(entry, baseline.file_of(entry)) for check in checks)

    def is_excused(op_type: str, finding: Finding) -> bool:
        return settlement.excuses(baseline.entry_of(op_type, finding))

    entries = [baseline.entry_of(*each) for check in checks for each in check.findings()]
    settlement = Settlement.of(
        baseline, baseline.findings, entries, was_looked_for, noun="finding", accept=accept
    )
    for check in checks:
        check.drop(is_excused)
    return settlement


def _exit(severities: Sequence[str], *, strict: bool) -> NoReturn:
    raise typer.Exit(bool(severities) if strict else "error" in severities)
