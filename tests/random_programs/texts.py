"""The fixed parts of a batch's module."""

HEAD = """
import bisect
import collections
import contextlib
import dataclasses
import enum
import functools
import itertools
import logging
import math
import re
import struct
from operator import itemgetter, xor
from typing import Callable, NamedTuple

import attrs

from gentask import ge
from gentask.ge import ArgDescInfo, ArgDescType, ArgsFormatSerializer, KernelLaunchInfo

n = 3  # for the functions that have no parameter of this name
BIG = 2**63 - 1
PRIMES = (2, 3, 5, 7)
FROZEN = [4, -1, 0]
WORDS = {"a", "", "é"}
TABLE = {"a": 1, "": -2, "??/": 3}
SIZES = {"a": 0.5, "ab": 4}


class Pair(NamedTuple):
    number: int
    text: str = "none"

    def doubled(self) -> str:
        return self.text * 2


class Refused(ValueError):
    pass


PAIRS = {1: Pair(1, "one"), -1: Pair(-1)}


def noted(out, value):
    out.append(f"<{value}>")
    return value


def push(items: list[int], value: int) -> int:
    if len(items) < 9:
        items.insert(0, value)
    return len(items)


def pick(first, second=None, *, third: int = 7):
    if second is None:
        return first
    return second if second > third else None


def split(number: int) -> tuple[int, str]:
    return number // 3, f"{number % 3}"


def count_if(items, test: Callable[[int], bool]) -> int:
    return sum(1 for item in items if test(item))


def is_odd(number: int) -> bool:
    return number % 2 == 1


def halved(number):
    return number // 2


def last_digit(number):
    return number % 10


def largest(first, *others):
    return max([first, *others])


def remainder_of(divisor):
    return lambda number: number % divisor


def countdown(out, start):
    for number in range(start % 4, 0, -1):
        out.append("tick")
        yield number


def both(out, first, second):
    yield from first
    out.append("between")
    yield from second


@contextlib.contextmanager
def section(out, name):
    out.append(f"({name}")
    try:
        yield len(name)
    finally:
        out.append(")")


def traced(function):
    @functools.wraps(function)
    def wrapper(out, *args, **kwargs):
        out.append(function.__name__)
        return function(*args, **kwargs)

    return wrapper


@traced
def remainder(number, divisor=3):
    return number % divisor


def option(name, **values):
    return values.get(name, -1)


def kind_of(value):
    return "text" if isinstance(value, str) else "int" if isinstance(value, int) else "other"


NUMBER = re.compile(r"(-?[0-9]+)(x)?")
SETTINGS = {"size": 4, "name": "é"}
STEPS = {"a": halved, "": last_digit}


def refuse(arg: ArgDescInfo, value: int) -> int:
    arg.set_custom_value(value)
    return value


def shown(items):
    return ",".join(str(item) for item in items)
"""

OPERATOR = """
op = ge.Operator("Random", attrs=[ge.Attr("program", int), ge.Attr("a", int)])


def choose(context, tasks, out, n, program):
{calls}


def run(context, tasks):
    out: list[str] = []
    kernel = tasks[0]
    n, program = context.get_int_attr_val("a") or 0, context.get_int_attr_val("program") or 0
{attempt}
    kernel.set_args_format("|".join(out))
"""

CALL = "choose(context, tasks, out, n, program)"
# What a program wrote before it failed counts too, and so does the class of the exception.
ATTEMPT = f"    try:\n        {CALL}\n" + "".join(
    f"    except {name}:\n        out.append('{name}')\n"
    for name in (
        "ZeroDivisionError",
        "IndexError",
        "KeyError",
        "ValueError",
        "OverflowError",
        "NameError",
    )
)

TRANSLATED = "op.generate_task(run)\n"
WATCHED = """
EXCUSES = []


class Stop(BaseException):
    pass


def must_fit(value):
    if value != value or (isinstance(value, int) and not -(2**63) <= value < 2**64):
        raise Stop
    return value


def may_fail(value):
    if isinstance(value, list):
        is_safe = math.prod(max(abs(item), 2) for item in value) < 2**63
    else:
        is_safe = value.isascii() and len(value) < 12 if isinstance(value, str) else False
    if not is_safe:
        EXCUSES.append(value)
    return value


@op.generate_task
def watched(context, tasks):
    try:
        run(context, tasks)
    except Stop:
        raise ge.GenTaskError("this is beyond the C++") from None
"""
