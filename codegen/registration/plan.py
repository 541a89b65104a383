"""Which files `generate` makes, and where they go."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from gentask import codegen, ge
from gentask.codegen.output import GeneratedFile, Owner, owner_of


@attrs.frozen(kw_only=True)
class Plan:
    """A run of `generate`. `operators` are all that `source` defines; `only` selects."""

    source: Path
    operators: Sequence[ge.Operator]
    folder: Path
    only: Sequence[str] = ()
    cann: str

    def files(self) -> list[GeneratedFile]:
        files: dict[Path, GeneratedFile] = {}
        for op in self.operators:
            if _has_callbacks(op) and (not self.only or op.type in self.only):
                files.update((file.path, file) for file in self._callback_files(op))
        return list(files.values())

    def leftovers(self) -> Iterator[tuple[Path, str]]:
        """Files of operators that are gone, which a build that globs would still compile."""
        current = {op.type for op in self.operators if _has_callbacks(op)}
        for path in sorted(self.folder.glob("*_gen_task.cpp")):
            if (owner := owner_of(path)) and owner.op_type not in current:
                yield path, f"is left over from {owner.op_type}"

    def _callback_files(self, op: ge.Operator) -> Iterator[GeneratedFile]:
        translation = codegen.translate(op, cann=self.cann)
        owner = Owner(op.type, Path(op.location.file if op.location else self.source).name)
        for name, text in translation.files.items():
            is_own = name == translation.source_name
            yield GeneratedFile(self.folder / name, text, owner if is_own else None)


def _has_callbacks(op: ge.Operator) -> bool:
    return bool(op.calc_op_param_callback or op.generate_task_callback)
