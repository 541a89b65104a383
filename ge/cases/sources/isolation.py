"""Running the user's Python with its own copy of the user's modules."""

import builtins
import importlib
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, lru_cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from itertools import chain
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, get_type_hints
from weakref import WeakKeyDictionary

from gentask.ge.cases.sources.module_paths import find_in, is_installed, is_standard, root_and_name

Watcher = Callable[[ModuleType], AbstractContextManager[None]]
# The file of each class of the user's, since its module is not in `sys.modules`.
_CLASS_FILES: "WeakKeyDictionary[type, str]" = WeakKeyDictionary()


def file_of_class(cls: type) -> str | None:
    """The Python file that defines a class, if that is known."""
    return _CLASS_FILES.get(cls) or getattr(sys.modules.get(cls.__module__), "__file__", None)


class Importer:
    """A private `sys.path`, and a private copy of each of the user's modules.

    They are put into `sys` only while a file of the user's, or an import statement in one, is
    running. Python's own library, gentask and compiled packages are shared. `watch` is entered
    while each module runs.
    """

    def __init__(self, root: Path, watch: Watcher) -> None:
        self._root, self._watch = root, watch
        self._shared_path = list(sys.path)
        self._path = [str(root), *sys.path]
        self._modules: dict[str, ModuleType] = {}
        self._packages: set[str] = set()  # the top-level names of the private modules
        # For the user's modules that are named like a shared one.
        self._aliases: dict[str, ModuleSpec] = {}
        self._classes: list[type] = []
        self._is_active = False
        hooks = {"__import__": self._import, "__build_class__": self._build_class}
        self._builtins = vars(builtins) | hooks

    def run(self, file: Path) -> ModuleType:
        """Import `file`, which is under the root, after the packages that hold it."""
        name = root_and_name(file)[1]
        top, dot, rest = name.partition(".")
        if _file_of(top) == str(self._root / top / "__init__.py"):
            self._packages.add(top)  # private even if it is installed and imported already
        with self._active():
            if file.parent != self._root:
                name = self._own_name(top) + dot + rest
                if package := name if file.stem == "__init__" else name.rpartition(".")[0]:
                    self._packages.add(name.partition(".")[0])
                    importlib.import_module(package)
            while name in sys.modules or is_standard(name, ""):
                if _file_of(name) == str(file):
                    return sys.modules[name]
                name = name.replace(".", "_") + "_"
            self._packages.add(name.partition(".")[0])
            loader = _Loader(name, str(file), self._execute)
            spec = spec_from_file_location(name, file, loader=loader)
            assert spec is not None
            module = sys.modules[name] = module_from_spec(spec)
            loader.exec_module(module)
            return module

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python calls this, as the first finder of `sys.meta_path`."""
        if name in sys.stdlib_module_names:  # a library must not get the user's `token.py`
            return find_in(self._shared_path, name) if self._find_own(name) else None
        if original := self._aliases.get(name):
            spec = spec_from_file_location(name, original.origin)
        else:
            finders = (f for f in sys.meta_path if not isinstance(f, Importer))
            specs = (f.find_spec(name, path, target) for f in finders if hasattr(f, "find_spec"))
            spec = next(filter(None, specs), None)
        if spec and path is None and (original or self._is_private(spec)):
            self._packages.add(name)
        is_private = name.partition(".")[0] in self._packages
        if spec and is_private and spec.origin and spec.origin.endswith(".py"):
            spec.loader = _Loader(name, spec.origin, self._execute)
        return spec

    @contextmanager
    def _active(self) -> Iterator[None]:
        if self._is_active:
            yield
            return
        hidden = _remove_modules(_user_packages())
        hidden |= _remove_modules(self._packages)
        sys.modules.update(self._modules)
        path, sys.path = sys.path, self._path
        dont_write, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        sys.meta_path.insert(0, self)
        self._is_active = True
        try:
            yield
            while self._classes:
                _resolve_annotations(self._classes.pop())
        finally:
            self._is_active, sys.dont_write_bytecode = False, dont_write
            sys.meta_path.remove(self)
            self._path, sys.path = sys.path, path
            # These are also the modules that the user's code made by hand from a file.
            self._packages |= _user_packages()
            self._modules = _remove_modules(self._packages)
            sys.modules.update(hidden)

    def _execute(self, module: ModuleType, code: CodeType) -> None:
        vars(module)["__builtins__"] = self._builtins
        with self._watch(module):
            exec(code, vars(module))
        for value in list(vars(module).values()):
            if isinstance(value, type) and value.__module__ == module.__name__:
                _CLASS_FILES[value] = code.co_filename

    def _import(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: dict[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """Replaces `__import__` in the user's code, so it also serves imports inside callbacks."""
        with self._active():
            top, dot, rest = name.partition(".")
            alias = top if level else self._own_name(top)
            importer = globals or {}
            # In `copy.py` itself, `import copy` means the standard one.
            if alias == top or (importer.get("__name__") == alias and "__path__" not in importer):
                return builtins.__import__(name, globals, locals, fromlist, level)
            module = builtins.__import__(alias + dot + rest, globals, locals, fromlist)
            # Beside an operator in `copy.py`, `copy.deepcopy` can only mean the standard one.
            vars(sys.modules[alias]).setdefault("__getattr__", lambda key: _shared(top, key))
            return module

    def _build_class(self, /, *arguments: Any, **keywords: Any) -> Any:
        cls = builtins.__build_class__(*arguments, **keywords)
        if self._is_active and isinstance(cls, type):
            self._classes.append(cls)
        return cls

    def _own_name(self, name: str) -> str:
        """`name`, or an alias if the user has a module that is named like a shared one."""
        is_taken = name in sys.stdlib_module_names or name in sys.modules
        if not is_taken or name in self._packages or not (spec := self._find_own(name)):
            return name
        if spec.origin == _file_of(name):
            return name
        self._aliases[f"{name}_"] = spec
        return f"{name}_"

    def _find_own(self, name: str) -> ModuleSpec | None:
        """The file of this name in the folders that the user put before the shared ones."""
        if name in sys.builtin_module_names or name in ("gentask", "__future__", "__main__"):
            return None
        root, folders = str(self._root), []
        for folder in sys.path:
            if folder == root or folder not in self._shared_path:
                folders.append(folder)
            elif root in folders:
                break
        spec = find_in(folders, name)
        return spec if spec and spec.origin else None

    def _is_private(self, spec: ModuleSpec) -> bool:
        place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
        if is_standard(spec.name, place):
            return False
        if is_installed(place):
            return self._user_is_importing() and not _is_compiled(place)
        added = (f for f in sys.path if f == str(self._root) or f not in self._shared_path)
        return find_in(added, spec.name) is not None or not _is_compiled(place)

    def _user_is_importing(self) -> bool:
        frame: FrameType | None = sys._getframe()
        while frame and str(frame.f_globals.get("__name__")).startswith(("importlib", __name__)):
            frame = frame.f_back
        return frame is not None and frame.f_builtins is self._builtins


