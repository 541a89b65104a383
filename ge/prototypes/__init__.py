"""Operators from the prototypes that users have: REG_OP, OpDef and msopgen JSON."""

from gentask.ge.prototypes.binary_configs import BinaryConfig, read_binary_config
from gentask.ge.prototypes.comparing import Disagreement, disagreements_of, dtype_disagreements
from gentask.ge.prototypes.loading import load_prototype, read_prototypes
from gentask.ge.prototypes.merging import merge
from gentask.ge.prototypes.prototype import Form, Prototype
from gentask.ge.prototypes.reading import read_file, read_files
from gentask.ge.prototypes.registrations import CALLBACKS, Registration, read_registrations

__all__ = [
    "CALLBACKS",
    "BinaryConfig",
    "Disagreement",
    "Form",
    "Prototype",
    "Registration",
    "disagreements_of",
    "dtype_disagreements",
    "load_prototype",
    "merge",
    "read_binary_config",
    "read_file",
    "read_files",
    "read_prototypes",
    "read_registrations",
]
