"""Code whose result depends on when Python reads or assigns something. `n` is 7.

Each `assert` gives Python's answer, and so the C++ must give it too.
"""

# ruff: noqa: RUF018 (`:=` in an assert)

import enum
from collections import deque

from gentask import ge

SETTINGS = {"size": 1, "name": "x"}


class Mode(str, enum.Enum):
    FAST = "fast"


class Size:
    def __eq__(self, other):
        return True

    def __lt__(self, other):
        return True


class OddSize(Size):
    def __eq__(self, other):
        return False

    def __gt__(self, other):
        return False


class Ranked:
    def __init__(self, calls):
        self.calls = calls

    def __lt__(self, other):
        self.calls.append(0)
        return False


def _second(items):
    next(items)
    return next(items)


def _noted(calls, value):
    calls.append(1)
    return value


def _list_or_none(n):
    return [n] if n else None


def _nested_list(n):
    return (n, ([n], "a")), 0


def _one_at_first(index):
    return None if index else 1


def running_total(context, n):
    total = 0
    assert [total := total + 0.5 for _ in range(3)] == [0.5, 1, 1.5]
    count = 0
    assert any((count := count + 0.5) > 1 for _ in range(n))
    return total, count


def running_text(context, n):
    text = n
    assert [str(text := f"{text}a") for _ in range(3)] == ["7a", "7aa", "7aaa"]
    return text


def none_from_an_earlier_item_fails(context, n):
    last = 1
    return [last := _one_at_first(index) for index in range(n) if last + 1]


def handler_sees_half_of_an_assignment(context, n):
    size, items = 1, [0]
    try:
        size, items[n], size = None, 1, 2
    except IndexError:
        assert size is None
    return size


def failed_pattern_assigns_nothing(context, n):
    found = 0
    match [1, n], 2:
        case (([found, 1] | [1, found]), 3) | ([found, 1], _):
            return -1
    assert found == 0
    match [1, n], 2:
        case (([found, 1] | [1, found]), 2):
            assert found == 7
    return found


def subject_is_read_once(context, n):
    def change():
        nonlocal n
        n += 1
        return False

    match n:
        case 7 if change():
            pass
        case 7:
            return n
    raise ge.GenTaskError("the subject was read again")


def deque_matches_a_sequence_pattern(context, n):
    match deque([n, 2]):
        case [first, second]:
            return first + second, deque([n]).__class__.__name__
    raise ge.GenTaskError("it did not match")


def set_grows_while_it_is_updated(context, n):
    first, second = {0}, {0}
    first.update(number for number in range(n) if len(first) < 3)
    second.update(filter(lambda _: len(second) < 3, range(n)))
    assert first == second == {0, 1, 2}
    first.difference_update(number for number in range(n) if len(first) > 1)
    first.update(number + 1 for number in first & second)
    return sorted(first)


def arguments_come_before_any_update(context, n):
    table, members = {"a": 1}, {1}
    table.update({"a": n}, b=table["a"])
    members.update([n], [len(members) + 10])
    assert table == {"a": 7, "b": 1} and members == {1, 7, 11}
    return dict(table, c=table.pop("b"))


def later_argument_changes_an_earlier_one(context, n):
    first, second, third = [n], [n], [n]
    assert "{}{}".format(first, first.pop()) == "[]7"  # noqa: UP032
    assert "%s%d" % (second, second.pop()) == "[]7"  # noqa: UP031
    by_version = "%s%s" % (third, third.pop())  # noqa: UP031
    table, members = {1: 2, 3: 4, 5: 6}, {1, 2}
    assert sum(table.values(), table.pop(1)) == 12
    assert min(table, default=table.pop(3)) == 5
    assert sorted(members, reverse=bool(members.add(n))) == [1, 2, 7]
    assert {0}.union(members, [members.discard(1) or 0]) == {0, 2, 7}
    return table, by_version


def subclass_is_asked_first(context, n):
    answers = Size() == OddSize(), Size() != OddSize(), Size() < OddSize(), OddSize() < Size()
    assert answers == (False, True, False, True)
    return answers


def constant_containers_are_still_evaluated(context, n):
    calls = []
    assert "size" in _noted(calls, SETTINGS)
    names = [mode.name for mode in _noted(calls, Mode)]
    assert len(calls) == 2
    return names


def default_keeps_the_value_of_its_turn(context, n):
    readers = [lambda index=index: index for index in range(3)]
    assert [read() for read in readers] == [0, 1, 2]
    return len(readers)


def returned_list_is_widened_later(context, n):
    items = _list_or_none(n)
    items.append(None)
    nested = _nested_list(n)
    nested[0][1][0].append(0.5)
    assert items == [7, None] and nested[0][1][0] == [7, 0.5]
    return items, nested


def percent_shows_the_member(context, n):
    return "%s" % Mode.FAST, "is " + Mode.FAST  # noqa: UP031


def stop_inside_a_generator_is_a_runtime_error(context, n):
    caught, kept = [], []
    for form in range(7):
        items = iter([n, n, n])
        try:
            if form == 0:
                tuple(next(items) for _ in range(n))
            elif form == 1:
                sum(_second(items) for _ in range(n))
            elif form == 2:
                kept.extend(next(items) for _ in range(n))
            elif form == 3:
                next(index for index in range(n) if next(items) < 0)
            elif form == 4:  # a list comprehension is no generator
                kept = [next(items) for _ in range(n)]
            elif form == 5:  # the first iterable is evaluated outside the generator
                sum(index for index in range(_second(items) + _second(items)))
            else:
                next(index for index in items if index < next(iter([n])))
        except RuntimeError:
            caught.append("runtime")
        except StopIteration:
            caught.append("stop")
    assert caught == ["runtime"] * 4 + ["stop"] * 3 and kept == [7, 7, 7]
    return caught


def generator_stops_at_the_first_none(context, n):
    counts = []
    for form in range(5):
        calls, sizes = [], [1, None, 2, n]
        try:
            if form == 0:
                sum(_noted(calls, size) for size in sizes)
            elif form == 1:
                min(_noted(calls, size) for size in sizes)
            elif form == 2:
                max((_noted(calls, (0, size)) for size in sizes), default=None)
            elif form == 3:
                sum(_noted(calls, size) for size in [0.5, None, 2.5])
            else:
                sorted(_noted(calls, size) for size in sizes)
        except TypeError:
            counts.append(len(calls))
    assert counts == [2, 2, 2, 2, 4]
    return counts


def none_fails_before_a_later_item_does(context, n):
    rest = iter([1, None, 2, n])
    try:
        sum(rest)
    except TypeError:
        assert list(rest) == [2, 7]
    try:
        return max([1, None][index] for index in range(n))
    except TypeError:
        return -1


def items_are_compared_as_they_come(context, n):
    calls, row = [], []
    min(_noted(calls, Ranked(calls)) for _ in range(3))
    assert calls == [1, 1, 0, 1, 0]
    smallest = min(_noted(row, row) if index != 1 else [1, 0] for index in range(3))
    assert smallest == [1, 1]  # it was [1] when it was compared with [1, 0]
    return calls
