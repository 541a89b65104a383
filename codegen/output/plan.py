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
from gentask.codegen.output.tree import ExistingFile, Tree, is_same_operator
from gentask.codegen.registration import op_def_source, reg_op_header, untyped_ports
from gentask.codegen.text import snake_case
from gentask.ge.cases import select_operators
from gentask.ge.errors import Location
from gentask.ge.releases import current_release

_WRITERS = {Artefact.REG_OP: reg_op_header, Artefact.OP_DEF: op_def_source}


@attrs.frozen(kw_only=True)
class Outcome:
    files: Sequence[Path]
    warnings: Sequence[str]
    problems: Sequence[str]  # what fails `--check`
    written: Sequence[Path] = ()
    removed: Sequence[str] = ()  # each with its reason


def generate(request: Request, *, force: bool = False) -> Outcome:
    with files.locked(request.folder):
        plan = _Plan(request, force)
        warnings = list(plan.warnings())
        written = files.update(plan.files, plan.obsolete, force=force)
    return Outcome(
        files=[file.path for file in plan.files],
        warnings=warnings,
        problems=list(plan.chores()),
        written=written,
        removed=[f"{path}: {reason}" for path, reason in plan.obsolete.items()],
    )


def check(request: Request) -> Outcome:
    """Write nothing, and say what is not as `generate` would leave it."""
    plan = _Plan(request, force=False)
    obsolete = [_left_over(path, reason) for path, reason in plan.obsolete.items()]
    return Outcome(
        files=[file.path for file in plan.files],
        warnings=list(plan.warnings()),
        problems=[*files.outdated(plan.files), *obsolete, *plan.chores()],
    )


