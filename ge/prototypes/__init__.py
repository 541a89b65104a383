"""Operators from the prototypes that users have: REG_OP, OpDef and msopgen JSON."""

from gentask.ge.prototypes.loading import load_prototype, read_prototypes
from gentask.ge.prototypes.reading import read_files

__all__ = ["load_prototype", "read_files", "read_prototypes"]
