"""`gentask check` on the operators that are found in repositories."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

import attrs

from gentask.checks.baseline import Entry
from gentask.checks.findings import Finding
from gentask.checks.project import Coverage, OperatorReport, Part, Project, check_project
from gentask.checks.rules import NOT_CHECKED
from gentask.cli import display, inputs
from gentask.ge.cpp_flags import Flags
from gentask.ge.errors import Location
from gentask.ge.wording import listing, plural

# For each part: what was done, and why an operator has nothing of it to check.
_WORDS = {
    Part.PROTOTYPES: ("compared", "only one declaration"),
    Part.KERNELS: ("checked", "no kernel source"),
    Part.CALLBACKS: ("run", "no callback"),
}


@attrs.define
class ProjectCheck:
    """The check of these `projects`. It has the same methods as `FileCheck`."""

    projects: dict[Path, Project]  # by the SRC that names each
    _reports: list[OperatorReport] = attrs.Factory(list)

    @classmethod
    def of(cls, folders: Sequence[Path], flags: Flags) -> "ProjectCheck | None":
        """The check of the folders that hold CANN operators, or None if no folder does."""
        projects = {path: project for path in folders if (project := Project.at(path, flags))}
        return cls(projects) if projects else None

    def run(self, only: Collection[str]) -> None:
        with inputs.user_output():
            for project in self.projects.values():
                self._reports += check_project(project, only, display.progress)

    @property
    def op_types(self) -> list[str]:
        return [report.type for report in self._reports]

    def findings(self) -> list[tuple[str, Finding]]:
        return [(report.type, finding) for report in self._reports for finding in report.findings]

    def covers(self, entry: Entry, file: Path) -> bool:
        """Whether this run would have found the entry, if it were still there."""
        own = (report for report in self._reports if report.type == entry.op)
        is_incomplete = any(Coverage.FAILED in report.coverage.values() for report in own)
        if is_incomplete and entry.rule != NOT_CHECKED:
            return False
        return any(project.answers_for(entry.op, file) for project in self.projects.values())

    def drop(self, is_excused: Callable[[str, Finding], bool]) -> None:
        for report in self._reports:
            report.findings = {
                finding: detail
                for finding, detail in report.findings.items()
                if not is_excused(report.type, finding)
            }

    def print_json(self) -> None:
        for report in self._reports:
            print(json.dumps(report.to_json()))

    def print_text(self) -> None:
        for report in self._reports:
            if report.findings:
                print(f"{report.type} ({Location(str(report.folder))}):")
                for finding in sorted(report.findings, key=lambda finding: finding.severity):
                    print(*filter(None, [finding, report.findings[finding]]), sep="\n")
                print()
            display.print_silenced(report.type, report.silenced)

    def coverage_lines(self) -> Iterator[str]:
        """What was looked at, and what was not."""
        reports = self._reports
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
