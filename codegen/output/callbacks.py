"""The C++ files of the callbacks in an output folder.

Several runs may write into one folder, and all their operators use the same shared files. So a run
also translates the operators of the other runs, to learn what those files must hold.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from gentask import ge, templates
from gentask.codegen.emit import SHARED_PREFIX, support_files, words
from gentask.codegen.output.files import GeneratedFile, State, read, stamp_of
from gentask.codegen.output.layouts import Artefact
from gentask.codegen.output.request import Request
from gentask.codegen.output.stamps import Owner, Stamp, normalized
from gentask.codegen.output.tree import ExistingFile
from gentask.codegen.translation import Module, Translator
from gentask.ge.cpp_reading import parse, text_of, top_level

_SHARED_INCLUDE = re.compile(rf'^#\s*include\s*"(?:[^"]*/)?({SHARED_PREFIX}\w+)\.h"', re.MULTILINE)
_SUPPORT_FILES = (templates.SUPPORT_HEADER, templates.SUPPORT_SOURCE)


@attrs.frozen(kw_only=True)
class CallbackFiles:
    """What a run writes for the callbacks, and what a build of the whole folder then needs."""

    files: Sequence[GeneratedFile]
    unused: Sequence[Path]  # the shared files that no other file needs any more
    shared_sources: Sequence[Path]  # including those that this run does not write
    extern_sources: Sequence[Path]
    include_dirs: Sequence[Path]
    is_complete: bool  # False if a file in the folder may need more than these lists hold


def callback_files(
    request: Request,
    own: Mapping[ge.Operator, Owner],
    others: Sequence[ExistingFile],
    *,
    force: bool,
) -> CallbackFiles:
    """`own` are the run's operators. `others` are the generated sources of all other operators."""
    translator = Translator()
    for op in own:
        translator.add(op)
    translated: dict[ge.Operator, Owner] = {}
    for each in others:
        if each.op and each.source and each.is_still_generated:
            with suppress(ge.InputError):  # the run for that operator reports the error
                translator.add(each.op)
                translated[each.op] = Owner(each.op_type, each.source)
    untranslated = [each.path for each in others if each.op not in translated]
    shared = _SharedFolder(request, untranslated, force)
    other_paths = [each.path for each in others]

    def new_files() -> tuple[list[GeneratedFile], list[GeneratedFile]]:
        """The operators' sources, and the shared files."""
        texts, modules = translator.write(request.layout.way_to_shared, shared.module_names())

        def source_of(op: ge.Operator, owner: Owner) -> GeneratedFile:
            return request.file(request.path(Artefact.IMPL, op.type), texts[op], owner)

        sources = [source_of(op, owner) for op, owner in own.items()]
        module_files = list(shared.module_files(modules))
        support = shared.support([*sources, *module_files], other_paths)
        if not all(file.state().is_up_to_date for file in [*module_files, *support]):
            # The shared code will follow today's Python, so all code that calls it must do so too.
            renewed = (source_of(op, owner) for op, owner in translated.items())
            sources += (file for file in renewed if file.state() == State.STALE)
            support = shared.support([*sources, *module_files], other_paths)
        return sources, module_files + support

    is_asked_for = Artefact.IMPL in request.emit
    sources, shared_files = new_files() if is_asked_for and (own or others) else ([], [])
    unchanged = set(other_paths) - {file.path for file in sources}
    needed = {file.path for file in shared_files} | shared.included_by(unchanged)
    unused = [path for path, stamp in shared.stamps.items() if stamp.is_intact]
    externs = [translator.externs(op) for op in (*own, *translated)]
    return CallbackFiles(
        files=[*sources, *shared_files],
        unused=[path for path in unused if is_asked_for and path not in needed],
        shared_sources=[path for path in needed if path.suffix == ".cpp"],
        extern_sources=[path for paths, _ in externs for path in paths],
        include_dirs=[path for _, paths in externs for path in paths],
        is_complete=is_asked_for and not untranslated,
    )


