"""The messages of GE's graphs, with only the fields that are read."""

import re
from functools import cache
from typing import Any

from gentask.ge.raw import message_classes

_CONTROL = re.compile("[\x01-\x1f\x7f-\x9f]")
# A map is given as its entries, and text as bytes: a compressed key need not be UTF-8.
_MESSAGES = {
    "OpDef": """1 bytes name, 2 bytes type, 10 Entry* attr, 21 int64 id, 22 int64 stream_id,
        31 int64* workspace_bytes, 32 bool* is_input_const, 33 TensorDescriptor* input_desc,
        34 TensorDescriptor* output_desc""",
    "TensorDescriptor": "2 int32 dtype, 3 Ints shape, 4 bytes layout, 5 Entry* attr",
    "Entry": "1 bytes key, 2 AttrDef value",
    "AttrDef": """1 List? list, 2 bytes? s, 3 int64? i, 4 float? f, 5 bool? b, 7 bytes? bt,
        10 NamedAttrs? named, 14 IntLists? int_lists, 15 int64? dt, 16 FloatLists? float_lists""",
    "List": """2 bytes* s, 3 int64* i, 4 float* f, 5 bool* b, 11 NamedAttrs* named, 12 int64* dt,
        20 int32 item_type""",
    "NamedAttrs": "2 Entry* attr",
    "Ints": "1 int64* items",
    "Floats": "1 float* items",
    "IntLists": "1 Ints* lists",
    "FloatLists": "1 Floats* lists",
    # The same bytes as a TaskDef, for the nodes of the tasks that it leaves opaque.
    "TaskOwner": "21 KernelEx kernel_ex, 25 Hccl hccl, 41 Ffts ffts, 42 Ffts ffts_plus",
    "KernelEx": "4 uint32 op_index",
    "Hccl": "8 uint32 op_index",
    "Ffts": "1 uint32 op_index",
}


@cache
def _classes() -> dict[str, Any]:
    return message_classes(_MESSAGES)


def message_class(name: str) -> Any:
    return _classes()[name]


def text_of(data: bytes) -> str:
    """Bytes of the model as text that a case can hold."""
    return data.decode(errors="replace").replace("\0", "\ufffd")


def name_of(data: bytes) -> str:
    """Like `text_of`, but without control characters, since names are printed to a terminal."""
    return _CONTROL.sub("\ufffd", text_of(data))
