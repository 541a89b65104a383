"""Sorting a tree's files by operator, from their places and a quick search of their text."""

import re
from collections.abc import Sequence
from pathlib import Path

import attrs

from gentask.checks.project.tree import HOST_FOLDERS, KERNEL_FOLDER, Tree, content, ending_in
from gentask.ge.cpp_flags import Flags, distance
from gentask.ge.files import CPP_HEADER_SUFFIXES, CPP_SOURCE_SUFFIXES

# Every public build of the vendor's repositories defines it. Without it, they need private headers.
OPEN_BUILD = "BUILD_OPEN_PROJECT"

_DECLARING_FOLDERS = HOST_FOLDERS | {"graph"}
_DECLARATION = re.compile(rb"^[^/*#\n]*\b(REG_OP|OP_ADD)\s*\(\s*(\w+)", re.MULTILINE)
_CALLBACK = re.compile(rb"\.\s*(?:GenerateTask|CalcOpParam)\s*\(")
_IMPL_OP = re.compile(rb"\bIMPL_OP\w*\s*\(\s*(\w+)")
_JSON_TYPE = re.compile(rb'"op"\s*:\s*"(\w+)"')


@attrs.define
class OperatorFolder:
    """One operator's folder, or an msopgen project with several."""

    path: Path
    prototypes: dict[Path, set[str]] = attrs.Factory(dict)  # with the types that each seems to have
    binary_configs: list[Path] = attrs.Factory(list)
    kernels: list[Path] = attrs.Factory(list)
    registrations: list[Path] = attrs.Factory(list)
    registered: set[str] = attrs.Factory(set)  # the types that those files seem to register
    defined: set[str] = attrs.Factory(set)  # the types that have an OpDef here
    borrowed: dict[str, Path] = attrs.Factory(dict)  # REG_OPs and JSON that are elsewhere
    lent: set[str] = attrs.Factory(set)  # the types that are checked in another folder

    @property
    def types(self) -> set[str]:
        return set().union(*self.prototypes.values()) - self.lent


@attrs.frozen
class Project:
    """The operators below `path`."""

    path: Path
    tree: Tree
    flags: Flags
    folders: list[OperatorFolder]
    all_folders: list[OperatorFolder]  # of the whole tree

    @classmethod
    def at(cls, path: Path, flags: Flags) -> "Project | None":
        """None if the folder holds no CANN operator."""
        tree, path = Tree.around(path), path.resolve()
        if not any(home.is_relative_to(path) for home in tree.homes):
            return None
        folders = [_folder(home, tree.files.get(home, [])) for home in tree.homes]
        folders = [folder for folder in folders if folder.prototypes]
        if not any(folder.path.is_relative_to(path) for folder in folders):
            return None
        _share_reg_ops(folders)
        _add_msopgen_files(folders, tree)
        _add_registrations(folders, tree)
        own = [folder for folder in folders if folder.path.is_relative_to(path)]
        return cls(path, tree, project_flags(tree, flags), own, folders)

    def answers_for(self, op_type: str, file: Path) -> bool:
        """Whether a finding in this file would be of an operator below `path`."""
        folder = nearest_with(op_type, file, self.all_folders)
        return (folder.path if folder else file).is_relative_to(self.path)


def project_flags(tree: Tree, given: Flags) -> Flags:
    return Flags((OPEN_BUILD, *given.defines), given.includes, tree.headers)


def _folder(home: Path, files: Sequence[Path]) -> OperatorFolder:
    folder, depth = OperatorFolder(home), len(home.parts)
    for path in ending_in(files, *CPP_SOURCE_SUFFIXES, *CPP_HEADER_SUFFIXES):
        if path.parts[depth] == KERNEL_FOLDER:
            folder.kernels += ending_in([path], *CPP_SOURCE_SUFFIXES)
        elif path.parts[depth] in _DECLARING_FOLDERS:
            text = content(path)
            found = _DECLARATION.findall(text) if b"REG_OP" in text or b"OP_ADD" in text else []
            folder.defined |= {name.decode() for macro, name in found if macro == b"OP_ADD"}
            # Read every `_def` source: a macro may hide its OpDef, and a missing one is a finding.
            if found or (path.stem.endswith("_def") and path.suffix in CPP_SOURCE_SUFFIXES):
                folder.prototypes[path] = {name.decode() for _, name in found}
    folder.binary_configs = ending_in(files, "_binary.json")
    return folder


def _share_reg_ops(folders: Sequence[OperatorFolder]) -> None:
    """A header may hold the REG_OP of operators that are defined in other folders."""
    lenders: dict[str, list[tuple[Path, OperatorFolder]]] = {}
    for folder in folders:
        for path, types in folder.prototypes.items():
            for name in types - folder.defined:
                lenders.setdefault(name, []).append((path, folder))
    for folder in folders:
        for name in sorted(folder.defined & lenders.keys()):
            path, lender = min(lenders[name], key=lambda each: distance(each[0], folder.path))
            if sum(name in types for types in folder.prototypes.values()) == 1:
                folder.borrowed[name] = path
                lender.lent.add(name)


def _add_msopgen_files(folders: Sequence[OperatorFolder], tree: Tree) -> None:
    """The JSON that an msopgen project was made from is in its folder, or beside it."""
    near: dict[Path, list[OperatorFolder]] = {}
    for folder in folders:
        for place in (folder.path, folder.path.parent):
            near.setdefault(place, []).append(folder)
    for path in tree.with_suffix(".json"):
        text = content(path) if path.parent in near else b""
        if b'"input_desc"' in text and b'"shape"' not in text:  # test cases have shapes
            for name in map(bytes.decode, _JSON_TYPE.findall(text)):
                for folder in near[path.parent]:
                    if name in folder.defined:
                        folder.borrowed.setdefault(name, path)


def _add_registrations(folders: list[OperatorFolder], tree: Tree) -> None:
    for path in tree.host_sources:
        text = content(path)
        if (b"GenerateTask" in text or b"CalcOpParam" in text) and _CALLBACK.search(text):
            for name in sorted({name.decode() for name in _IMPL_OP.findall(text)}):
                folder = _owner(name, path, folders)
                folder.registered.add(name)
                if path not in folder.registrations:
                    folder.registrations.append(path)


def _owner(op_type: str, source: Path, folders: list[OperatorFolder]) -> OperatorFolder:
    """The folder in which to check this registration. If there is none, a new one is added."""
    holders = [folder for folder in folders if source.is_relative_to(folder.path)]
    if owner := nearest_with(op_type, source, folders) or next(reversed(holders), None):
        return owner
    folders.append(OperatorFolder(source.parent))
    return folders[-1]


def nearest_with(
    op_type: str, file: Path, folders: Sequence[OperatorFolder]
) -> OperatorFolder | None:
    """The nearest folder that declares the operator, or else the one that registers it."""
    known = [folder for folder in folders if op_type in folder.types]
    known = known or [folder for folder in folders if op_type in folder.registered]
    return min(known, key=lambda folder: distance(folder.path, file), default=None)
