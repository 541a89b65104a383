"""Who wrote a function or class: the user, gentask or the standard library.

The code object decides, and not the name, because `functools.wraps` copies names.
"""

import sys
from types import FunctionType

from gentask.ge.api import Extern, extern
from gentask.ge.formats import BitRecord
from gentask.ge.user_code import standard_folder

_HEAP_TYPE = 1 << 9  # CPython's Py_TPFLAGS_HEAPTYPE
_IN_THE_SUBSET = (
    "gentask.ge.recipes",
    "gentask.ge.definition.tensor_types",
    "gentask.codegen.prelude.",
)


def module_of(function: FunctionType) -> str:
    return str(function.__globals__.get("__name__", ""))


def is_gentasks(function: FunctionType) -> bool:
    return module_of(function).startswith("gentask.")


def is_standard(function: FunctionType) -> bool:
    package = module_of(function).partition(".")[0]
    file = function.__code__.co_filename
    return package in sys.stdlib_module_names and file.startswith((standard_folder(), "<"))


def is_made_at_run_time(cls: type) -> bool:
    """Every class that is written in Python is, and most classes that are written in C are not."""
    return bool(cls.__flags__ & _HEAP_TYPE)


def is_standard_class(cls: type) -> bool:
    """A user's file may be named like a standard module, so the module's file decides."""
    module = sys.modules.get(cls.__module__)
    file = getattr(module, "__file__", None) or standard_folder()
    is_named_so = cls.__module__.partition(".")[0] in sys.stdlib_module_names
    is_defined_there = not is_made_at_run_time(cls) or getattr(module, cls.__name__, None) is cls
    return is_named_so and is_defined_there and file.startswith(standard_folder())


def is_users(function: object) -> bool:
    return isinstance(function, FunctionType) and not (
        is_gentasks(function) or is_standard(function) or module_of(function).startswith("attr.")
    )


def is_written_in_the_subset(function: FunctionType) -> bool:
    return is_users(function) or module_of(function).startswith(_IN_THE_SUBSET)


def is_generated(function: object) -> bool:
    """Whether this method is built in, or made by `dataclasses`, `attrs`, `enum` or the like."""
    function = getattr(function, "__func__", function)
    if not isinstance(function, FunctionType):
        owner = getattr(function, "__objclass__", None) or getattr(function, "__self__", None)
        return any(owner is base for base in (object, int, str, tuple)) or (
            isinstance(owner, type)
            and issubclass(owner, BaseException)
            and is_standard_class(owner)
        )
    is_compiled = function.__code__.co_filename.startswith(("<string>", "<attrs "))
    return is_compiled or not is_written_in_the_subset(function)


def extern_of(function: FunctionType) -> Extern | None:
    is_declaration = module_of(function) == extern.__module__
    return function.__dict__.get("extern") if is_declaration else None


def is_gentasks_class(cls: type) -> bool:
    """Whether it is gentask's own, and not one that is translated like the user's."""
    is_translated = cls.__module__.startswith(_IN_THE_SUBSET) or issubclass(cls, tuple | BitRecord)
    return cls.__module__.startswith("gentask.") and not is_translated
