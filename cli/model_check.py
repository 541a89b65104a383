"""`gentask check MODEL.om`."""

from collections.abc import Iterable
from pathlib import Path

from gentask import ge
from gentask.checks.findings import Severity
from gentask.checks.models import ModelCheck
from gentask.cli.display import print_totals, progress
from gentask.cli.model_inputs import print_not_judged
from gentask.ge.cpp_flags import Flags
from gentask.ge.products import DEFAULT_SOC
from gentask.ge.wording import listing
from gentask.kernels import read_signature


def check_model(
    model: ge.Model, kernels: Iterable[Path], flags: Flags, *, as_json: bool
) -> list[Severity]:
    """Print the findings and what was not judged. Return the severity of each finding."""
    checked = ModelCheck.of(model, [read_signature(path, flags) for path in kernels])
    lines = []
    for verdict, soc_rules in progress(checked.verdicts(), "Checking", len(model)):
        if as_json:
            findings = [finding.to_json() for finding in verdict.findings]
            open_rules = {"needs_soc": soc_rules} if soc_rules else {}
            lines.append(verdict.case.to_line({"findings": findings, **open_rules}))
    mistakes = checked.repeated_findings
    if as_json:
        print(*lines, sep="\n")
    else:
        for text in filter(None, [checked.matching_table, *map(str, mistakes)]):
            print(text, end="\n\n")
    print_not_judged(checked.not_judged, as_json=as_json)
    severities = [mistake.finding.severity for mistake in mistakes]
    if not as_json:
        print_totals(len(checked.judged), sum(checked.judged.values()), severities)
    if checked.soc_rules:
        raise ge.InputError(
            f"{model.why_no_soc}, and {listing(sorted(checked.soc_rules))} cannot do without it",
            model.location,
            hint=f"Name it with --soc, as in `--soc {DEFAULT_SOC}`.",
        )
    return severities
