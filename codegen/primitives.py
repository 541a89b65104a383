"""Python's built-in operations, as the support header spells them."""

import ast

from gentask.codegen.ir import Effect, Form, Primitive

PURE, READS, WRITES = Effect


def method(cpp: str, effect: Effect = PURE, *, deduces: bool = False) -> Primitive:
    return Primitive(cpp, Form.METHOD, effect, deduces)


def function(cpp: str, effect: Effect = PURE, *, deduces: bool = False) -> Primitive:
    return Primitive(cpp, Form.FUNCTION, effect, deduces)


def infix(cpp: str, effect: Effect = PURE) -> Primitive:
    return Primitive(cpp, Form.INFIX, effect)


NOT = Primitive("!", Form.PREFIX, PURE)
AND, OR = infix("&&"), infix("||")
TRUTHY = function("Truthy", READS, deduces=True)
COMPARISONS: dict[type[ast.cmpop], str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}

HAS_VALUE = method("HasValue")
VALUE = method("Value", READS)  # fails on None
KNOWN_VALUE = Primitive("*", Form.PREFIX, PURE)
VALUE_OR = method("Or", READS)

INT_OF_BOOL = function("Int")
NEGATE, INVERT = Primitive("-", Form.PREFIX, READS), Primitive("~", Form.PREFIX, READS)
ARITHMETIC: dict[type[ast.operator], Primitive] = {
    ast.Add: infix("+", READS),
    ast.Sub: infix("-", READS),
    ast.Mult: infix("*", READS),
    ast.FloorDiv: function("FloorDiv", READS),
    ast.Mod: function("FloorMod", READS),
    ast.Pow: function("Power", READS),
    ast.LShift: infix("<<", READS),
    ast.RShift: infix(">>", READS),
    ast.BitAnd: infix("&", READS),
    ast.BitOr: infix("|", READS),
    ast.BitXor: infix("^", READS),
}
ABS, BIT_LENGTH = function("Abs"), function("BitLength")
SUM = function("Sum", READS)
MIN, MAX = function("Min", READS), function("Max", READS)
MIN_ITEM, MAX_ITEM = function("Min", READS, deduces=True), function("Max", READS, deduces=True)
PACK = function("Pack")
UNPACK = function("Unpack<{type}>", READS)

LEN = method("Len", READS)
ITEM = Primitive("[]", Form.INDEX, READS)
SLICE, COPY, REPEAT = method("Slice", READS), method("Copy", READS), method("Repeat", READS)
OF_LENGTH = method("OfLength", READS)
CONCATENATE = infix("+", READS)
CONTAINS = method("Contains", READS, deduces=True)
SEARCHES = {
    "count": method("Count", READS, deduces=True),
    "index": method("Index", READS, deduces=True),
    "remove": method("Remove", WRITES, deduces=True),
}
SET_ITEM, SET_SLICE = method("Set", WRITES), method("SetSlice", WRITES)
APPEND, INSERT, EXTEND = (
    method("Append", WRITES),
    method("Insert", WRITES),
    method("Extend", WRITES),
)
POP, CLEAR, REVERSE = method("Pop", WRITES), method("Clear", WRITES), method("Reverse", WRITES)
SORT, SORTED = method("Sort", WRITES), function("Sorted", READS, deduces=True)
# For a list in the making, which nothing else can see.
COLLECT, COLLECT_ALL = method("Append"), method("Extend", READS)

UNIQUE, TO_DICT = method("Unique", READS), function("ToDict", READS)
KEYS, VALUES = method("Keys"), method("Values")
LOOK_UP, GET = method("At", READS, deduces=True), method("Get", deduces=True)

RANGE, IN_RANGE = function("Range", READS), function("InRange")
ENUMERATE, ZIP = function("Enumerate", READS), function("Zip", READS)
REVERSED, TO_LIST = function("Reversed", READS), function("ToList", READS)
NEW_LISTS = (SLICE, COPY, REPEAT, CONCATENATE, SORTED, TO_LIST)

CHARACTERS, HAS_PART, JOIN = method("Characters"), method("Contains"), method("Join", READS)
CONCAT, DIGITS, QUOTED = function("Concat"), function("Digits"), function("Quoted")
ATOI = function("Atoi")
LOGS = {
    "debug": function("LogDebug", WRITES),
    "info": function("LogInfo", WRITES),
    "warning": function("LogWarning", WRITES),
    "error": function("LogError", WRITES),
    "critical": function("LogError", WRITES),
}
