"""What an operator declares, and the nodes that use it."""

from gentask.ge.definition.attributes import ATTR_KINDS, OP_DEF_KINDS, Attr
from gentask.ge.definition.node import BLOCK_DIM_ATTR, DEFAULT_BLOCK_DIM, Node
from gentask.ge.definition.operator import ALL_SOCS, GenerateTask, Operator
from gentask.ge.definition.ports import (
    DTYPES,
    FORMATS,
    TYPE_SETS,
    Input,
    Output,
    Port,
    Subgraph,
    TypeSymbol,
    dtype_name,
    expand_sets,
    format_name,
)
from gentask.ge.definition.tensor_types import DataType, Format

__all__ = [
    "ALL_SOCS",
    "ATTR_KINDS",
    "BLOCK_DIM_ATTR",
    "DEFAULT_BLOCK_DIM",
    "DTYPES",
    "FORMATS",
    "OP_DEF_KINDS",
    "TYPE_SETS",
    "Attr",
    "DataType",
    "Format",
    "GenerateTask",
    "Input",
    "Node",
    "Operator",
    "Output",
    "Port",
    "Subgraph",
    "TypeSymbol",
    "dtype_name",
    "expand_sets",
    "format_name",
]
