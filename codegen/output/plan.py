"""A run of `generate`: which files it writes and removes, and what it refuses or warns of."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import attrs

from gentask import ge, templates
from gentask.codegen.output import files, ops_transformer
from gentask.codegen.output.callbacks import CallbackFiles, callback_files
from gentask.codegen.output.cmake import Build, with_run
from gentask.codegen.output.conflicts import OtherSources
from gentask.codegen.output.files import GeneratedFile
from gentask.codegen.output.layouts import OPS_TRANSFORMER, Artefact
from gentask.codegen.output.request import Request
from gentask.codegen.output.stamps import Owner
from gentask.codegen.output.tree import ExistingFile, Tree
from gentask.codegen.registration import op_def_source, reg_op_header, untyped_ports
from gentask.codegen.text import snake_case
from gentask.codegen.translation import shared_name_error, translate
from gentask.ge.cases import select_operators
from gentask.ge.errors import Location
from gentask.ge.releases import current_release

_WRITERS = {Artefact.REG_OP: reg_op_header, Artefact.OP_DEF: op_def_source}


@attrs.frozen(kw_only=True)
class Outcome:
    """What `generate` or `check` found."""

    files: Sequence[Path]  # all that the run generates, whether or not they changed
    warnings: Sequence[str]
    problems: Sequence[str]  # these fail `--check`, and are warnings without it
    written: Sequence[Path] = ()
    removed: Sequence[str] = ()  # each with its reason


def generate(request: Request, *, force: bool = False) -> Outcome:
    """Bring the output folder up to date. If anything is refused, no file changes."""
    with files.locked(request.folder):
        plan = _Plan(request, force)
        warnings = list(plan.warnings())
        written = files.update(plan.files, plan.obsolete, force=force)
    return Outcome(
        files=[file.path for file in plan.files],
        warnings=warnings,
        problems=list(plan.problems_for_the_user()),
        written=written,
        removed=[f"{path}: {reason}" for path, reason in plan.obsolete.items()],
    )


def rehearse(request: Request, *, force: bool = False) -> None:
    """Write nothing, but raise whatever `generate` would refuse."""
    plan = _Plan(request, force)
    list(plan.warnings())
    states = {file: file.state() for file in plan.files}
    if not force:
        files.require_replaceable(states)


def check(request: Request) -> Outcome:
    """Write nothing, and report each file that `generate` would change."""
    plan = _Plan(request, force=False)
    obsolete = [_left_over_message(path, reason) for path, reason in plan.obsolete.items()]
    return Outcome(
        files=[file.path for file in plan.files],
        warnings=list(plan.warnings()),
        problems=[*files.outdated(plan.files), *obsolete, *plan.problems_for_the_user()],
    )


class _Plan:
    """What one run would do to the output folder. It reads files, but writes none."""

    def __init__(self, request: Request, force: bool) -> None:
        _refuse_shared_names(request.operators)
        self._request, self._force = request, force
        self._selected = select_operators(request.operators, request.only, request.source)
        self._tree = Tree(request.folder, request.layout, request.source, request.operators)
        # The files that this run generates for single operators.
        self._own = {
            request.path(artefact, op.type): (op, artefact)
            for op in self._selected
            for artefact in Artefact
            if artefact in request.emit - {Artefact.CMAKE}
            and (op.has_callbacks or artefact != Artefact.IMPL)
        }

    @cached_property
    def files(self) -> list[GeneratedFile]:
        request = self._request
        generated = [*self._callbacks.files, *self._prototypes()]
        path = request.folder / ops_transformer.SHARED_CMAKE
        if request.layout == OPS_TRANSFORMER and (self._callbacks.shared_sources or path.exists()):
            text = ops_transformer.shared_cmake(self._build(path, shared_only=True))
            generated.append(request.file(path, text))
        stamp = files.stamp_of(path := request.path(Artefact.CMAKE))
        # Once the CMake file exists, every run keeps its lists up to date.
        if Artefact.CMAKE in request.emit or (stamp and stamp.is_intact):
            generated.append(request.file(path, self._build(path).text()))
        _refuse_shared_paths(generated)
        return generated

    @cached_property
    def obsolete(self) -> dict[Path, str]:
        """The files that are safe to remove, each with the reason."""
        unused = [*self._callbacks.unused, *self._old_support_headers()]
        return self._removed | dict.fromkeys(unused, "no generated file needs it")

    def problems_for_the_user(self) -> Iterator[str]:
        """The problems that `generate` cannot fix, so that the user must."""
        for each in self._left_over:
            if each.path not in self._removed:
                yield _left_over_message(each.path, _why_left_over(each))
        if self._has_shared_lists:
            yield from self._skipped_shared_sources()

    def warnings(self) -> Iterator[str]:
        """Yield the warnings, and raise where the project would not work."""
        request = self._request
        sources = OtherSources.below(request.folder)
        others = sources.without([*self._own, *self.obsolete])
        yield from others.check_registrations(self._with(Artefact.IMPL))
        yield from others.check_op_defs(self._with(Artefact.IMPL))
        for op in self._with(Artefact.OP_DEF):
            yield from sources.check_new_op_def(op, request.path(Artefact.OP_DEF, op.type))
            if ports := untyped_ports(op):
                yield f"{op.location}: {op.type}'s OpDef needs dtypes for {', '.join(ports)}"
            for soc in op.socs:
                if current_release().build_name(soc) is None:
                    yield f"{op.type}'s OpDef leaves out {soc}, which this CANN release lacks"
        for op in self._with(Artefact.REG_OP):
            if any("NamedAttrs" in attr.type for attr in op.attrs):
                need = "GE's private graph/ge_attr_value.h first, for its NamedAttrs"
                yield f"{op.location}: {op.type}'s REG_OP needs {need}"
        if request.layout == OPS_TRANSFORMER:
            if not self._has_shared_lists:  # the folder may be no real tree, so this is no problem
                yield from self._skipped_shared_sources()
            for path, (_, artefact) in self._own.items():
                if artefact == Artefact.IMPL:
                    yield from ops_transformer.skipped_callbacks(path)
                elif artefact == Artefact.REG_OP:
                    yield from ops_transformer.skipped_prototype(path)
        yield from self._missing_from_edited_cmake()
        if request.emit == {Artefact.IMPL} and not self._own:
            yield "no operator has a callback, so there is no IMPL_OP source; see --emit"

    @property
    def _has_shared_lists(self) -> bool:
        return (self._request.folder / ops_transformer.SHARED_LISTS).exists()

    def _skipped_shared_sources(self) -> Iterator[str]:
        if self._request.layout == OPS_TRANSFORMER and self._callbacks.shared_sources:
            yield from ops_transformer.skipped_shared_sources(self._request.folder)

    def _missing_from_edited_cmake(self) -> Iterator[str]:
        """A run updates the CMake file without being asked, but not once the user has edited it."""
        stamp = files.stamp_of(path := self._request.path(Artefact.CMAKE))
        if stamp and not stamp.is_intact and Artefact.CMAKE not in self._request.emit:
            text = files.read(path)
            if missing := sorted({p.name for p in self._build(path).sources if p.name not in text}):
                yield f"{path} was edited by hand, and does not list {', '.join(missing)}"

    def _with(self, artefact: Artefact) -> list[ge.Operator]:
        """The operators for which this run generates that kind of file."""
        return [op for op, each in self._own.values() if each == artefact]

    @cached_property
    def _others(self) -> list[ExistingFile]:
        """The operators' files in the folder that this run does not generate."""
        return [each for path, each in self._tree.existing.items() if path not in self._own]

    @cached_property
    def _left_over(self) -> list[ExistingFile]:
        """The files that no source generates any more, except those that are another run's."""
        ours = {op.type: op for op in self._request.operators}
        return [
            each
            for each in self._others
            if not each.is_still_generated and not each.error
            if each.source is None or self._tree.is_within_source(each.source)
            if not attrs.evolve(each, op=ours.get(each.op_type)).is_still_generated
        ]

    @cached_property
    def _removed(self) -> dict[Path, str]:
        """The left-over files that are certainly safe to remove, each with the reason."""
        return {
            each.path: _why_left_over(each)
            for each in self._left_over
            if each.source and each.stamp.is_intact and each.stamp.version > 1
            if not self._request.only
        }

    def _staying(self, artefact: Artefact) -> list[ExistingFile]:
        return [e for e in self._others if e.artefact == artefact and e.path not in self._removed]

    @cached_property
    def _callbacks(self) -> CallbackFiles:
        own = {
            op: self._owner(path, op, artefact)
            for path, (op, artefact) in self._own.items()
            if artefact == Artefact.IMPL
        }
        return callback_files(self._request, own, self._staying(Artefact.IMPL), force=self._force)

    def _old_support_headers(self) -> Iterator[Path]:
        """Release 0.1.0 put a support header beside each operator's source."""
        written = {file.path for file in self._callbacks.files}
        for header in {path.with_name(templates.SUPPORT_HEADER) for path in written} - written:
            if (stamp := files.stamp_of(header)) and stamp.is_intact:
                yield header

    def _prototypes(self) -> Iterator[GeneratedFile]:
        """The REG_OP headers and the OpDef sources."""
        for path, (op, artefact) in self._own.items():
            if artefact != Artefact.IMPL:
                owner = self._owner(path, op, artefact)
                yield self._request.file(path, _prototype_text(op, artefact), owner)

    def _owner(self, path: Path, op: ge.Operator, artefact: Artefact) -> Owner:
        """The owner for the stamp of `path`. Raises if another source generates that file."""
        ours = Owner(op.type, op.source or self._request.source.resolve())
        existing = self._tree.existing.get(path)
        if not existing or not existing.source or self._tree.is_within_source(existing.source):
            return ours
        if existing.op and _are_copies(existing.op, op, artefact):
            return Owner(op.type, existing.source)
        if self._force or not (existing.is_still_generated or existing.error):
            return ours
        state = (
            f"does not load: {existing.error}" if existing.error else f"has {existing.op_type} too"
        )
        raise ge.InputError(
            f"{Location(str(path))} comes from {Location(str(existing.source))}, which {state}",
            op.location,
            hint="Nothing was written. Give this operator another type, or take over with --force.",
        )

    def _build(self, path: Path, *, shared_only: bool = False) -> Build:
        """What the CMake file at `path` lists. `shared_only` omits the operators' sources."""
        request, callbacks, before = self._request, self._callbacks, Build.read(path)

        def paths(artefact: Artefact) -> list[Path]:
            ours = [request.path(artefact, op.type) for op in self._with(artefact)]
            return ours + [each.path for each in self._staying(artefact)]

        sources = [*callbacks.shared_sources, *callbacks.extern_sources]
        include_dirs = list(callbacks.include_dirs)
        if not callbacks.is_complete:  # keep what an earlier run listed
            removed = {each.resolve() for each in self.obsolete}
            sources += (each for each in before.sources if each not in removed)
            include_dirs += before.include_dirs
        operators = [*self._selected, *(each.op for each in self._others if each.op)]
        wants_runs = Artefact.CMAKE in request.emit
        return Build(
            path=path,
            sources=sources + ([] if shared_only else paths(Artefact.IMPL)),
            include_dirs=include_dirs,
            proto_headers=paths(Artefact.REG_OP),
            inputs=[Path(op.prototype_file) for op in operators if op.prototype_file],
            runs=with_run(before.runs, request.run()) if wants_runs else before.runs,
        )


