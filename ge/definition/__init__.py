"""What an operator declares, and the nodes that use it."""

from gentask.ge.definition.attributes import ATTR_KINDS, ITEM_KINDS, OP_DEF_KINDS, Attr
from gentask.ge.definition.definition import ALL_SOCS, Definition
from gentask.ge.definition.kernel_build import COMPILE_KEYS, CoreType, KernelBuild
from gentask.ge.definition.members import is_identifier
from gentask.ge.definition.node import (
    BLOCK_DIM_ATTR,
    DEFAULT_BLOCK_DIM,
    NODE_KEYS,
    Node,
    block_dim_of,
    is_ambiguous_for,
)
from gentask.ge.definition.ports import (
    DTYPES,
    FORMATS,
    PORT_SETTINGS,
    TYPE_SETS,
    Constant,
    Input,
    Output,
    Port,
    Subgraph,
    TypeSymbol,
    dtype_name,
    expand_sets,
    format_name,
)
from gentask.ge.definition.soc_configs import DEFAULT_FLAGS, MULTI_KERNEL, SERVER_TYPES, SocConfig
from gentask.ge.definition.tensor_types import DataType, Format

__all__ = [
    "ALL_SOCS",
    "ATTR_KINDS",
    "BLOCK_DIM_ATTR",
    "COMPILE_KEYS",
    "DEFAULT_BLOCK_DIM",
    "DEFAULT_FLAGS",
    "DTYPES",
    "FORMATS",
    "ITEM_KINDS",
    "MULTI_KERNEL",
    "NODE_KEYS",
    "OP_DEF_KINDS",
    "PORT_SETTINGS",
    "SERVER_TYPES",
    "TYPE_SETS",
    "Attr",
    "Constant",
    "CoreType",
    "DataType",
    "Definition",
    "Format",
    "Input",
    "KernelBuild",
    "Node",
    "Output",
    "Port",
    "SocConfig",
    "Subgraph",
    "TypeSymbol",
    "block_dim_of",
    "dtype_name",
    "expand_sets",
    "format_name",
    "is_ambiguous_for",
    "is_identifier",
]
