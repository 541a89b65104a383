"""The hooks that record each comparison of rewritten code, and each lookup or loop."""

import enum
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from types import FunctionType, MethodType
from typing import Any, NamedTuple, TypeVar

import attrs

from gentask.checks.exploration.python import sources
from gentask.checks.exploration.python.flow import NOTHING, Call, Cell, Flow, Operand, length_of
from gentask.checks.exploration.python.operands import MOST_MEMBERS, plain
from gentask.checks.exploration.python.sources import as_decision, has_data, simplified
from gentask.checks.exploration.traces import (
    CONSTANT,
    Opaque,
    Relation,
    Site,
    Source,
    TracedComparison,
    holds_opaque,
)

_MOST_VISITS = 2 * MOST_MEMBERS  # for one site and one answer; later visits are not recorded
# These methods change their object. So may any call whose result is not used.
_CHANGING_METHODS = ("pop", "popleft", "popitem", "setdefault")
_PYTHON_CALLABLES = (FunctionType, MethodType)
_ZERO = Operand(0, CONSTANT)

_T = TypeVar("_T")


@attrs.frozen(eq=False)
class Test:
    """A site, and how its operator is applied."""

    site: Site
    relation: Relation
    cell: Cell | None = None  # of the statement that it controls
    apply: Callable[[Any, Any], Any] = operator.eq
    is_mirrored: bool = False  # `a > b` is noted as `b < a`
    is_loop: bool = False
    member: Site | None = None  # for `in`: the site that makes each member a goal


class LookupTests(NamedTuple):
    """The tests that a call or a subscript needs if it proves to be a lookup, `min` or `max`."""

    entry: Test  # whether the key is this one of a table
    member: Test  # whether it is any of them
    order: Test  # which of two numbers `min` or `max` takes


Lookup = Callable[[], LookupTests]


