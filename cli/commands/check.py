"""`gentask check`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from gentask.checks.reports import Verdict, check_case, check_operator
from gentask.cli import cpp_branches, display, inputs, model_check, model_inputs, options
from gentask.cli.display import plural
from gentask.ge.releases import targeting
from gentask.kernels import read_signature

KernelFile = Annotated[
    Path | None,
    typer.Option(
        "--kernel", metavar="FILE", help="Hold the words to this Ascend C source or compiler JSON."
    ),
]


def command(
    invocation: typer.Context,
    source: options.SourceOrModel = None,
    op: options.Ops = None,
    cases: options.Cases = None,
    node: model_inputs.Nodes = None,
    soc: model_inputs.Soc = None,
    kernel: KernelFile = None,
    cann: options.Cann = None,
    cpp: options.Cpp = None,
    includes: options.Includes = None,
    defines: options.Defines = None,
    as_json: options.Json = False,
) -> None:
    """Find the mistakes that fail to load, hang or read a wrong word.

    Without --cases, each operator is tried on the nodes that matter to it. Without SRC, the rules
    judge the tasks that the cases hold. With an .om model as SRC, they judge its nodes.
    """
    signature = read_signature(kernel) if kernel else None
    invocation.with_resource(targeting(cann))
    others: dict[str, object] = {"--cases": cases, "--cpp": cpp, "-I": includes, "-D": defines}
    if (model := model_inputs.model_at(source, node, op, soc, others)) is not None:
        model_check.check(model, [signature] if signature else [], as_json=as_json)
    selection = inputs.selected(source, op, cases)
    with inputs.cpp_program(cpp, includes, defines) as program, inputs.user_output():
        selection = inputs.attached(selection, program)
        if not selection.cases_are_given:
            each = display.progress(selection.operators, "Checking")
            reports = [
                check_operator(one, signature, program.watch if program else None) for one in each
            ]
            verdicts = [verdict for report in reports for verdict in report.verdicts]
            shown = [] if as_json else [v for report in reports for v in report.distinct()]
        else:
            selected = display.progress(selection.cases, "Checking")
            reports, verdicts = [], [check_case(case, signature) for case in selected]
            shown = [verdict for verdict in verdicts if verdict.findings]
        texts = [] if as_json else [*_matching_table(verdicts), *map(str, shown)]
        shares = program.branch_shares(verdict.case for verdict in verdicts) if program else {}

    if as_json:
        for verdict in verdicts:
            share = cpp_branches.share_json(shares, verdict.case.op.type)
            findings = [finding.to_json() for finding in verdict.findings]
            print(verdict.case.to_line({"findings": findings, **share}))
    else:
        for text in texts:
            print(text, end="\n\n")
        cpp_branches.print_shares(shares)
        _print_summary(verdicts, shown)
    raise typer.Exit(any(f.severity == "error" for v in verdicts for f in v.findings))


def _matching_table(verdicts: Sequence[Verdict]) -> list[str]:
    """The first side-by-side table, unless a finding will bring one."""
    if any(f.rule == "kernel-signature" for verdict in verdicts for f in verdict.findings):
        return []
    tables = (verdict.signature_table() for verdict in verdicts)
    return [table] if (table := next(filter(None, tables), "")) else []


def _print_summary(verdicts: Sequence[Verdict], shown: Sequence[Verdict]) -> None:
    operators = {verdict.case.op.type: verdict.case.op for verdict in verdicts}
    for op in operators.values():
        for rule, reason in op.silenced.items():
            print(f"{op.type} silences {rule}: {reason}")
    severities = [finding.severity for verdict in shown for finding in verdict.findings]
    counts = ", ".join(plural(severities.count(name), name) for name in ("error", "warning"))
    print(f"{plural(len(operators), 'operator')}, {plural(len(verdicts), 'node')}: {counts}")
