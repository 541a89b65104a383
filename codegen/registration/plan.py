"""Which files a run of `generate` makes, and which of an earlier run's are left over."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import attrs

from gentask import codegen, ge
from gentask.codegen.output import GeneratedFile, Owner, owner_of
from gentask.codegen.registration.cmake import Build
from gentask.codegen.registration.layouts import Artefact, Layout
from gentask.codegen.registration.op_def import op_def_source, untyped_ports
from gentask.codegen.registration.reg_op import reg_op_header
from gentask.codegen.text import snake_case
from gentask.ge.cases import select_operators

_WRITERS = {Artefact.REG_OP: reg_op_header, Artefact.OP_DEF: op_def_source}


@attrs.frozen(kw_only=True)
class Plan:
    """A run of `generate`. `operators` are all that `source` defines; `only` selects."""

    source: Path
    operators: Sequence[ge.Operator]
    folder: Path
    layout: Layout
    emit: frozenset[Artefact]
    cann: str
    only: Sequence[str] = ()

    def __attrs_post_init__(self) -> None:
        if self.cann not in codegen.RELEASES:
            releases = ", ".join(codegen.RELEASES)
            raise ge.InputError(f"unknown --cann {self.cann!r}; expected one of: {releases}")
        stems: dict[str, str] = {}
        for op in self.operators:
            if (other := stems.setdefault(snake_case(op.type), op.type)) != op.type:
                reason = f"{other} and {op.type} would share the file names {snake_case(other)}_*"
                raise ge.InputError(reason, op.location)

    def files(self) -> list[GeneratedFile]:
        files = {file.path: file for op in self._selected for file in self._files_of(op)}
        if Artefact.CMAKE in self.emit:
            build = self._build()
            files[build.path] = GeneratedFile(build.path, build.text())
        return list(files.values())

    def warnings(self) -> Iterator[str]:
        for op in self._selected:
            if Artefact.OP_DEF in self.emit and (ports := untyped_ports(op)):
                yield f"{op.location}: {op.type}'s OpDef needs dtypes for {', '.join(ports)}"
            if Artefact.REG_OP in self.emit and any("NamedAttrs" in a.type for a in op.attrs):
                need = "GE's private graph/ge_attr_value.h first, for its NamedAttrs"
                yield f"{op.location}: {op.type}'s REG_OP needs {need}"
        if self.emit == {Artefact.IMPL} and not self._translations:
            yield "no operator has a callback, so there is no IMPL_OP source; see --emit"

    def leftovers(self) -> Iterator[str]:
        """Generated files that this source no longer gives, but a build's glob would find."""
        operators = {op.type: op for op in self.operators}
        for artefact in (Artefact.IMPL, *_WRITERS):
            for path in sorted(self.folder.glob(self.layout.paths[artefact].format(op="*"))):
                if (owner := owner_of(path)) is None:
                    continue
                op = operators.get(owner.op_type)
                if op is None and not self._is_from_sibling(owner):
                    yield f"{path} is left over: {owner.op_type} is gone; delete the file"
                elif op and artefact == Artefact.IMPL and not op.has_callbacks:
                    yield f"{path} is left over: {op.type} has no callbacks; delete the file"

    @cached_property
    def _selected(self) -> list[ge.Operator]:
        return select_operators(self.operators, self.only, self.source)

    @cached_property
    def _translations(self) -> "dict[ge.Operator, codegen.Translation]":
        operators = [op for op in self._selected if op.has_callbacks]
        return dict(zip(operators, codegen.translate_all(operators, cann=self.cann), strict=True))

    def _is_from_sibling(self, owner: Owner) -> bool:
        """Python files may share an output folder, each with a run of its own."""
        is_same = owner == Owner(owner.op_type, self.source.name)
        sibling = self.source.parent / owner.source_name
        return self.source.is_file() and not is_same and sibling.is_file()

    def _path(self, artefact: Artefact, op: ge.Operator) -> Path:
        return self.folder / self.layout.paths[artefact].format(op=snake_case(op.type))

    def _files_of(self, op: ge.Operator) -> Iterator[GeneratedFile]:
        owner = Owner(op.type, Path(op.location.file if op.location else self.source).name)
        if Artefact.IMPL in self.emit and (translation := self._translations.get(op)):
            folder = self._path(Artefact.IMPL, op).parent
            for name, text in translation.files.items():
                is_shared = name != translation.source_name
                yield GeneratedFile(folder / name, text, None if is_shared else owner)
        for artefact, write in _WRITERS.items():
            if artefact in self.emit:
                try:
                    yield GeneratedFile(self._path(artefact, op), write(op), owner)
                except ge.InputError as error:
                    reason = f"{op.type}: {error.message}"
                    raise ge.InputError(reason, op.location, hint=error.hint) from None

    def _build(self) -> Build:
        translations = self._translations.values()
        emit = ",".join(each.value for each in Artefact if each in {*self.emit, Artefact.IMPL})
        options = ["--emit", emit, "--layout", self.layout.name, "--cann", self.cann]
        with_proto = self._selected if Artefact.REG_OP in self.emit else []
        return Build(
            path=self.folder / self.layout.paths[Artefact.CMAKE],
            sources=[self._path(Artefact.IMPL, op) for op in self._translations]
            + [path for each in translations for path in each.extern_sources],
            include_dirs=[path for each in translations for path in each.include_dirs],
            proto_headers=[self._path(Artefact.REG_OP, op) for op in with_proto],
            python=self.source,
            inputs=[Path(op.prototype_file) for op in self._selected if op.prototype_file],
            folder=self.folder,
            options=options + [word for name in sorted(set(self.only)) for word in ("--op", name)],
        )
