"""`gentask check`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from gentask import ge
from gentask.checks.baseline import Baseline, Entry
from gentask.checks.findings import Finding
from gentask.checks.project import Coverage, OperatorReport, Project, check_project
from gentask.checks.rules import NOT_CHECKED
from gentask.cli import display, inputs, model_check, model_inputs, options, project_display
from gentask.cli.accepting import Settlement, open_baseline
from gentask.cli.display import plural
from gentask.cli.file_check import FileCheck
from gentask.cli.parsing import typed
from gentask.ge.cpp_reading import Flags
from gentask.ge.errors import did_you_mean
from gentask.ge.releases import targeting
from gentask.kernels import read_signature

_KERNEL = "Hold the words to this Ascend C source or compiler JSON; may repeat."
_STRICT = "Warnings fail too."
_FLAGS = "includes", "defines"


def command(
    invocation: typer.Context,
    sources: options.Sources = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    node: model_inputs.Nodes = None,
    soc: model_inputs.Soc = None,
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
    """Find the mistakes that fail to load, hang or read a wrong word.

    SRC is Python, a prototype, or a repository of CANN operators, in which each operator's
    prototypes, kernels and callbacks are found. Without --cases, each operator is tried on the
    nodes that matter to it. Without SRC, the rules judge the tasks that the cases hold. With an
    .om model as SRC, they judge its nodes.
    """
    invocation.with_resource(targeting(cann))
    paths, only = inputs.outermost(sources or ()), op or []
    flags = Flags(defines, includes)
    others = typed(invocation, "cases", "cpp", "baseline", "accept")
    others |= {"a second SRC": paths[1:]} | ({} if kernels else typed(invocation, *_FLAGS))
    own_ops, own_kernels = (op if typed(invocation, "op") else None), typed(invocation, "kernels")
    if (model := model_inputs.model_at([*paths, None][0], node, own_ops, soc, others)) is not None:
        signatures = [read_signature(path, flags) for path in kernels or () if own_kernels]
        model_check.check(model, signatures, as_json=as_json, strict=strict)
    accepted = open_baseline(baseline, paths, accept=accept)
    finds_files = not (cases or kernels or cpp)
    found = {path: Project.at(path, flags) for path in paths if finds_files and path.is_dir()}
    projects = [project for project in found.values() if project]
    plain = [path for path in paths if not found.get(path)]

    with inputs.user_output():
        reports = [r for each in projects for r in check_project(each, only, display.progress)]
    files = FileCheck(plain, kernels or (), cpp or (), cases)
    if plain or not projects:
        if typed(invocation, *_FLAGS) and not projects:
            files.require_cpp()
        shows = not as_json or accept or bool(accepted.findings)
        files.run(only, flags, is_alone=not projects, shows=shows)
    _require_known(only, [*(report.type for report in reports), *files.operators])
    settlement = _settle(accepted, projects, reports, files, only, accept=accept)

    severities = [finding.severity for report in reports for finding in report.findings]
    severities += (finding.severity for _, finding in files.findings())
    _print(reports, files, as_json=as_json)
    settlement.report(as_json=as_json)
    if not as_json:
        _print_summary(reports, files, severities)
    raise typer.Exit(bool(severities) if strict else "error" in severities)


def _settle(
    baseline: Baseline,
    projects: Sequence[Project],
    reports: Sequence[OperatorReport],
    files: FileCheck,
    only: Sequence[str],
    *,
    accept: bool,
) -> Settlement:
    """Take the accepted findings out of `reports` and `files`."""
    unfinished = {each.type for each in reports if Coverage.FAILED in each.coverage.values()}

    def was_looked_for(entry: Entry) -> bool:
        is_left_out = only and entry.op not in only
        if is_left_out or (entry.op in unfinished and entry.rule != NOT_CHECKED):
            return False
        file = baseline.file_of(entry)
        return any(p.answers_for(entry.op, file) for p in projects) or files.covers(entry, file)

    def is_excused(op_type: str, finding: Finding) -> bool:
        return settlement.excuses(baseline.entry_of(op_type, finding))

    findings = [(r.type, finding) for r in reports for finding in r.findings] + files.findings()
    entries = [baseline.entry_of(*each) for each in findings]
    settlement = Settlement.of(
        baseline, baseline.findings, entries, was_looked_for, noun="finding", accept=accept
    )
    for each in reports:
        each.findings = {
            f: text for f, text in each.findings.items() if not is_excused(each.type, f)
        }
    files.drop(is_excused)
    return settlement


def _require_known(wanted: Sequence[str], known: Sequence[str]) -> None:
    for name in wanted:
        if name not in known:
            hint = f"; {did_you_mean(name, known)}" if known else ""
            raise ge.InputError(f"there is no operator {name!r} here{hint}")


def _print(reports: Sequence[OperatorReport], files: FileCheck, *, as_json: bool) -> None:
    if as_json:
        for report in reports:
            print(json.dumps(report.to_json()))
        files.print_json()
    else:
        project_display.print_findings(reports)
        files.print_text()


def _print_summary(
    reports: Sequence[OperatorReport], files: FileCheck, severities: Sequence[str]
) -> None:
    checked = plural(len(reports) + len(files.operators), "operator")
    if reports:
        print(*project_display.coverage_lines(reports), sep="\n")
    else:
        checked += f", {plural(len(files.verdicts), 'node')}"
    print(f"{checked}: {', '.join(plural(severities.count(s), s) for s in ('error', 'warning'))}")
