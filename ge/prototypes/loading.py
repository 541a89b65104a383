"""Using a prototype in place, from Python."""

import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from gentask.ge.api import Operator
from gentask.ge.cpp_flags import Flags
from gentask.ge.decoding import expect_list
from gentask.ge.errors import InputError
from gentask.ge.prototypes.reading import read_files
from gentask.ge.user_code import calling_line


def read_prototypes(path: Path | str) -> list[Operator]:
    """The operators that a file declares, without callbacks; none, if it is other C++."""
    return read_files([path]).operators


def load_prototype(
    path: Path | str | Iterable[Path | str],
    name: str,
    *,
    groups: Iterable[str] | None = None,
    socs: Iterable[str] | None = None,
    defines: Iterable[str] = (),
    includes: Iterable[Path | str] = (),
) -> Operator:
    """The operator `name` of a prototype file, or merged from several, ready for its callbacks.

    A relative path starts at the folder of the calling file. `groups` and `socs` replace the
    prototype's; a `REG_OP` has neither. `defines` and `includes` are a compiler's `-D` and `-I`.
    """
    caller = calling_line()
    folder = Path(caller.file).parent if caller else Path()
    paths = [folder / each for each in ([path] if isinstance(path, str | PathLike) else path)]
    if not paths:
        raise InputError("load_prototype needs at least one file")
    header_folders = [folder / each for each in expect_list(includes, Any, "includes")]
    flags = Flags(expect_list(defines, str, "defines"), header_folders)
    (prototype,) = read_files(paths, flags).select([name]).prototypes
    for message in (*prototype.warnings, *prototype.disagreements):
        warnings.warn(message, stacklevel=2)
    op = prototype.operator
    op = op.replace(
        groups=op.groups if groups is None else groups,
        socs=op.socs if socs is None else socs,
        other_socs=op.other_socs if socs is None else (),
    )
    op.location, op.prototype_file = caller, str(paths[0].absolute())
    return op
