"""`gentask check` on the files that the user names, as opposed to those found in a repository."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from gentask import ge
from gentask.checks.baseline import Entry
from gentask.checks.findings import Finding
from gentask.checks.reports import Verdict, check_case, check_operator
from gentask.checks.rules import KERNEL_SIGNATURE, NOT_CHECKED, PROTOTYPE_MISMATCH, REGISTERED_TWICE
from gentask.cli import cpp_branches, display, inputs
from gentask.ge.cases import Selection, is_python
from gentask.ge.cpp_flags import Flags
from gentask.kernels import Signature

if TYPE_CHECKING:
    from gentask.checks.cpp import BranchShare


@attrs.define
class FileCheck:
    """The check of SRC, `--kernel`, `--cpp` and `--cases`. Call `run` first."""

    sources: Sequence[Path]
    kernels: Sequence[Path]
    cpp: Sequence[Path]
    cases: Path | None
    verdicts: list[Verdict] = attrs.Factory(list)
    _operators: dict[str, ge.Operator] = attrs.Factory(dict)
    _shown: list[tuple[Verdict, list[str]]] = attrs.Factory(list)  # each with its explanation
    _mismatches: dict[str, list[Finding]] = attrs.Factory(dict)  # between each type's prototypes
    _shares: dict[str, "BranchShare"] = attrs.Factory(dict)
    _table: str = ""

    def require_cpp(self) -> None:
        if not self.cpp and not self.kernels and all(map(is_python, self.sources)):
            raise ge.InputError("-I and -D are for C++; name it as SRC, or with --cpp or --kernel")

    def run(self, only: Collection[str], flags: Flags, *, is_alone: bool, shrinks: bool) -> None:
        """Apply the rules.

        Unless this check `is_alone`, a repository may hold some of the types in `only`. If it
        `shrinks`, it keeps each mistake once, on its smallest node and with its explanation.
        """
        selection = inputs.selected(self.sources, only if is_alone else (), self.cases, flags)
        if only and not is_alone:
            selection = selection.of_types(only)
        kernels = self._read_kernels(selection, flags)
        with inputs.cpp_program(self.cpp, flags) as program, inputs.user_output():
            selection = inputs.attached(selection, program)
            if selection.cases_are_given:
                for case in display.progress(selection.cases, "Checking"):
                    self.verdicts += _check_with_kernels(case, kernels.get(case.op.type, ()))
                shown = list(self.verdicts)
            else:
                shown, watch = [], program.watch if program else None
                for op in display.progress(selection.operators, "Checking"):
                    report = check_operator(op, kernels.get(op.type), watch)
                    self.verdicts += report.verdicts
                    shown += report.distinct() if shrinks else report.verdicts
            # An explanation may run the callbacks again, which needs the program.
            self._shown = [(v, v.explanation() if shrinks else []) for v in shown if v.findings]
            self._table = _matching_table(self.verdicts) if shrinks else ""
            self._shares = program.branch_shares(v.case for v in self.verdicts) if program else {}
        self._operators = {verdict.case.op.type: verdict.case.op for verdict in self.verdicts}
        self._compare_prototypes(selection)

    def _read_kernels(self, selection: Selection, flags: Flags) -> dict[str, list[Signature]]:
        if not self.kernels:
            return {}
        from gentask.checks.project import given_kernels

        operators = {case.op.type: case.op for case in selection.cases}
        return given_kernels(list(operators.values()), self.kernels, flags)

    def _compare_prototypes(self, selection: Selection) -> None:
        for name, op in self._operators.items():
            if len(declarations := selection.declarations.get(name, ())) > 1:
                from gentask.checks.project import mismatches_in

                found = mismatches_in(declarations)
                self._mismatches[name] = [each for each in found if each.rule not in op.silenced]

    @property
    def op_types(self) -> list[str]:
        return list(self._operators)

    def findings(self) -> list[tuple[str, Finding]]:
        found = [(name, each) for name, own in self._mismatches.items() for each in own]
        return found + [(v.case.op.type, each) for v, _ in self._shown for each in v.findings]

    def covers(self, entry: Entry, file: Path) -> bool:
        """Whether this run would have found the entry, if it were still there."""
        if self.cases or entry.op not in self._operators:  # the cases may lack the entry's node
            return False
        if entry.rule in (REGISTERED_TWICE, NOT_CHECKED):  # may be from a repository's check
            return False
        if entry.rule == PROTOTYPE_MISMATCH and entry.op not in self._mismatches:
            return False
        if entry.rule == KERNEL_SIGNATURE and not self.kernels:
            return False
        return any(
            file.is_relative_to(p.resolve()) for p in (*self.sources, *self.kernels, *self.cpp)
        )

    def drop(self, is_excused: Callable[[str, Finding], bool]) -> None:
        """Leave out the excused findings, on every node that has them."""
        for name, own in self._mismatches.items():
            own[:] = (finding for finding in own if not is_excused(name, finding))
        kept = []
        for verdict, lines in self._shown:
            name = verdict.case.op.type
            if own := [finding for finding in verdict.findings if not is_excused(name, finding)]:
                kept.append((attrs.evolve(verdict, findings=tuple(own)), lines))
        self._shown = kept

    def print_json(self) -> None:
        left = {(name, finding.identity) for name, finding in self.findings()}
        mismatches = dict(self._mismatches)  # they go with the operator's first node
        for verdict in self.verdicts:
            name = verdict.case.op.type
            own = [finding for finding in verdict.findings if (name, finding.identity) in left]
            findings = [finding.to_json() for finding in (*mismatches.pop(name, ()), *own)]
            share = cpp_branches.share_json(self._shares, name)
            print(verdict.case.to_line({"findings": findings, **share}))

    def print_text(self) -> None:
        texts = [self._table, *(str(each) for own in self._mismatches.values() for each in own)]
        texts += (verdict.text(lines) for verdict, lines in self._shown)
        for text in filter(None, texts):
            print(text, end="\n\n")
        cpp_branches.print_shares(self._shares)
        for op in self._operators.values():
            display.print_silenced(op.type, op.silenced)


def _check_with_kernels(case: ge.Case, kernels: Sequence[Signature]) -> list[Verdict]:
    own = [each for each in kernels if each.serves(case.node.product.short_soc_version)]
    if kernels and not own:
        raise ge.InputError(f"no --kernel is for {case.op.type} on {case.node.soc}", case.location)
    return [check_case(case, signature) for signature in own] or [check_case(case)]


def _matching_table(verdicts: Sequence[Verdict]) -> str:
    """The first table of a kernel's parameters and a task's words, unless a finding shows one."""
    if any(f.rule == KERNEL_SIGNATURE for verdict in verdicts for f in verdict.findings):
        return ""
    return next(filter(None, (verdict.signature_table() for verdict in verdicts)), "")
