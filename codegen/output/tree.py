"""The generated files that a folder holds already, and what has become of their sources."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import attrs

from gentask import ge
from gentask.codegen.output.files import stamp_of
from gentask.codegen.output.layouts import Artefact, Layout
from gentask.codegen.output.stamps import Stamp
from gentask.ge.cases import NoOperators


@attrs.frozen(kw_only=True)
class ExistingFile:
    """An operator's file from an earlier run."""

    path: Path
    artefact: Artefact
    stamp: Stamp
    op_type: str
    source: Path | None  # the Python file; None if it is gone
    op: ge.Operator | None  # as that source defines it now
    error: ge.InputError | None  # why that source does not load

    @property
    def is_still_generated(self) -> bool:
        """Whether a run on its source would generate this file again."""
        return self.op is not None and (self.op.has_callbacks or self.artefact != Artefact.IMPL)


@attrs.define(slots=False)
class Tree:
    """The output folder, seen from a run that has loaded `operators` from `source`."""

    folder: Path
    layout: Layout
    source: Path
    operators: Sequence[ge.Operator]
    _loaded: dict[Path, Sequence[ge.Operator] | ge.InputError] = attrs.Factory(dict)

    @cached_property
    def existing(self) -> dict[Path, ExistingFile]:
        return {each.path: each for each in self._find()}

    def is_within_source(self, path: Path | None) -> bool:
        return path is not None and path.is_relative_to(self.source.resolve())

    def _find(self) -> Iterator[ExistingFile]:
        for artefact in (Artefact.IMPL, Artefact.REG_OP, Artefact.OP_DEF):
            for path in sorted(self.folder.glob(str(self.layout.path(artefact, "*")))):
                stamp = None if path.is_dir() else stamp_of(path)
                if stamp and stamp.owner and (op_type := stamp.owner.op_type):
                    source = self._source_on_disk(stamp.owner.source, path)
                    loaded = self._operators_in(source, op_type)
                    error, found = (loaded, ()) if isinstance(loaded, Exception) else (None, loaded)
                    yield ExistingFile(
                        path=path,
                        artefact=artefact,
                        stamp=stamp,
                        op_type=op_type,
                        source=source,
                        op=next((op for op in found if op.type == op_type), None),
                        error=error,
                    )

    def _source_on_disk(self, source: Path, generated: Path) -> Path | None:
        """The Python file that the stamp of `generated` names; None if it is gone."""
        if source.is_absolute():
            return source.resolve() if source.exists() else None
        # A stamp of version 1 has only the file's name, so look in the likely folders.
        places = [generated.parent / source, self.source.parent / source]
        if self.source.is_dir():
            places[1:] = [op.source for op in self.operators if op.source]
        return next((p.resolve() for p in places if p.name == source.name and p.is_file()), None)

    def _operators_in(
        self, source: Path | None, op_type: str
    ) -> Sequence[ge.Operator] | ge.InputError:
        """The operators of `source`, or the error that loading it gives."""
        is_ours = any(op.type == op_type for op in self.operators)
        if source is None:
            return ()
        if source == self.source.resolve() or (is_ours and self.is_within_source(source)):
            return self.operators
        if source not in self._loaded:
            try:
                self._loaded[source] = ge.load_operators(source)
            except NoOperators:
                self._loaded[source] = ()
            except ge.InputError as error:
                self._loaded[source] = error
        return self._loaded[source]
