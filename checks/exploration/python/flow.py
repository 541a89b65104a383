"""Following each value of rewritten code back to what was read from the node.

`_flow` is the source of the expression that is being evaluated. Each name and each read of the node
adds to it. A hook that needs the source of one sub-expression takes `start()` as its first
argument. That call sets the earlier flow aside, and the hook adds it back at the end.

`_control` is the source of the branches that decide whether the current statement runs.

Most hooks return the value that they are given, so that they can wrap any expression.
"""

import enum
import inspect
import math
import os
import sys
from collections.abc import Hashable, Iterable, Sequence
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import attrs

from gentask import ge
from gentask.checks.exploration.python import sources
from gentask.checks.exploration.python.sources import simplified
from gentask.checks.exploration.traces import CONSTANT, Source, UnfinishedError
from gentask.ge.api import Read
from gentask.ge.user_code import is_ours

MOST_STEPS = 200_000  # statements and turns of loops in one run; real callbacks take hundreds
# The longest range or repetition that may be given to a built-in, since no step is counted inside
# one.
_LARGEST_SIZE = 1 << 20
_IMMUTABLE = (int, float, str, bytes, tuple, frozenset, enum.Enum, type(None))
_NOT_CHANGED_BY_METHODS = (*_IMMUTABLE, ModuleType, type)
_NOT_STORED_INTO = (*_IMMUTABLE, ge.Context)  # a context's changes are kept by attribute name
_TENSOR_TYPES = (ge.StorageShape, ge.TensorDesc)
_TAKES_ANY_NUMBER = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_CALLERS_FLOW = None  # the key under which a function's scope keeps its caller's flow

_T = TypeVar("_T")
# Where a source is stored: a scope, and one of its variables or branching statements.
Cell = tuple[Hashable, Hashable]


class Operand(NamedTuple):
    """A value with its source."""

    value: Any
    source: Source


NOTHING = Operand(None, CONSTANT)


@attrs.define(eq=False)
class Call:
    """A call whose arguments are being evaluated, or which is running."""

    outer: "Call | None"
    flow: Source  # of the expression around it
    control: Source  # of the branches that led to it, in every function on the way
    local_control: Source
    callee: Operand = NOTHING
    arguments: list[Operand] = attrs.Factory(list)
    source: Source = CONSTANT  # of the callee and all arguments
    is_unpacked: bool = False
    was_entered: bool = False  # the callee is itself a watched function


