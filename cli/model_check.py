"""`gentask check MODEL.om`."""

from collections.abc import Iterable
from typing import NoReturn

import typer

from gentask import ge
from gentask.checks.models import ModelCheck
from gentask.cli.display import plural, progress
from gentask.cli.model_inputs import print_not_judged
from gentask.ge.errors import listing
from gentask.ge.products import DEFAULT_SOC
from gentask.kernels import Signature


def check(
    model: ge.Model, kernels: Iterable[Signature], *, as_json: bool, strict: bool = False
) -> NoReturn:
    """Print the findings and what was not judged, and exit."""
    checked = ModelCheck.of(model, kernels)
    lines = []
    for verdict, soc_rules in progress(checked.verdicts(), "Checking", len(model)):
        if as_json:
            findings = [finding.to_json() for finding in verdict.findings]
            open_rules = {"needs_soc": soc_rules} if soc_rules else {}
            lines.append(verdict.case.to_line({"findings": findings, **open_rules}))
    like = checked.like_findings
    if as_json:
        print(*lines, sep="\n")
    else:
        for text in filter(None, [checked.matching_table, *map(str, like)]):
            print(text, end="\n\n")
    print_not_judged(checked.not_judged, as_json=as_json)
    severities = [one.finding.severity for one in like]
    if not as_json:
        operators, nodes = len(checked.judged), sum(checked.judged.values())
        counts = ", ".join(plural(severities.count(name), name) for name in ("error", "warning"))
        print(f"{plural(operators, 'operator')}, {plural(nodes, 'node')}: {counts}", flush=True)
    if checked.soc_rules:
        raise ge.InputError(
            f"{model.why_no_soc}, and {listing(sorted(checked.soc_rules))} cannot do without it",
            model.location,
            hint=f"Name it with --soc, as in `--soc {DEFAULT_SOC}`.",
        )
    raise typer.Exit(bool(severities) if strict else "error" in severities)
