"""Advice for users who write a name from GE's C++ API: what to write in Python instead.

This code runs only after a name was not found, so the API's classes need no hooks for it.
"""

import inspect
from functools import cached_property
from types import ModuleType

from gentask.ge.api.context import ExecuteMode
from gentask.ge.api.resources import SyncResType
from gentask.ge.api.tasks import KernelLaunchInfo
from gentask.ge.definition import DataType, Format
from gentask.ge.raw import ArgDescType, HiddenInputSubType
from gentask.ge.user_code import is_ours
from gentask.ge.wording import plain_name

TASKS_ARE_OBJECTS = "put the task itself in the list, without serialize()"
NO_STATUSES = "a call that fails raises, so there is no status to compare or return"
RETURNS_NOTHING = (
    "it must change its arguments in place: write a plain `return`, "
    "and raise ge.GenTaskError to fail"
)

_ENUMS = (ArgDescType, HiddenInputSubType, ExecuteMode, SyncResType, DataType, Format)
_PREFIXES = ("get", "k", "dt", "format", "")  # of two matches, the later one wins

# Each key is a name as `plain_name` gives it, so `GetString` and `get_string` are one.
_GLOBALS = {
    "graphsuccess": NO_STATUSES,
    "success": NO_STATUSES,
    "graphfailed": "to fail, write `raise ge.GenTaskError(reason)`",
    "failed": "to fail, write `raise ge.GenTaskError(reason)`",
    "graphstatus": "a callback returns nothing: annotate it with `-> None`",
    "status": "a callback returns nothing: annotate it with `-> None`",
    "nullptr": "write `None`",
    "gert": "the names of `gert::` are in `ge` too",
    "exeresgenerationcontext": "write `ge.Context`",
    "compiletimetensordesc": "write `ge.TensorDesc`",
    "ascendstring": "use a plain `str`",
    "implop": "write `@op.calc_op_param` or `@op.generate_task` above each callback",
}
_CONTAINERS = {
    "size": "write `len(x)`",
    "getsize": "write `len(x)`",
    "length": "write `len(x)`",
    "getlength": "write `len(x)`",
    "empty": "write `not x`",
    "front": "write `x[0]`",
    "back": "write `x[-1]`",
    "at": "write `x[index]`",
    "begin": "a position is a number: write `x.insert(0, item)`",
    "end": "a position is a number: write `len(x)`",
    "pushback": "write `x.append(item)`",
    "emplaceback": "write `x.append(item)`",
    "popback": "write `x.pop()`",
    "erase": "write `del x[index]`",
    "reserve": "a list grows by itself: remove the call",
    "getdata": "this is the data already: remove the call",
    "data": "this is the data already: remove the call",
    "getstring": "this is a plain `str` already: remove the call",
    "cstr": "this is a plain `str` already: remove the call",
}
# The members of GE's classes that have another name, or another owner.
_MOVED = {
    "getattrs": "write `context.attrs`",
    "getattrpointer": "use the getter of the attribute's type, such as `get_int(index)`",
    "getinputtdinfo": "write `context.get_input_desc(index)`",
    "getoutputtdinfo": "write `context.get_output_desc(index)`",
    "getformat": "write `origin_format` or `storage_format`",
    "checkcontextvalid": "a context is always valid: remove the call",
}


def advice_on_global(name: str) -> str:
    """Advice on a name that neither the user's module nor `ge` defines; empty if there is none."""
    if name.islower() and name not in ("nullptr", "gert"):  # more likely a variable of the user's
        return ""
    for enum in _ENUMS:
        if member := _member_like(list(enum.__members__), name):
            return f"write `ge.{enum.__name__}.{member}`"
    return _GLOBALS.get(plain_name(name), "")


def advice_on_member(owner: object, name: str) -> str:
    """Advice on a member that `owner`, an object or a class, lacks; empty if there is none."""
    if isinstance(owner, ModuleType):
        return advice_on_global(name) if owner.__name__ == "gentask.ge" else ""
    cls, key = owner if isinstance(owner, type) else type(owner), plain_name(name)
    if cls is bytes and _member_like(_members(KernelLaunchInfo), name):
        return f"these are a task's bytes; {TASKS_ARE_OBJECTS}"
    if cls in (list, tuple, str, bytes):
        return _CONTAINERS.get(key, "")
    if hasattr(cls, "__bit_fields__") and key in ("customvalue", "value"):
        return "a record needs no union: `pack()` gives its word"
    if not is_ours(cls):
        return ""
    if cls in _ENUMS:
        member = _member_like(list(cls.__members__), name)
        return member and f"write `{cls.__name__}.{member}`"
    if member := _member_like(_members(cls), name):
        return advice_on_call(cls, member, arguments=0) or f"write `{member}`"
    return _MOVED.get(key, "")


def advice_on_call(cls: type, name: str, arguments: int) -> str:
    """Advice on a member that exists, but was called as in C++; empty if there is none."""
    if not is_ours(cls) or name not in _members(cls):
        return ""
    member = getattr(cls, name)
    if isinstance(member, cached_property) or not inspect.isroutine(member):
        return f"`{name}` is a property: write it without parentheses"
    # The parameters include `self`.
    has_one_more = arguments == len(inspect.signature(member).parameters)
    if name.endswith("_attr_val") and name.startswith("get_") and has_one_more:
        return f"there is no out-parameter: write `value = x.{name}(name)`, which is None if absent"
    return ""


def _members(cls: type) -> list[str]:
    return [name for name in dir(cls) if not name.startswith("_")]


def _member_like(members: list[str], name: str) -> str:
    """The member that `name` is a C++ spelling of; empty if there is none."""
    spellings = {prefix + plain_name(each): each for prefix in _PREFIXES for each in members}
    return spellings.get(plain_name(name), "")
