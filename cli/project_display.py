"""How `check` prints the operators of a repository."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gentask.checks.project import Coverage, OperatorReport, Part
from gentask.cli.display import plural
from gentask.ge.errors import Location, listing

# For each part: what was done, and why an operator has nothing of it to check.
_WORDS = {
    Part.PROTOTYPES: ("compared", "only one declaration"),
    Part.KERNELS: ("checked", "no kernel source"),
    Part.CALLBACKS: ("run", "no callback"),
}


def print_findings(reports: Sequence[OperatorReport]) -> None:
    for report in reports:
        if report.findings:
            print(f"{report.type} ({Location(str(report.folder))}):")
            for finding in sorted(report.findings, key=lambda finding: finding.severity):
                print(*filter(None, [finding, report.findings[finding]]), sep="\n")
            print()
        for rule, reason in report.silenced.items():
            print(f"{report.type} silences {rule}: {reason}")


def coverage_lines(reports: Sequence[OperatorReport]) -> Iterator[str]:
    """What was looked at, and what was not."""
    for part, (verb, lack) in _WORDS.items():
        counts = Counter(report.coverage[part] for report in reports)
        facts = [f"{verb} for {counts[Coverage.CHECKED]}"]
        if part is Part.CALLBACKS and counts[Coverage.CHECKED]:
            facts[0] += f", on {plural(sum(report.nodes for report in reports), 'node')}"
            ran, total = map(sum, zip(*(report.branches for report in reports), strict=True))
            facts[0] += f", which took {ran} of the C++'s {total} branches" if total else ""
        if absent := counts[Coverage.ABSENT]:
            facts.append(f"{absent} with {lack}")
        if failed := [each.type for each in reports if each.coverage[part] is Coverage.FAILED]:
            facts.append(f"NOT {verb} in full for {len(failed)} ({listing(failed, 3)})")
        yield f"{part.value}: {'; '.join(facts)}"