class _SharedFolder:
    """The shared files that are on disk.

    `untranslated` are the operators' sources whose Python is gone or does not translate. They stay
    as they are, so the shared files must keep whatever they use.
    """

    def __init__(self, request: Request, untranslated: Sequence[Path], force: bool) -> None:
        self._request, self._untranslated, self._force = request, untranslated, force
        self._folder = request.folder / request.layout.shared_folder
        self.stamps: dict[Path, Stamp] = {
            path: stamp
            for path in sorted(self._folder.glob(f"{SHARED_PREFIX}*"))
            if path.suffix in (".h", ".cpp") and path.is_file()
            if (stamp := stamp_of(path)) and not (stamp.owner and stamp.owner.op_type)
        }

    def module_names(self) -> dict[Path, str]:
        """The name that each Python module got in an earlier run, which it must keep."""
        return {
            stamp.owner.source: path.stem.removeprefix(SHARED_PREFIX)
            for path, stamp in self.stamps.items()
            if stamp.owner and stamp.owner.source.exists()
        }

    def module_files(self, modules: Iterable[Module]) -> Iterator[GeneratedFile]:
        """The header and the source of each module."""
        still_included = self.included_by(self._untranslated)
        for module in modules:
            owner = Owner(None, module.source) if module.source else None
            header, source = (self._file(name, text, owner) for name, text in module.files.items())
            if not still_included.issuperset((header.path, source.path)):
                yield from (header, source)
            elif self._holds_all_of(header, source):
                for file in (header, source):
                    yield attrs.evolve(file, text=self.stamps[file.path].body)
            else:
                if not self._force:
                    self._refuse_to_drop_a_name(module, header, still_included)
                yield from (header, source)

    def support(
        self, files: Sequence[GeneratedFile], others: Iterable[Path]
    ) -> list[GeneratedFile]:
        """The support code for these new files, and for the files on disk at `others`."""
        texts = {file.path: file.text for file in files}
        unchanged = [path for path in others if path not in texts]
        for path in (*unchanged, *self.included_by(unchanged)):
            if path.name not in _SUPPORT_FILES and (stamp := stamp_of(path)) and stamp.version > 1:
                texts.setdefault(path, read(path))
        return [self._file(name, text) for name, text in support_files(texts.values()).items()]

    def included_by(self, paths: Iterable[Path]) -> set[Path]:
        """The shared headers that these files include, directly or not, with their sources."""
        included, pending = set[Path](), list(paths)
        while pending:
            stems = _SHARED_INCLUDE.findall(read(pending.pop()))
            found = {path for path in self.stamps if path.stem in stems} - included
            included |= found
            pending += found
        return included

    def _file(self, name: str, text: str, owner: Owner | None = None) -> GeneratedFile:
        return self._request.file(self._folder / name, text, owner)

    def _holds_all_of(self, header: GeneratedFile, source: GeneratedFile) -> bool:
        """Whether the two files on disk have all the code of these two, and perhaps more."""
        stamps = self.stamps[header.path], self.stamps[source.path]
        declared, defined = (_declarations(stamp.body) for stamp in stamps)
        return (
            all(stamp.is_intact for stamp in stamps)
            and _declarations(header.text) <= declared
            and _declarations(source.text) <= declared | defined
        )

    def _refuse_to_drop_a_name(
        self, module: Module, header: GeneratedFile, still_included: Iterable[Path]
    ) -> None:
        """Raise if the new `header` lacks something that an untranslated file uses."""
        dropped = words(self.stamps[header.path].body) - words(header.text)
        replaced = (*module.files, *_SUPPORT_FILES)
        for path in (*self._untranslated, *(p for p in still_included if p.name not in replaced)):
            used = re.findall(rf"\b{module.name}::\s*(\w+)", read(path))
            if missed := dropped.intersection(used):
                files = ", ".join(map(str, self._untranslated))
                raise ge.InputError(
                    f"{header.path} would lose {min(missed)}, which {path} needs",
                    hint=f"Nothing was written. The Python source of {files} is gone or does not "
                    "translate. Fix that source, or delete the generated file.",
                )


def _declarations(code: str) -> set[str]:
    """The normalized text of each one. `static` is left out, since it depends on the callers."""
    nodes = top_level(parse(re.sub(r"(?m)^\s*#.*|\bstatic\b", "", code)))
    return {normalized(text_of(node)) for node in nodes if node.type != "comment"}
