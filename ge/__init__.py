"""A model of GE: args formats, tasks, operators, nodes and the callbacks' context."""

import importlib
import typing

from gentask.ge.api import (
    AnchorInstanceInfo,
    ArgDescInfo,
    ArgsFormatSerializer,
    ComputeNodeInfo,
    Context,
    ExecuteMode,
    KernelLaunchInfo,
    Operator,
    RuntimeAttrs,
    Shape,
    StorageShape,
    StreamInfo,
    SyncResInfo,
    SyncResType,
    TaskKind,
    TensorDesc,
    extern,
)
from gentask.ge.cases import Case, load_operators, read_cases
from gentask.ge.compiler import Result, run
from gentask.ge.definition import (
    Attr,
    DataType,
    Definition,
    Format,
    Input,
    Node,
    Output,
    SocConfig,
    Subgraph,
    TypeSymbol,
)
from gentask.ge.errors import Error, GenTaskError, InputError
from gentask.ge.formats import (
    ArgsFormat,
    BitRecord,
    FormatError,
    HcclCommParamDesc,
    Slot,
    SlotKind,
    atoi,
    bitfields,
    bits,
    float_bits,
    padding,
)
from gentask.ge.products import PRODUCTS, Product
from gentask.ge.raw import ArgDescType, HiddenInputSubType

if typing.TYPE_CHECKING:
    from gentask.ge.models import Model, read_model
    from gentask.ge.prototypes import load_prototype, read_prototypes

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
    "Definition",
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
    "Model",
    "Node",
    "Operator",
    "Output",
    "Product",
    "Result",
    "RuntimeAttrs",
    "Shape",
    "Slot",
    "SlotKind",
    "SocConfig",
    "StorageShape",
    "StreamInfo",
    "Subgraph",
    "SyncResInfo",
    "SyncResType",
    "TaskKind",
    "TensorDesc",
    "TypeSymbol",
    "atoi",
    "bitfields",
    "bits",
    "extern",
    "float_bits",
    "load_operators",
    "load_prototype",
    "padding",
    "read_cases",
    "read_model",
    "read_prototypes",
    "run",
]

# Most programs read no model and no prototype, so these names are imported at their first use.
_LAZY_NAMES = {
    "Model": "gentask.ge.models",
    "read_model": "gentask.ge.models",
    "load_prototype": "gentask.ge.prototypes",
    "read_prototypes": "gentask.ge.prototypes",
}

if not typing.TYPE_CHECKING:  # a type checker that saw `__getattr__` would accept any name

    def __getattr__(name: str) -> object:
        if name not in _LAZY_NAMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(_LAZY_NAMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY_NAMES})
