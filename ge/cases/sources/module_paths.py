"""Where Python modules are: the user's, and the libraries."""

import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from gentask.ge.user_code import standard_folder


def root_and_name(file: Path) -> tuple[Path, str]:
    """As in pytest, a module is imported from the first folder above it that is no package."""
    root, name = file.parent, file.stem
    while (root / "__init__.py").exists() and root != root.parent:
        root, name = root.parent, f"{root.name}.{name}"
    return root, name.removesuffix(".__init__")


def find_in(folders: Iterable[Path | str], name: str) -> ModuleSpec | None:
    """The module of this undotted name in these folders. Nothing is run."""
    return PathFinder.find_spec(name, list(map(str, folders)))


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def is_standard(name: str, path: str) -> bool:
    """Whether the module `name`, found at `path`, comes with Python or is gentask."""
    top = name.partition(".")[0]
    if top == "gentask" or top in sys.stdlib_module_names:
        return True
    return path.startswith(standard_folder()) and not is_installed(path)