class Recorder(Flow):
    """All the hooks. There is one recorder, since rewritten code holds it as a constant."""

    def reset(self, steps: float) -> None:
        super().reset(steps)
        self.comparisons: list[TracedComparison] = []
        self.unwatched_callees: list[Any] = []
        self._visits: Counter[tuple[Site, bool]] = Counter()
        self._previous: dict[Test, Operand] = {}
        self._attempts: dict[Cell | None, int] = {}

    # Tests

    def compare(self, flow: Source, test: Test, left: Operand, right: Operand) -> Any:
        self._flow = left.source | right.source  # to blame, if it raises
        outcome = test.apply(left.value, right.value)
        self._flow, self._previous[test] = flow, right
        if test.member and left.source and not right.source:
            self._note_members(test.member, left, plain(right.value))
        if test.is_mirrored:
            left, right = right, left
        self._decide(test, left, right, bool(outcome) != test.site.is_negated)
        return outcome

    def previous(self, test: Test) -> Operand:
        """The middle of `a < b < c`, which is evaluated once."""
        return self._previous[test]

    def truth(self, flow: Source, test: Test, value: _T, is_result: bool) -> _T:
        holds = bool(value)
        tested = self.operand(value)
        self._flow = flow | tested.source if is_result else flow
        self._decide(test, tested, NOTHING, holds)
        return value

    def trying(self, test: Test, subject: Cell, value: object, patterns: object) -> bool:
        """A `case` comes next. It is recorded as not matching, until `matched` corrects that."""
        tested = Operand(value, simplified(self._cell(subject)))
        self._decide(test, tested, Operand(patterns, CONSTANT), False)
        return False

    def matched(self, test: Test, subject: Cell, captures: Iterable[Cell]) -> bool:
        if self.comparisons and self.comparisons[-1].site is test.site:
            self.comparisons[-1] = attrs.evolve(self.comparisons[-1], holds=True)
        for cell in captures:
            self._set(cell, self._cell(subject))
        return True

    def attempt(self, cell: Cell) -> None:
        """A `try` begins."""
        self._attempts[cell] = len(self._history)

    def handled(self, test: Test, holds: bool) -> None:
        """Record whether a handler runs. That may depend on anything that its `try` computed."""
        since = self._history[self._attempts.get(test.cell, 0) :]
        source = simplified(self.blame().union(*since) | sources.COMPUTED)
        flow = self._flow
        self._decide(test, Operand(holds, source), NOTHING, holds)
        self._flow |= flow

    # Loops

    def iterate(
        self, flow: Source, test: Test, cells: Sequence[Cell], items: Iterable[_T]
    ) -> Iterator[_T]:
        source = simplified(
            self.start() | (sources.TEXTUAL if isinstance(items, str) else CONSTANT)
        )
        self._flow = flow | source
        if isinstance(items, Sized):
            self._note_length(test, length_of(items), sources.as_length(source))  # type: ignore[arg-type]
        return self._turns(test, cells, iter(items), source, is_counted=isinstance(items, Sized))

    def _turns(
        self,
        test: Test,
        cells: Sequence[Cell],
        items: Iterator[_T],
        source: Source,
        is_counted: bool,
    ) -> Iterator[_T]:
        flow = self.start()
        for item in items:
            self._step()
            source |= self._flow  # a generator computes as it goes
            for cell in cells:
                self._set(cell, source)
            if test.cell:  # the number of turns is data, not only a decision
                self._set(test.cell, simplified(source | sources.COMPUTED))
            if not is_counted:
                self._note_length(test, is_counted := True, simplified(source))
            self._flow = flow | source
            yield item
            flow = self.start()
        if not is_counted:
            self._note_length(test, 0, simplified(source | self._flow))
        self._flow |= flow

    def _note_length(self, test: Test, length: int, source: Source) -> None:
        self._note(test.site, Relation.LESS, _ZERO, Operand(int(length), source), length > 0)

    # Calls and lookups

    def returned(self, call: Call, value: _T, lookup: Lookup, is_unused: bool) -> _T:
        """A call has returned. If its callee is not watched, guess what it did to the sources."""
        self._call, self._control = call.outer, call.local_control
        if not call.was_entered:
            callee = call.callee.value
            if isinstance(callee, _PYTHON_CALLABLES) or hasattr(callee, "cache_clear"):
                self.unwatched_callees.append(callee)
            self._flow |= (
                self._result_of(call, lookup) if call.source else sources.mark_of_call(callee)
            )
            self._note_tensor(value)
            if hasattr(value, "__next__") and not isinstance(value, (enumerate, zip)):
                self._lazy |= self._flow
            if is_unused or getattr(callee, "__name__", "") in _CHANGING_METHODS:
                self._note_changes(call)
        self._flow |= call.flow
        return self.part(value)

    def item(self, flow: Source, lookup: Lookup, table: Operand, key: Operand) -> Any:
        self._flow = self._look_up(lookup, table, key)
        value = table.value[key.value]
        self._flow |= flow
        return self.part(value)

    def _result_of(self, call: Call, lookup: Lookup) -> Source:
        callee, arguments = call.callee.value, call.arguments
        owner = Operand(getattr(callee, "__self__", None), call.callee.source)
        if callee is len:
            return sources.as_length(call.source)
        if isinstance(callee, enum.EnumMeta) and len(arguments) == 1:
            values = dict.fromkeys(map(plain, callee))
            return self._look_up(lookup, Operand(values, CONSTANT), arguments[0])
        if (
            getattr(callee, "__name__", "") == "get"
            and isinstance(owner.value, Mapping)
            and arguments
        ):
            defaults = (argument.source for argument in arguments[1:])
            return self._look_up(lookup, owner, arguments[0]).union(*defaults)
        if (callee is min or callee is max) and len(arguments) == 2:
            left, right = arguments
            if isinstance(left.value, int | float) and isinstance(right.value, int | float):
                self._note(
                    lookup().order.site, Relation.LESS, left, right, left.value < right.value
                )
        for each in (owner, *arguments):
            if not each.source and type(each.value) in (str, int):
                self.hints[each.value] = None
        return call.source | sources.mark_of_call(callee)

    def _look_up(self, lookup: Lookup, table: Operand, key: Operand) -> Source:
        """Record each entry of a constant table as a branch. Returns the source of the result."""
        entries = table.value
        is_constant = not (key.source or (isinstance(entries, Mapping) and table.source))
        if is_constant or not isinstance(entries, list | tuple | Mapping):
            is_text = isinstance(entries, str)
            return table.source | key.source | (sources.TEXTUAL if is_text else CONSTANT)
        (entry, member, _), wanted = lookup(), plain(key.value)
        keys: Any = plain(entries) if isinstance(entries, Mapping) else range(len(entries))
        if isinstance(entries, Mapping):
            self._note(member.site, Relation.IN, key, Operand(keys, table.source), wanted in keys)
        if isinstance(key.value, str) and not key.source:
            self.hints[key.value] = None
        if has_data(table.source) or not key.source:
            return table.source | key.source | sources.COMPUTED
        if len(entries) > MOST_MEMBERS or holds_opaque(wanted, Opaque.OBJECT):
            return table.source | key.source | sources.IRREGULAR
        self._note_members(entry.site, key, tuple(keys))
        return table.source | as_decision(key.source)

    # Recording

    def _note_members(self, site: Site, wanted: Operand, members: object) -> None:
        value = plain(wanted.value)
        for each in members if isinstance(members, tuple) else ():
            self._note(site, Relation.EQUAL, wanted, Operand(each, CONSTANT), each == value)

    def _decide(self, test: Test, left: Operand, right: Operand, holds: bool) -> None:
        self._step()
        source = left.source | right.source
        self._history.append(source)
        self._note(test.site, test.relation, left, right, holds)
        self._flow |= as_decision(source)
        if test.cell:
            chosen = simplified(source | sources.IRREGULAR) if test.is_loop else as_decision(source)
            self._set(test.cell, self._cell(test.cell) | chosen)

    def _note(
        self, site: Site, relation: Relation, left: Operand, right: Operand, holds: bool
    ) -> None:
        self._visits[site, holds] += 1
        if self._visits[site, holds] <= _MOST_VISITS:
            values, sides = (plain(left.value), plain(right.value)), (left.source, right.source)
            self.comparisons.append(TracedComparison(site, relation, *values, holds, sides))


RECORDER = Recorder()
