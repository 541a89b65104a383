"""Operators from the prototypes that users have: REG_OP, OpDef and msopgen JSON."""

from gentask.ge.prototypes.loading import load_prototype, read_prototypes
from gentask.ge.prototypes.merging import disagreements_of
from gentask.ge.prototypes.prototype import Form, Prototype
from gentask.ge.prototypes.reading import read_files

__all__ = [
    "Form",
    "Prototype",
    "disagreements_of",
    "load_prototype",
    "read_files",
    "read_prototypes",
]
