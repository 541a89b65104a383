"""Using a prototype in place, from Python."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from gentask.ge.api import Operator
from gentask.ge.errors import calling_line
from gentask.ge.prototypes.reading import read_files


def read_prototypes(path: Path | str) -> list[Operator]:
    """The operators that a file declares, without callbacks; none, if it is other C++."""
    return read_files([path]).operators


def load_prototype(
    path: Path | str,
    name: str,
    *,
    groups: Iterable[str] | None = None,
    socs: Iterable[str] | None = None,
) -> Operator:
    """The operator `name` of a prototype file, ready for its callbacks.

    A relative path starts at the folder of the calling file. `groups` and `socs` replace the
    prototype's; a `REG_OP` has neither.
    """
    caller = calling_line()
    path = Path(caller.file).parent / path if caller else Path(path)
    (prototype,) = read_files([path]).select([name]).prototypes
    for message in (*prototype.warnings, *prototype.disagreements):
        warnings.warn(message, stacklevel=2)
    op = prototype.operator
    op = op.replace(
        groups=op.groups if groups is None else groups,
        socs=op.socs if socs is None else socs,
        other_socs=op.other_socs if socs is None else (),
    )
    op.location, op.prototype_file = caller, str(path.absolute())
    return op
