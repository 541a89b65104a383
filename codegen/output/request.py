"""What a run of `generate` is asked to do."""

from collections.abc import Sequence
from pathlib import Path

import attrs

from gentask import ge
from gentask.codegen.output.cmake import Argument, Run
from gentask.codegen.output.files import GeneratedFile
from gentask.codegen.output.layouts import Artefact, Layout
from gentask.codegen.output.licence import Licence
from gentask.codegen.output.stamps import Owner
from gentask.ge.releases import current_release


@attrs.frozen(kw_only=True)
class Request:
    """The arguments of `generate`. `operators` are all that `source` defines; `only` selects."""

    source: Path
    operators: Sequence[ge.Operator]
    folder: Path
    layout: Layout
    emit: frozenset[Artefact]
    only: Sequence[str] = ()
    licence: Licence | None = None

    def path(self, artefact: Artefact, op_type: str = "") -> Path:
        return self.folder / self.layout.path(artefact, op_type)

    def file(self, path: Path, text: str, owner: Owner | None = None) -> GeneratedFile:
        """A generated file with this text, after the licence if there is one."""
        header = self.licence.comment_for(path) if self.licence else ""
        return GeneratedFile(path, header + text, owner)

    def run(self) -> Run:
        """This request as CMake would repeat it, which always includes the callbacks."""
        emit = ",".join(each.value for each in Artefact if each in {*self.emit, Artefact.IMPL})
        options: list[Argument] = ["-o", self.folder.resolve(), "--emit", emit]
        options += ["--layout", self.layout.name, "--cann", current_release().name]
        options += ["--header", self.licence.path.resolve()] if self.licence else []
        return Run(self.source.resolve(), tuple(options), frozenset(self.only))