class Flow:
    """The hooks that move sources between expressions, variables, objects and functions."""

    def __init__(self) -> None:
        self.reset(math.inf)

    def reset(self, steps: float) -> None:
        self.hints: dict[int | str, None] = {}
        self.reads: dict[Read, None] = {}
        self.raised: object = None
        self.steps_left = steps
        self._scopes: dict[Hashable, dict[Hashable, Source]] = {}
        # The source of all that was stored into each object, by its id. The object is kept too, so
        # that its id is not reused.
        self._objects = {id(os.environ): Operand(None, sources.OUTSIDE)}
        self._tensors: dict[int, Operand] = {}  # each shape and description, as it was read
        self._written: dict[str, Source] = {}  # what was written to the node, by attribute
        self._history: list[Source] = []  # the source of each statement so far
        self._targets: list[object] = []
        self._lazy = CONSTANT  # the source of the arguments of generators, which run later
        self.begin_callback([])

    def begin_callback(self, tasks: list[ge.KernelLaunchInfo]) -> None:
        self._flow = self._control = CONSTANT
        self._call: Call | None = None
        for each in (tasks, *tasks):
            self._store(each, sources.TASKS)

    def note_read(self, read: Read) -> None:
        self.reads[read] = None
        self._flow |= sources.read_as_data(read) | self._written.get(read.name, CONSTANT)

    def blame(self) -> Source:
        """What the running statement depends on."""
        call = self._call
        return self._flow | self._control | (call.source | call.control if call else CONSTANT)

    # Functions

    def enter(self, scope: Hashable, names: Sequence[str], values: Sequence[object]) -> Hashable:
        """A function begins. Each parameter gets the source of the argument that is its value."""
        self._step()
        call, code = self._call, sys._getframe(1).f_code
        if call and not call.was_entered and getattr(call.callee.value, "__code__", None) is code:
            call.was_entered = True
            is_mixed = call.is_unpacked or code.co_flags & _TAKES_ANY_NUMBER
            least = call.source if is_mixed else call.callee.source
            given = call.arguments
            bound = [least.union(*(a.source for a in given if a.value is v)) for v in values]
        else:  # it was called indirectly: a property, a key function, or a generator
            around = call.source if call and not call.was_entered else CONSTANT
            bound = [self._flow | self._lazy | around] * len(names)
        self._scopes[scope] = {**dict(zip(names, bound, strict=True)), _CALLERS_FLOW: self.start()}
        return scope

    def leave(self, scope: Hashable, value: _T, is_chosen: bool = False) -> _T:
        """A function returns or yields. With `is_chosen`, its branches chose the value."""
        self._flow |= self._cell((scope, _CALLERS_FLOW))
        if is_chosen:
            self._flow |= self._control
        return value

    def resume(self, scope: Hashable, value: _T) -> _T:
        self._set((scope, _CALLERS_FLOW), self._flow)
        return value

    def call(self) -> Call:
        self._call = Call(self._call, self.start(), self._all_control(), self._control)
        return self._call

    def callee(self, function: _T) -> _T:
        if call := self._call:
            call.callee = self.operand(function)
            call.source = call.callee.source
        return function

    def argument(self, value: _T, is_unpacked: bool = False) -> _T:
        if call := self._call:
            call.arguments.append(operand := self.operand(value))
            call.source |= operand.source
            call.is_unpacked |= is_unpacked
            if isinstance(value, range) and call.callee.value is not len:
                self.size(length_of(value))
        return value

    def _note_tensor(self, value: object) -> None:
        """Remember each tensor's own source, so that a list of shapes does not mix them."""
        if isinstance(value, _TENSOR_TYPES):
            own = value.storage_shape if isinstance(value, ge.StorageShape) else value
            self._tensors.setdefault(id(own), Operand(own, self._flow))

    def _note_changes(self, call: Call) -> None:
        """A method may have changed its object, and a function its arguments."""
        source = self._flow | call.control
        owner = getattr(call.callee.value, "__self__", None)
        values = [argument.value for argument in call.arguments]
        if isinstance(owner, ge.Context):
            name = values[0] if values and isinstance(values[0], str) else ""
            self._written[name] = self._written.get(name, CONSTANT) | source
        elif source and call.callee.value is not print:
            for changed in values if isinstance(owner, _NOT_CHANGED_BY_METHODS) else [owner]:
                self._store(changed, source)

    # Statements

    def begin(self, controls: Sequence[Cell]) -> None:
        """A statement begins. `controls` are the branches of its function that lead to it."""
        self._step()
        self._history.append(self._flow)
        self._flow = CONSTANT
        self._control = CONSTANT.union(*map(self._cell, controls)) if controls else CONSTANT

    def assigned(self, cells: Iterable[tuple[Cell, bool]]) -> None:
        """An assignment has ended.

        A flag says that the branches chose the variable's value. That is not so for a variable with
        only one assignment.
        """
        for cell, is_chosen in cells:
            self._set(cell, self._flow | self._control if is_chosen else self._flow)
        while self._targets:
            self._store(self._targets.pop(), self._flow | self._all_control())

    def target(self, owner: _T) -> _T:
        """An attribute or an item of `owner` is about to be assigned."""
        self._targets.append(owner)
        return owner

    def raising(self, exception: object) -> object:
        self.raised = exception() if isinstance(exception, type) else exception
        self._store(self.raised, self._flow)  # a handler may look at its arguments
        return self.raised

    # Expressions

    def start(self) -> Source:
        flow, self._flow = self._flow, CONSTANT
        return flow

    def operand(self, value: object) -> Operand:
        flow, self._flow = self._flow, CONSTANT
        return Operand(value, flow and simplified(flow))

    def name(self, cell: Cell, value: _T) -> _T:
        if source := self._cell(cell):
            self._flow |= source
        return self.part(value)

    def named(self, flow: Source, cell: Cell, value: _T) -> _T:
        """An assignment expression, or the subject of a `match`."""
        self._set(cell, self._flow | self._control)
        self._flow |= flow
        return value

    def part(self, value: _T) -> _T:
        """Add the source of whatever was stored into this object."""
        if stored := self._objects.get(id(value)):
            self._flow |= stored.source
        return value

    def marked(self, mark: Source, value: _T) -> _T:
        self._flow |= sources.TEXTUAL if isinstance(value, str) else mark
        return value

    def special_property(self, flow: Source, owner: _T, name: str) -> _T:
        """A property that sources.py has a rule for is about to be read."""
        if is_ours(type(owner)):
            if (own := self._tensors.get(id(owner))) and name in sources.TENSOR_PROPERTIES:
                self._flow = sources.of_property(own.source, self._flow, name)
            if name in sources.LENGTH_PROPERTIES:
                self._flow = sources.as_length(self._flow)
            if name in sources.READ_BY_PROPERTY:
                self.note_read(sources.READ_BY_PROPERTY[name])
            self._flow |= sources.MARK_BY_PROPERTY.get(name, CONSTANT)
        self._flow |= flow
        return owner

    def decided(self, flow: Source, value: _T) -> _T:
        """The result of `any` or `all`, which the tests inside it have chosen."""
        self._flow = flow | sources.as_decision(self._flow)
        return value

    def divisor(self, value: _T, wraps: bool) -> _T:
        """The right side of `//`, or of `%` or `&` if `wraps` is true."""
        if isinstance(value, int):
            self.hints[int(value)] = None
        if wraps and not (isinstance(value, int) and abs(value) <= sources.LARGEST_SMOOTH_DIVISOR):
            self._flow |= sources.IRREGULAR
        return value

    def size(self, value: _T) -> _T:
        """An exponent, a shift or a repetition. A huge one ends the run, as no timer could."""
        if isinstance(value, int) and value > _LARGEST_SIZE:
            self.steps_left = 0
            self._step()
        return value

    # Bookkeeping

    def _step(self) -> None:
        self.steps_left -= 1
        if self.steps_left < 0:  # every later step raises too, so `except` cannot go on
            raise UnfinishedError(f"is still running after {MOST_STEPS} steps")

    def _all_control(self) -> Source:
        return self._control | self._call.control if self._call else self._control

    def _cell(self, cell: Cell) -> Source:
        scope = self._scopes.get(cell[0])
        return scope.get(cell[1], CONSTANT) if scope else CONSTANT

    def _set(self, cell: Cell, source: Source) -> None:
        self._scopes.setdefault(cell[0], {})[cell[1]] = source

    def _store(self, owner: object, source: Source) -> None:
        if not isinstance(owner, _NOT_STORED_INTO):
            before = self._objects.get(id(owner), NOTHING)
            self._objects[id(owner)] = Operand(owner, source | before.source)


def length_of(items: range | Sequence[object]) -> int:
    """Unlike `len`, it takes a range of any size."""
    return (
        max(0, -((items.start - items.stop) // items.step))
        if isinstance(items, range)
        else len(items)
    )