class _Plan:
    def __init__(self, request: Request, force: bool) -> None:
        _refuse_shared_names(request.operators)
        self._request, self._force = request, force
        self._selected = select_operators(request.operators, request.only, request.source)
        self._tree = Tree(request.folder, request.layout, request.source, request.operators)
        # The operators' files that this run gives.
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
        generated = [*self._callbacks.files, *self._declarations()]
        path = request.folder / ops_transformer.SHARED_CMAKE
        if request.layout == OPS_TRANSFORMER and (self._callbacks.shared_sources or path.exists()):
            text = ops_transformer.shared_cmake(self._build(path, is_whole=False))
            generated.append(request.file(path, text))
        stamp = files.stamp_of(path := request.path(Artefact.CMAKE))
        # Once it is there, it must list what any run adds.
        if Artefact.CMAKE in request.emit or (stamp and stamp.is_intact):
            generated.append(request.file(path, self._build(path).text()))
        return generated

    @cached_property
    def obsolete(self) -> dict[Path, str]:
        """The files that are safe to remove, each with the reason."""
        unused = [*self._callbacks.unused, *self._old_support_headers()]
        return self._removed | dict.fromkeys(unused, "no generated file needs it")

    def chores(self) -> Iterator[str]:
        """What only the user can put right."""
        for each in self._left_over:
            if each.path not in self._removed:
                yield _left_over(each.path, _why_left_over(each))
        if self._request.layout == OPS_TRANSFORMER and self._callbacks.shared_sources:
            yield from ops_transformer.missing_line(self._request.folder, if_listed=True)

    def warnings(self) -> Iterator[str]:
        """It raises where the project would not work."""
        request = self._request
        sources = OtherSources.below(request.folder)
        others = sources.without([*self._own, *self.obsolete])
        yield from others.check_registrations(self._with(Artefact.IMPL))
        yield from others.check_op_defs(self._with(Artefact.IMPL))
        for op in self._with(Artefact.OP_DEF):
            yield from sources.losses(op, request.path(Artefact.OP_DEF, op.type))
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
            if self._callbacks.shared_sources:
                yield from ops_transformer.missing_line(request.folder, if_listed=False)
            for path, (_, artefact) in self._own.items():
                if artefact == Artefact.IMPL:
                    yield from ops_transformer.skipped_callbacks(path)
                elif artefact == Artefact.REG_OP:
                    yield from ops_transformer.skipped_prototype(path)
        if request.emit == {Artefact.IMPL} and not self._own:
            yield "no operator has a callback, so there is no IMPL_OP source; see --emit"

    def _with(self, artefact: Artefact) -> list[ge.Operator]:
        return [op for op, each in self._own.values() if each == artefact]

    @cached_property
    def _others(self) -> list[ExistingFile]:
        return [each for path, each in self._tree.earlier.items() if path not in self._own]

    @cached_property
    def _left_over(self) -> list[ExistingFile]:
        """Files that no source gives any more. Those of other sources are for their own runs."""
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
        """Release 0.1.0 put one beside each source."""
        written = {file.path for file in self._callbacks.files}
        for header in {path.with_name(templates.SUPPORT_HEADER) for path in written} - written:
            if (stamp := files.stamp_of(header)) and stamp.is_intact:
                yield header

    def _declarations(self) -> Iterator[GeneratedFile]:
        for path, (op, artefact) in self._own.items():
            if artefact == Artefact.IMPL:
                continue
            owner = self._owner(path, op, artefact)
            try:
                yield self._request.file(path, _WRITERS[artefact](op), owner)
            except ge.InputError as error:
                reason = f"{op.type}: {error.message}"
                raise ge.InputError(reason, op.location, hint=error.hint) from None

    def _owner(self, path: Path, op: ge.Operator, artefact: Artefact) -> Owner:
        """Refuse to take a file that another source gives."""
        ours = Owner(op.type, op.source or self._request.source.resolve())
        earlier = self._tree.earlier.get(path)
        if not earlier or not earlier.source or self._tree.is_within_source(earlier.source):
            return ours
        if earlier.op and is_same_operator(earlier.op, op, artefact):
            return Owner(op.type, earlier.source)
        if self._force or not (earlier.is_still_generated or earlier.error):
            return ours
        state = f"does not load: {earlier.error}" if earlier.error else f"has {earlier.op_type} too"
        raise ge.InputError(
            f"{Location(str(path))} comes from {Location(str(earlier.source))}, which {state}",
            op.location,
            hint="Nothing was written. Give this operator another type, or take over with --force.",
        )

    def _build(self, path: Path, *, is_whole: bool = True) -> Build:
        """Unless it `is_whole`, it lists only the sources that are no operator's own."""
        request, callbacks, before = self._request, self._callbacks, Build.read(path)

        def paths(artefact: Artefact) -> list[Path]:
            ours = [request.path(artefact, op.type) for op in self._with(artefact)]
            return ours + [each.path for each in self._staying(artefact)]

        sources = [*callbacks.shared_sources, *callbacks.extern_sources]
        include_dirs = list(callbacks.include_dirs)
        if not callbacks.is_complete:
            removed = {each.resolve() for each in self.obsolete}
            sources += (each for each in before.sources if each not in removed)
            include_dirs += before.include_dirs
        operators = [*self._selected, *(each.op for each in self._others if each.op)]
        wants_runs = Artefact.CMAKE in request.emit
        return Build(
            path=path,
            sources=sources + (paths(Artefact.IMPL) if is_whole else []),
            include_dirs=include_dirs,
            proto_headers=paths(Artefact.REG_OP),
            inputs=[Path(op.prototype_file) for op in operators if op.prototype_file],
            runs=with_run(before.runs, request.run()) if wants_runs else before.runs,
        )


def _left_over(path: Path, reason: str) -> str:
    return f"{path} is left over: {reason}; delete the file"


def _why_left_over(file: ExistingFile) -> str:
    return f"{file.op_type} {'has no callbacks' if file.op else 'is gone'}"


def _refuse_shared_names(operators: Sequence[ge.Operator]) -> None:
    stems: dict[str, str] = {}
    for op in operators:
        if (other := stems.setdefault(snake_case(op.type), op.type)) != op.type:
            reason = f"{other} and {op.type} would share the file names {snake_case(other)}_*"
            raise ge.InputError(reason, op.location)