def _prototype_text(op: ge.Operator, artefact: Artefact) -> str:
    try:
        return _WRITERS[artefact](op)
    except ge.InputError as error:
        raise ge.InputError(f"{op.type}: {error.message}", op.location, hint=error.hint) from None


def _are_copies(theirs: ge.Operator, ours: ge.Operator, artefact: Artefact) -> bool:
    """Whether both are one operator, of which each file that imports it has its own copy.

    The same line can also create different operators, so their C++ must be the same too.
    """

    def cpp_of(op: ge.Operator) -> object:
        if artefact == Artefact.IMPL:
            return translate(op, cann=current_release().name).files
        return _prototype_text(op, artefact)

    if theirs.location != ours.location:
        return False
    wanted = cpp_of(ours)
    try:
        return cpp_of(theirs) == wanted
    except ge.InputError:
        return False


def _left_over_message(path: Path, reason: str) -> str:
    return f"{path} is left over: {reason}; delete the file"


def _why_left_over(file: ExistingFile) -> str:
    return f"{file.op_type} {'has no callbacks' if file.op else 'is gone'}"


def _refuse_shared_paths(generated: Sequence[GeneratedFile]) -> None:
    """An operator's file may get the name of a shared module's, of this run or an earlier one."""
    planned: dict[Path, Owner | None] = {}
    for file in generated:
        stamp = files.stamp_of(file.path)
        owners = [file.owner, planned.setdefault(file.path, file.owner), stamp and stamp.owner]
        op_type = next((each.op_type for each in owners if each and each.op_type), None)
        module = next((each.source for each in owners if each and not each.op_type), None)
        if op_type and module:
            raise shared_name_error(file.path.name, op_type, module)


def _refuse_shared_names(operators: Sequence[ge.Operator]) -> None:
    stems: dict[str, str] = {}
    for op in operators:
        if (other := stems.setdefault(snake_case(op.type), op.type)) != op.type:
            reason = f"{other} and {op.type} would share the file names {snake_case(other)}_*"
            raise ge.InputError(reason, op.location)
