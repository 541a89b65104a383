"""All the checks of one operator's folder. A bad file is a finding, and does not stop the rest."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs

from gentask import ge
from gentask.checks.findings import Finding
from gentask.checks.project import kernel_sources
from gentask.checks.project.callbacks import judge_callbacks, registered_twice
from gentask.checks.project.folders import OperatorFolder, Project
from gentask.checks.project.linking import Linker
from gentask.checks.project.prototypes import binary_mismatches, group_mismatches, mismatches_in
from gentask.checks.project.results import Coverage, OperatorReport, Part
from gentask.checks.rules import (
    CALLBACK_FAILS,
    NO_CALLBACK,
    PROTOTYPE_MISMATCH,
    declaration_findings,
    missing_callback,
)
from gentask.ge.errors import Location
from gentask.ge.prototypes import (
    Form,
    Prototype,
    Registration,
    merge,
    read_binary_config,
    read_file,
    read_registrations,
)
from gentask.ge.releases import current_release
from gentask.ge.wording import listing
from gentask.kernels import Signature


@attrs.frozen
class Inspector:
    """What all the inspections of one process share, such as the helpers that were compiled."""

    project: Project
    only: Collection[str]
    linker: Linker


@attrs.define
class Inspection:
    """The check of one folder. `python` has those of its operators that Python defines."""

    inspector: Inspector
    folder: OperatorFolder
    python: Sequence[ge.Operator] = ()
    reports: dict[str, OperatorReport] = attrs.Factory(dict)
    files: set[Path] = attrs.Factory(set)  # the files that the reports depend on
    _declarations: dict[str, list[Prototype]] = attrs.Factory(dict)
    _registrations: dict[str, list[Registration]] = attrs.Factory(dict)

    def run(self) -> list[OperatorReport]:
        self._read_prototypes()
        self._read_registrations()
        in_python = {op.type: op for op in self.python}
        for name in {**self._declarations, **self._registrations, **in_python}:
            if self._is_wanted(name):
                self._check(self._report(name), in_python.get(name))
        self._compare_binary_configs()
        return [report for report in self.reports.values() if self._is_wanted(report.type)]

    def _is_wanted(self, name: str) -> bool:
        only = self.inspector.only
        return name not in self.folder.lent and (not only or name in only)

    def _report(self, name: str) -> OperatorReport:
        return self.reports.setdefault(name, OperatorReport(name, self.folder.path))

    @contextmanager
    def _trying(self, part: Part, names: Collection[str], place: Location) -> Iterator[None]:
        """Turn bad input into a finding for each operator in `names`, or else of the folder."""
        try:
            yield
        except ge.InputError as error:
            for name in sorted(names or self.folder.defined or [self.folder.path.name]):
                self._report(name).failed(part, error, place)

    def _read_prototypes(self) -> None:
        folder = self.folder
        shared = {
            path: {n for n, p in folder.borrowed.items() if p == path}
            for path in folder.borrowed.values()
        }
        for path, names in (folder.prototypes | shared).items():
            with self._trying(Part.PROTOTYPES, names, Location(str(path))):
                reading = read_file(path, self.inspector.project.flags)
                self.files |= reading.files
                found = [each.operator.type for each in reading.prototypes]
                for name, prototype in zip(found, reading.prototypes, strict=True):
                    if path not in shared or name in names:
                        self._declarations.setdefault(name, []).append(prototype)
                for gap in reading.gaps:
                    error = ge.InputError(gap.reason, gap.location)
                    hidden = names - {*found} or _declared_around(gap.location, reading.prototypes)
                    for name in sorted(hidden & names if path in shared else hidden):
                        self._report(name).failed(Part.PROTOTYPES, error, gap.location, "warning")
                if not found and not reading.gaps and path.stem.endswith("_def"):
                    raise ge.InputError("there is no OpDef in it")

    def _read_registrations(self) -> None:
        for path in self.folder.registrations:
            self.files.add(path)
            with self._trying(Part.CALLBACKS, (), Location(str(path))):
                for each in read_registrations(path, self.inspector.project.flags):
                    if each.callbacks and self._is_ours(each.op_type):
                        self._registrations.setdefault(each.op_type, []).append(each)

    def _is_ours(self, name: str) -> bool:
        """A file that registers several operators is read in the folder of each."""
        folders = self.inspector.project.all_folders
        if name in self._declarations or name in self.folder.registered:
            return True
        return not any(name in each.types | each.registered for each in folders)

    def _check(self, report: OperatorReport, in_python: ge.Operator | None) -> None:
        declarations = self._declarations.get(report.type, [])
        compared = list(declarations)
        if in_python:
            report.silenced = in_python.silenced
            compared += [] if in_python.prototype_file else [Prototype.of_python(in_python)]
        if compared[1:]:
            report.checked(Part.PROTOTYPES)
            for finding in mismatches_in(compared):
                report.add(finding)
        op_defs = self._op_defs(report.type)
        built = op_defs or compared[:1]  # the compiler makes the kernel's entry from the OpDef
        kernels = [each for declared in built for each in self._kernels(declared, report)]
        registrations = self._registrations.get(report.type, [])
        has_python = bool(in_python and in_python.has_callbacks)
        for finding in group_mismatches(in_python, op_defs[0]) if in_python and op_defs else ():
            report.add(finding)
        if in_python and (has_python or not declarations):
            with self._trying(
                Part.CALLBACKS, [report.type], Prototype.of_python(in_python).location
            ):
                judge_callbacks(in_python, kernels, report)
        if registrations:
            with self._trying(Part.CALLBACKS, [report.type], registrations[0].location):
                self._run_cpp(report, registrations, kernels, in_python if has_python else None)
        has_none = report.coverage[Part.CALLBACKS] is Coverage.ABSENT
        if has_none and op_defs and op_defs[0].operator.groups:
            reason = missing_callback(op_defs[0].operator)
            report.add(Finding(NO_CALLBACK, "warning", reason, op_defs[0].location))

    def _op_defs(self, name: str) -> list[Prototype]:
        """The operator's OpDefs, without those for the AI CPU."""
        return [
            each
            for each in self._declarations.get(name, ())
            if each.form is Form.OP_DEF and not each.is_for_ai_cpu
        ]

    def _kernels(self, declared: Prototype, report: OperatorReport) -> list[Signature]:
        op, folder = declared.operator.definition, self.folder
        self.files.update(kernel_sources.cmake_files(folder.path))
        is_alone = (folder.defined or folder.types) <= {op.type}
        by_source: dict[Path | None, list[str]] = {}
        for soc in (*op.socs, *op.other_socs) if folder.kernels else ():
            source = kernel_sources.source_for(
                op, soc, folder.path, folder.kernels, is_alone=is_alone
            )
            by_source.setdefault(source, []).append(soc)
        if (lacking := by_source.pop(None, None)) and declared.names_socs:
            reason = f"no file in op_kernel is the source of {op.type} for {listing(lacking)}"
            report.failed(Part.KERNELS, ge.InputError(reason), declared.location, "warning")
        kernels = []
        for path, socs in by_source.items():
            assert path
            with self._trying(Part.KERNELS, [op.type], Location(str(path))):
                flags = self.inspector.project.flags
                for signature in kernel_sources.signatures_of(op, path, socs, flags):
                    self.files |= signature.files
                    for soc in sorted(signature.socs or ()):
                        for finding in declaration_findings(signature, op.for_soc(soc)):
                            report.add(finding)
                    kernels.append(signature)
                report.checked(Part.KERNELS)
        return kernels

    def _run_cpp(
        self,
        report: OperatorReport,
        registrations: Sequence[Registration],
        kernels: Sequence[Signature],
        in_python: ge.Operator | None,
    ) -> None:
        from gentask.checks.cpp import CompileError, build

        active = [each for each in registrations if each.is_compiled]
        if not active:
            reason = "this registration is off unless a macro is defined; give it with -D"
            raise ge.InputError(reason)
        if twice := list(registered_twice(active)):
            for finding in twice:
                report.add(finding)
            report.coverage[Part.CALLBACKS] = Coverage.FAILED
            return
        files = list(dict.fromkeys(Path(each.location.file) for each in active))
        linker = self.inspector.linker
        if in_python and all(_is_as_generated(file, linker) for file in files):
            return  # the Python was checked, and `generate --check` compares the C++ with it
        declarations = self._declarations.get(report.type)
        if not declarations and not in_python:
            raise ge.InputError(f"no REG_OP or OpDef of {report.type} could be read")
        op = in_python or merge([*self._op_defs(report.type), *(declarations or ())]).operator
        socs = [soc for soc in op.socs if soc not in current_release().missing_socs]
        if not socs:
            raise ge.InputError(f"gentask knows none of its SoCs in CANN {current_release().name}")
        op = op.on_socs(socs)
        op.location = active[0].location
        try:
            sources = linker.with_helpers(files)
            program = build(files=sources, options=linker.options_for(sources))
        except CompileError as error:
            raise error.at(error.first_error) from None
        self.files.update(sources, *(linker.inclusion(source).headers for source in sources))
        with program, program.past_bad_log_lines() as bad_log_lines:
            judged = judge_callbacks(program.attach(op), kernels, report, program.watch)
            cases = (variant.case for variant in judged.exploration.variants)
            for share in program.branch_shares(cases).values():
                report.branches = share.ran, share.total
        for place, fault in bad_log_lines.items():
            report.add(Finding(CALLBACK_FAILS, "error", str(fault), place))
        report.is_repeatable &= not program.has_hung

    def _compare_binary_configs(self) -> None:
        for path in self.folder.binary_configs:
            self.files.add(path)
            with self._trying(Part.PROTOTYPES, (), Location(str(path))):
                config = read_binary_config(path)
                name = config.op_type
                if name not in self._declarations and name not in self.reports:
                    reason = f"this is for {name}, which its folder does not declare"
                    for own in sorted(self.folder.defined or self.folder.types):
                        self._report(own).add(
                            Finding(PROTOTYPE_MISMATCH, "error", reason, config.type_place)
                        )
                for declared in (self._op_defs(name) or self._declarations.get(name, []))[:1]:
                    self._report(name).checked(Part.PROTOTYPES)
                    for finding in binary_mismatches(config, declared):
                        self._report(name).add(finding)


def _declared_around(place: Location, prototypes: Sequence[Prototype]) -> set[str]:
    """The type of the last declaration that starts above `place`, or else of the first one."""
    in_order = sorted(prototypes, key=lambda each: each.location.line)
    above = [each for each in in_order if each.location.line <= place.line]
    return {each.operator.type for each in above[-1:] or in_order[:1]}


def _is_as_generated(source: Path, linker: Linker) -> bool:
    """Whether gentask wrote this source, and nobody has edited it or the shared files it uses."""
    from gentask.codegen.output import stamp_of

    headers = linker.inclusion(source).headers
    shared = [stamp_of(path) for header in headers for path in (header, header.with_suffix(".cpp"))]
    stamp = stamp_of(source)
    return bool(stamp and stamp.is_intact and all(each.is_intact for each in shared if each))
