"""The places where a function tests something, and the constants that it tests against.

This reads bytecode, so that it works on any Python, with or without its source.
"""

import dis
import enum
import inspect
import itertools
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import CodeType, FrameType, ModuleType

import attrs

from gentask.ge.errors import is_ours

Constant = str | int | float

_MOST_MEMBERS = 256  # of one table
_DEEPEST = 3  # tables inside tables
_COMPARES = ("COMPARE_OP", "CONTAINS_OP", "IS_OP", "BINARY_AND", "BINARY_MODULO")
_ENDS_EXPRESSION = ("STORE_FAST", "STORE_DEREF", "POP_TOP", "RETURN_", "RAISE_", "FOR_ITER")


@attrs.define(eq=False)
class Site:
    """One expression that compares, branches or looks something up, and what it mentions."""

    constants: list[object] = attrs.Factory(list)
    names: list[list[str]] = attrs.Factory(list)  # a variable, then attributes of it
    compares: bool = False  # if it does not, a bare number in it is only an index
    looks_up: bool = False

    def values(self, frame: FrameType) -> set[Constant]:
        """The numbers and strings that it holds now, or that stand in its tables."""
        variables = frame.f_locals
        operands = list(self.constants)
        for name, *path in self.names:
            operand = variables.get(name, frame.f_globals.get(name))
            for attribute in path:
                operand = _attribute(operand, attribute)
            operands.append(operand)
        return {
            constant
            for operand in operands
            if self.compares or not isinstance(operand, int)
            for constant in _constants(operand, _DEEPEST)
        }


@lru_cache(maxsize=1024)
def sites_in(code: CodeType) -> Mapping[int, Site]:
    """The sites of a function, by the offset of each instruction that does the testing."""
    sites: dict[int, Site] = {}
    site, start = Site(), 0
    for instruction in dis.get_instructions(code):
        name, argument = instruction.opname, instruction.argval
        if name == "EXTENDED_ARG":  # the interpreter reports this offset for what it extends
            continue
        is_operator, symbol = name == "BINARY_OP", instruction.argrepr
        branches = "JUMP_IF" in name or (name.startswith("POP_JUMP") and "NONE" not in name)
        compares = branches or name in _COMPARES or (is_operator and symbol in ("&", "%"))
        looks_up = name == "BINARY_SUBSCR" or (is_operator and symbol == "[]")
        if name in ("LOAD_CONST", "LOAD_SMALL_INT"):
            site.constants.append(argument)
        elif name in ("LOAD_ATTR", "LOAD_METHOD") and site.names:
            site.names[-1].append(argument)
        elif "LOAD_" in name and isinstance(argument, str | tuple):
            site.names += [[n] for n in ([argument] if isinstance(argument, str) else argument)]
        elif name.startswith("CALL"):
            looks_up = any(path[-1] in ("get", "index", "startswith") for path in site.names)
        if compares or looks_up:
            site.compares |= compares
            site.looks_up |= looks_up
            sites.update(dict.fromkeys(range(start, instruction.offset + 1, 2), site))
        start = instruction.offset + 2
        if "JUMP" in name or name.startswith(_ENDS_EXPRESSION):
            site = Site()
    return sites


def _attribute(owner: object, name: str) -> object:
    """`owner.name` without running the user's code. For a table's method, the table."""
    if isinstance(owner, Mapping | tuple | list | set | frozenset) and not hasattr(
        owner, "_fields"
    ):
        return owner
    if isinstance(owner, enum.Enum | str):
        return owner
    if isinstance(owner, ModuleType):
        return vars(owner).get(name)
    if isinstance(owner, enum.EnumMeta):
        return owner.__members__.get(name)
    if is_ours(type(owner)):
        return None
    value = inspect.getattr_static(owner, name, None)
    is_field = inspect.ismemberdescriptor(value) or isinstance(owner, tuple)
    return getattr(owner, name, None) if is_field else value


def _constants(value: object, depth: int) -> Iterator[Constant]:
    if isinstance(value, enum.Enum):
        if not is_ours(type(value)):
            yield from _constants(value.value, depth)
    elif type(value) in (str, int, float):
        assert isinstance(value, str | int | float)
        yield value
    elif isinstance(value, range):
        yield from (value.start, value.stop - 1)
    elif depth and isinstance(value, Mapping | tuple | list | set | frozenset):
        members = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        for member in itertools.islice(members, _MOST_MEMBERS):
            yield from _constants(member, depth - 1)
