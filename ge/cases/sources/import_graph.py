"""Finding the files of a folder that import gentask, directly or not, without running them."""

import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path

from gentask.ge.cases.sources.import_statements import Import, Imports, read_imports
from gentask.ge.cases.sources.module_paths import find_in, is_installed, root_and_name
from gentask.ge.errors import Location
from gentask.ge.wording import listing

_SMALL_PACKAGE_FILES = 100
_MOST_WARNINGS = 5


def leading_to_gentask(files: Sequence[Path]) -> list[Path]:
    """The `files` that may define an operator. Warns about the files where that is unclear."""
    graph = _Graph(files)
    leading = graph.importers_of(graph.direct)
    unsure = graph.with_unknown_folders()
    unclear: list[Location] = []
    for file in files:
        imports, is_missing = graph.imports[file], file in graph.unresolved
        may_define = is_missing and (imports.uses_defining_names or file in unsure)
        if imports.has_definition and (is_missing or imports.unknown_module_line):
            leading.add(file)  # if an import is really missing, loading will report it
        elif file not in leading and (may_define or imports.unknown_module_line):
            line = imports.unknown_module_line or imports.unknown_folder_line
            unclear.append(Location(str(file), line))
    # A large repository has dozens of such scripts, and a line for each would bury the findings.
    for places in unclear if len(unclear) <= _MOST_WARNINGS else [listing(unclear, _MOST_WARNINGS)]:
        reason = "not run, since only running it would tell what it imports"
        advice = "If it defines an operator, import gentask in it."
        warnings.warn(f"{places}: {reason}. {advice}", stacklevel=3)
    return [file for file in files if file in leading]


class _Graph:
    """The imports of some files, and of all that those import. Each file is read once."""

    def __init__(self, files: Sequence[Path]) -> None:
        self.imports: dict[Path, Imports] = {}
        self.direct: set[Path] = set()
        self.unresolved: set[Path] = set()
        self._importers: dict[Path, set[Path]] = defaultdict(set)
        self._pending = [(file, root_and_name(file)[0]) for file in files]
        self._added: dict[Path, None] = {}  # to sys.path, by any file
        self._missing: dict[Import, list[Path]] = defaultdict(list)
        self._may_wrap_gentask = cache(_may_wrap_gentask)
        holders: dict[str, set[Path]] = defaultdict(set)
        for path in {path for file in files for path in (file, *file.parents)}:
            holders[path.stem].add(path.parent)
        while self._pending:
            while self._pending:
                self._visit(*self._pending.pop())
            # Another module may have edited sys.path, perhaps to add any of the folders.
            unsure = self.with_unknown_folders()
            for statement, importers in self._missing.items():
                anywhere = holders[statement.module.partition(".")[0]]
                for importer in importers:
                    for folder in (*self._added, *(anywhere if importer in unsure else ())):
                        self._follow(importer, statement, [folder])

    def with_unknown_folders(self) -> set[Path]:
        """The files that add an unknown folder to sys.path, and all that import them."""
        return self.importers_of(
            f for f, found in self.imports.items() if found.unknown_folder_line
        )

    def importers_of(self, files: Iterable[Path]) -> set[Path]:
        """These files, and all that import them directly or not."""
        found = set(files)
        pending = list(found)
        while pending:
            new = self._importers[pending.pop()] - found
            found |= new
            pending += new
        return found

    def _visit(self, file: Path, root: Path) -> None:
        if file in self.imports:
            return
        try:
            imports = self.imports[file] = read_imports(file)
        except OSError:
            self.imports[file] = Imports()
            self.direct.add(file)  # it may be an operator, so loading must report it
            return
        if is_installed(str(file)):  # what a library does to sys.path is for its own use
            imports.unknown_folder_line = 0
        else:
            self._added |= dict.fromkeys(imports.folders)
        if any(s.module.partition(".")[0] == "gentask" and not s.level for s in imports.statements):
            self.direct.add(file)
            return
        for statement in imports.statements:
            if statement.level:
                package = file.parents[min(statement.level, len(file.parents)) - 1]
                parts = filter(None, (package.name, statement.module))
                absolute = Import(".".join(parts), statement.names)
                is_found = self._follow(file, absolute, [package.parent], root)
            else:
                is_found = self._follow_absolute(file, statement, [root, *imports.folders])
            if not is_found:
                self.unresolved.add(file)

    def _follow_absolute(self, file: Path, statement: Import, folders: list[Path]) -> bool:
        top = statement.module.partition(".")[0]
        # Which of these comes first on sys.path is not known, so each one counts.
        is_found = [self._follow(file, statement, [folder]) for folder in folders]
        if any(is_found) or top in sys.stdlib_module_names:
            return True
        spec = _find_elsewhere(top)
        if spec and self._follow(file, statement, [Path(p).parent for p in _places(spec)]):
            return True
        if not is_installed(str(file)):  # a library's missing import is never a file of the user's
            self._missing[statement].append(file)
        return False

    def _follow(
        self, importer: Path, statement: Import, folders: list[Path], root: Path | None = None
    ) -> bool:
        """Link `importer` to the files that it takes names from. False if there is no module."""
        chain: list[ModuleSpec] = []
        inside: Sequence[Path | str] = folders
        for part in statement.module.split("."):
            if not (spec := find_in(inside, part)):
                break
            chain.append(spec)
            inside = _subfolders(spec)
        else:
            if statement.names:
                chain = [find_in(inside, name) or chain[-1] for name in statement.names]
        if not chain:
            return False
        origins = [spec.origin for spec in chain if spec.origin]
        package = folders[0] / statement.module.partition(".")[0]
        is_library = is_installed(str(package)) and not root
        if is_library and not self._may_wrap_gentask(package):
            return True
        for target in (Path(origin).resolve() for origin in origins if origin.endswith(".py")):
            self._importers[target].add(importer)
            if target not in self.imports:
                self._pending.append((target, root or folders[0]))
        return bool(origins)  # any folder imports as a namespace package, so a file must be found


def _find_elsewhere(name: str) -> ModuleSpec | None:
    """On sys.path, or through a finder such as that of an editable install."""
    for finder in sys.meta_path:
        if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, None)):
            return spec
    return None


def _subfolders(spec: ModuleSpec) -> list[str]:
    return list(spec.submodule_search_locations or ())


def _places(spec: ModuleSpec) -> list[str]:
    return _subfolders(spec) or [spec.origin or ""]


def _may_wrap_gentask(package: Path) -> bool:
    """Whether an installed package may import gentask, so that its imports must be read.

    A large one, such as torch, would take many seconds to parse, so it is only searched for the
    word.
    """
    files = list(package.rglob("*.py"))
    if len(files) <= _SMALL_PACKAGE_FILES:
        return True
    for file in files:
        with suppress(OSError):
            if b"gentask" in file.read_bytes():
                return True
    return False
