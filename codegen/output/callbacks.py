"""The C++ of a tree's callbacks. Its shared files must serve the operators of every run."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from gentask import ge, templates
from gentask.codegen.emit import support_files, words
from gentask.codegen.output.files import GeneratedFile, State, read, stamp_of
from gentask.codegen.output.layouts import Artefact
from gentask.codegen.output.request import Request
from gentask.codegen.output.stamps import Owner, Stamp, essence
from gentask.codegen.output.tree import Earlier
from gentask.codegen.translation import Module, Translator
from gentask.ge.cpp_reading import parse, text_of, top_level

_SHARED_INCLUDE = re.compile(r'^#\s*include\s*"(?:[^"]*/)?(gentask_\w+)\.h"', re.MULTILINE)
_SUPPORT = Path(templates.SUPPORT_HEADER).stem


@attrs.frozen(kw_only=True)
class CallbackFiles:
    files: Sequence[GeneratedFile] = ()
    shared_sources: Sequence[Path] = ()  # also those that stay as they are
    unused: Sequence[Path] = ()
    extern_sources: Sequence[Path] = ()
    include_dirs: Sequence[Path] = ()
    knows_all: bool = True  # else some operator's file has no Python that translates


def callback_files(
    request: Request, own: Mapping[ge.Operator, Owner], others: Sequence[Earlier], *, force: bool
) -> CallbackFiles:
    """`own` are the run's operators, and `others` the sources of other operators that stay."""
    translator = Translator()
    for op in own:
        translator.add(op)
    known = {}
    for each in others:
        if each.op and each.is_still_given:
            with suppress(ge.InputError):  # its own run will say so
                translator.add(each.op)
                known[each.op] = each
    shared = _SharedFolder(request, [e for e in others if e.op not in known], force)
    sources, modules = translator.write(request.layout.way_to_shared, shared.names())

    def source_of(op: ge.Operator, owner: Owner) -> GeneratedFile:
        return request.file(request.path(Artefact.IMPL, op.type), sources[op], owner)

    files = [source_of(op, owner) for op, owner in own.items()]
    files += shared.module_files(modules)
    support = shared.support(files, (each.path for each in others))
    if any(
        file.state() not in (State.CURRENT, State.MOVED) for file in [*files[len(own) :], *support]
    ):
        # The shared code follows the Python as it is now, so all that calls it must too.
        again = (source_of(op, Owner(op.type, e.source)) for op, e in known.items() if e.source)
        files += (file for file in again if file.state() == State.STALE)
        support = shared.support(files, (each.path for each in others))
    files += support if own or others else ()
    written = {file.path for file in files}
    externs = [translator.externs(op) for op in sources]
    staying = shared.needed_by([*(each.path for each in others if each.path not in written)])
    return CallbackFiles(
        files=files,
        shared_sources=[p for p in (*written, *staying) if shared.holds(p) and p.suffix == ".cpp"],
        unused=[
            p for p, s in shared.stamps.items() if s.is_intact and p not in {*written, *staying}
        ],
        extern_sources=[path for paths, _ in externs for path in paths],
        include_dirs=[path for _, paths in externs for path in paths],
        knows_all=len(known) == len(others),
    )


class _SharedFolder:
    """The shared files that are there. `unknown` are their users that cannot be translated."""

    def __init__(self, request: Request, unknown: Sequence[Earlier], force: bool) -> None:
        self._request, self._unknown, self._force = request, unknown, force
        self._folder = request.folder / request.layout.shared_folder
        found = sorted(path for path in self._folder.glob("gentask_*.[ch]*") if path.is_file())
        self.stamps: dict[Path, Stamp] = {
            path: stamp
            for path in found
            if (stamp := stamp_of(path)) and not (stamp.owner and stamp.owner.op_type)
            if path.suffix in (".h", ".cpp")
        }
        self._written: set[Path] = set()

    def holds(self, path: Path) -> bool:
        return path in self.stamps or path in self._written

    def names(self) -> dict[Path, str]:
        owners = ((stamp.owner, path.stem) for path, stamp in self.stamps.items() if stamp.owner)
        return {o.source: stem.removeprefix("gentask_") for o, stem in owners if o.source.exists()}

    def module_files(self, modules: Iterable[Module]) -> Iterator[GeneratedFile]:
        in_doubt = self.needed_by(each.path for each in self._unknown)
        for module in modules:
            owner = Owner(None, module.source) if module.source else None
            files = [self._file(name, text, owner) for name, text in module.files.items()]
            if not in_doubt.issuperset(file.path for file in files):
                yield from files
            elif self._has_all_of(*files):
                yield from (attrs.evolve(file, text=self.stamps[file.path].body) for file in files)
            else:
                self._refuse_to_drop(files[0], in_doubt)
                yield from files

    def support(
        self, files: Sequence[GeneratedFile], others: Iterable[Path]
    ) -> list[GeneratedFile]:
        texts = {file.path: file.text for file in files}
        staying = [path for path in others if path not in texts]
        for path in (*staying, *self.needed_by(staying)):
            if path.stem != _SUPPORT and (stamp := stamp_of(path)) and stamp.version > 1:
                texts.setdefault(path, read(path))
        return [self._file(name, text) for name, text in support_files(texts.values()).items()]

    def needed_by(self, paths: Iterable[Path]) -> set[Path]:
        """The shared files on disk that those at `paths` include, directly or not."""
        needed, pending = set[Path](), list(paths)
        while pending:
            stems = _SHARED_INCLUDE.findall(read(pending.pop()))
            found = {path for path in self.stamps if path.stem in stems} - needed
            needed |= found
            pending += found
        return needed

    def _file(self, name: str, text: str, owner: Owner | None = None) -> GeneratedFile:
        self._written.add(self._folder / name)
        return self._request.file(self._folder / name, text, owner)

    def _has_all_of(self, header: GeneratedFile, source: GeneratedFile) -> bool:
        """Whether the unit on disk is this one with further functions."""
        stamps = self.stamps[header.path], self.stamps[source.path]
        declared, defined = (_declarations(stamp.body) for stamp in stamps)
        return (
            all(stamp.is_intact for stamp in stamps)
            and _declarations(header.text) <= declared
            and _declarations(source.text) <= declared | defined
        )

    def _refuse_to_drop(self, header: GeneratedFile, in_doubt: Iterable[Path]) -> None:
        lost = words(self.stamps[header.path].body) - words(header.text)
        users = [each.path for each in self._unknown]
        users += (path for path in in_doubt if path.stem not in (header.path.stem, _SUPPORT))
        for path in () if self._force else users:
            qualifier = header.path.stem.removeprefix("gentask_")
            if needed := lost.intersection(re.findall(rf"\b{qualifier}::\s*(\w+)", read(path))):
                files = ", ".join(str(each.path) for each in self._unknown)
                raise ge.InputError(
                    f"{header.path} would lose {min(needed)}, which {path} needs",
                    hint=f"Nothing was written. The Python of {files} is gone or does not "
                    "translate. Mend it, or delete that file.",
                )


def _declarations(code: str) -> set[str]:
    """Each in its essence, and without `static`, which depends on who calls it."""
    nodes = top_level(parse(re.sub(r"(?m)^\s*#.*|\bstatic\b", "", code)))
    return {essence(Path("any.cpp"), text_of(node)) for node in nodes if node.type != "comment"}