class _Loader(SourceFileLoader):
    """A loader that never uses the bytecode cache.

    The cache misses an edit that keeps a file's size and is made within the same second. The C++
    would then be generated from different code than the code that runs.
    """

    def __init__(
        self, name: str, path: str, execute: Callable[[ModuleType, CodeType], None]
    ) -> None:
        super().__init__(name, path)
        self._execute = execute

    def exec_module(self, module: ModuleType) -> None:
        self._execute(module, _compile(self.get_data(self.path), self.path))


@lru_cache(maxsize=256)
def _compile(text: bytes, file: str) -> CodeType:
    return compile(text, file, "exec", dont_inherit=True)


def _file_of(module: str) -> object:
    return getattr(sys.modules.get(module), "__file__", None)


def _shared(module: str, name: str) -> object:
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(importlib.import_module(module), name)


def _user_packages() -> set[str]:
    """The top-level modules in `sys.modules` that are the user's own, and not libraries."""
    found = set()
    for name, module in list(sys.modules.items()):
        if "." in name or name == "__main__" or is_standard(name, ""):
            continue
        namespace = getattr(module, "__dict__", {})
        place = namespace.get("__file__") or next(iter(namespace.get("__path__", ())), "")
        if place and not (is_standard(name, place) or is_installed(place) or _is_compiled(place)):
            found.add(name)
    return found


def _remove_modules(packages: set[str]) -> dict[str, ModuleType]:
    if not packages:
        return {}
    names = [name for name in list(sys.modules) if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names}


@cache
def _is_compiled(place: str) -> bool:
    """Whether a module or its package has compiled code, which cannot be loaded twice."""
    file = Path(place)
    # A bare `.so` is left out: in a package, that is more often an operator's library.
    suffixes = tuple(suffix for suffix in EXTENSION_SUFFIXES if suffix != ".so")
    package = file.parent if file.name == "__init__.py" else file
    return any(path.name.endswith(suffixes) for path in chain([file], package.rglob("*")))


def _resolve_annotations(cls: type) -> None:
    """Resolve a class's quoted annotations now, while its module is still in `sys.modules`."""
    if own := inspect.get_annotations(cls):
        with suppress(Exception):  # the translator refuses the class, if a callback uses it
            hints = get_type_hints(cls, include_extras=True)
            cls.__annotations__.update({name: hints[name] for name in own})
