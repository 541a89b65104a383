"""The C++ names of GE's classes and enums."""

import enum
from collections.abc import Callable

from gentask import ge
from gentask.codegen.text import camel_case

_SHORT_NAMES: dict[type, str] = {ge.ArgDescInfo: "Arg", ge.KernelLaunchInfo: "Task"}

# Each enum's C++ type, and how a member's name becomes its C++ name.
ENUMS: dict[type[enum.Enum], tuple[str, Callable[[str], str]]] = {
    ge.ArgDescType: ("ge::ArgDescType", lambda name: f"ge::ArgDescType::k{camel_case(name)}"),
    ge.HiddenInputSubType: (
        "ge::HiddenInputSubType",
        lambda name: f"ge::HiddenInputSubType::k{camel_case(name)}",
    ),
    ge.ExecuteMode: ("gert::ExecuteMode", lambda name: f"gert::ExecuteMode::k{camel_case(name)}"),
    ge.SyncResType: ("gert::SyncResType", lambda name: f"gert::SyncResType::{name}"),
    ge.DataType: ("ge::DataType", lambda name: f"ge::DT_{name}"),
    ge.Format: ("ge::Format", lambda name: f"ge::FORMAT_{name}"),
}


def support_class(cls: type) -> str:
    """The name of the class in the support code that stands for this class of the API."""
    return _SHORT_NAMES.get(cls, cls.__name__)
