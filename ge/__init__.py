"""A model of GE: args formats, tasks, operators, nodes and the callbacks' context."""

from gentask.ge.args import ArgDescInfo, ArgsFormatSerializer
from gentask.ge.args_format import ArgsFormat, FormatError, Slot, SlotKind
from gentask.ge.attributes import Attr
from gentask.ge.bit_records import BitRecord, HcclCommParamDesc, bitfields, bits, padding
from gentask.ge.cases import Case, read_cases
from gentask.ge.context import Context, ExecuteMode
from gentask.ge.errors import Error, GenTaskError, InputError
from gentask.ge.extern import extern
from gentask.ge.node import Node
from gentask.ge.node_info import (
    AnchorInstanceInfo,
    ComputeNodeInfo,
    RuntimeAttrs,
    Shape,
    StorageShape,
    TensorDesc,
)
from gentask.ge.operator import Operator
from gentask.ge.ports import Input, Output, Subgraph, TypeSymbol
from gentask.ge.products import PRODUCTS, Product
from gentask.ge.prototypes import load_prototype, read_prototypes
from gentask.ge.raw.args import ArgDescType, HiddenInputSubType
from gentask.ge.resources import StreamInfo, SyncResInfo, SyncResType
from gentask.ge.runner import Result, run
from gentask.ge.sources import load_operators
from gentask.ge.tasks import KernelLaunchInfo
from gentask.ge.tensor_types import DataType, Format
from gentask.ge.values import atoi

__all__ = [
    "PRODUCTS",
    "AnchorInstanceInfo",
    "ArgDescInfo",
    "ArgDescType",
    "ArgsFormat",
    "ArgsFormatSerializer",
    "Attr",
    "BitRecord",
    "Case",
    "ComputeNodeInfo",
    "Context",
    "DataType",
    "Error",
    "ExecuteMode",
    "Format",
    "FormatError",
    "GenTaskError",
    "HcclCommParamDesc",
    "HiddenInputSubType",
    "Input",
    "InputError",
    "KernelLaunchInfo",
    "Node",
    "Operator",
    "Output",
    "Product",
    "Result",
    "RuntimeAttrs",
    "Shape",
    "Slot",
    "SlotKind",
    "StorageShape",
    "StreamInfo",
    "Subgraph",
    "SyncResInfo",
    "SyncResType",
    "TensorDesc",
    "TypeSymbol",
    "atoi",
    "bitfields",
    "bits",
    "extern",
    "load_operators",
    "load_prototype",
    "padding",
    "read_cases",
    "read_prototypes",
    "run",
]
