"""The operations that a program can apply, and how much their order matters."""

# ruff: noqa: PIE796 (rows that look equal are not aliases; see `_Row`)

import enum
from typing import TypeAlias

import attrs


class Effect(enum.IntEnum):
    """How much it matters when an expression is evaluated."""

    PURE = 0
    READS = 1  # it reads something that can change, or it can fail
    WRITES = 2  # it changes something, or can fail with a status or message of its own


PURE, READS, WRITES = Effect


@attrs.frozen(eq=False)
class _Row:
    """The value of an `Op`. Rows compare by identity, so equal ones do not become aliases."""

    effect: Effect
    makes_container: bool = False


class Op(enum.Enum):
    """One of Python's built-in operations. `emit/operations.py` spells each."""

    @property
    def effect(self) -> Effect:
        return self.value.effect

    @property
    def makes_container(self) -> bool:
        """Whether its result is a new container, to which nothing else refers."""
        return self.value.makes_container

    # Logic and comparisons
    NOT = _Row(PURE)
    AND = _Row(PURE)
    OR = _Row(PURE)
    TRUTH = _Row(READS)
    EQUAL = _Row(READS)
    NOT_EQUAL = _Row(READS)
    LESS = _Row(READS)
    LESS_EQUAL = _Row(READS)
    GREATER = _Row(READS)
    GREATER_EQUAL = _Row(READS)

    # Values that may be None
    HAS_VALUE = _Row(PURE)
    UNWRAP = _Row(READS)  # fails on None; an optional second operand is the exception class
    KNOWN_VALUE = _Row(PURE)  # the value, where the code has ruled out None
    VALUE_OR = _Row(READS)

    # Integers
    INT_OF_BOOL = _Row(PURE)
    NEGATE = _Row(READS)
    INVERT = _Row(READS)
    ADD = _Row(READS)
    SUBTRACT = _Row(READS)
    MULTIPLY = _Row(READS)
    FLOOR_DIV = _Row(READS)
    FLOOR_MOD = _Row(READS)
    POWER = _Row(READS)
    SHIFT_LEFT = _Row(READS)
    SHIFT_RIGHT = _Row(READS)
    BIT_AND = _Row(READS)
    BIT_OR = _Row(READS)
    BIT_XOR = _Row(READS)
    ABS = _Row(READS)
    BIT_LENGTH = _Row(PURE)
    MIN = _Row(READS)
    MAX = _Row(READS)
    PACK = _Row(PURE)
    UNPACK = _Row(READS)

    # Floats. The arithmetic of integers above applies to them too.
    INT_AS_FLOAT = _Row(PURE)  # an int in a variable of type float, where it stays an int
    AS_REAL = _Row(PURE)  # `float(x)`
    IS_INT = _Row(PURE)
    FLOAT_AS_INT = _Row(READS)  # fails unless it is an int
    KNOWN_INT = _Row(PURE)  # FLOAT_AS_INT, where the code has ruled out a real float
    LOW_END = _Row(PURE)  # the lower of the two values that an uncertain last bit allows
    DIVIDE = _Row(READS)
    FLOOR = _Row(READS)
    CEIL = _Row(READS)
    TRUNCATE = _Row(READS)
    ROUND = _Row(READS)
    EXP = _Row(READS)
    LOG = _Row(READS)
    LOG2 = _Row(READS)
    SQRT = _Row(READS)
    SINGLE_BITS = _Row(READS)
    DOUBLE_BITS = _Row(READS)
    PRINTED = _Row(READS)
    FROM_DECIMAL = _Row(READS)

    # Lists, and text where it has the same operation
    LEN = _Row(READS)
    ITEM = _Row(READS)
    SLICE = _Row(READS, makes_container=True)
    COPY = _Row(READS, makes_container=True)
    REPEAT = _Row(READS, makes_container=True)
    CONCATENATE = _Row(READS, makes_container=True)
    SORTED = _Row(READS, makes_container=True)
    OF_LENGTH = _Row(READS)  # the list itself; it fails unless the list has this length
    CONTAINS = _Row(READS)
    COUNT = _Row(READS)
    INDEX = _Row(READS)
    SUM = _Row(READS)
    MIN_ITEM = _Row(READS)
    MAX_ITEM = _Row(READS)
    SET_ITEM = _Row(WRITES)
    SET_SLICE = _Row(WRITES)
    APPEND = _Row(WRITES)
    INSERT = _Row(WRITES)
    EXTEND = _Row(WRITES)
    REMOVE = _Row(WRITES)
    POP = _Row(WRITES)
    CLEAR = _Row(WRITES)
    REVERSE = _Row(WRITES)
    SORT = _Row(WRITES)
    COLLECT = _Row(PURE)  # APPEND, to a new list that nothing else can see yet
    COLLECT_ALL = _Row(READS)  # EXTEND, to such a list

    # Dicts and sets
    KEYS = _Row(READS)
    VALUES = _Row(READS)
    ENTRIES = _Row(READS)
    LOOK_UP = _Row(READS)  # `table[key]`
    GET = _Row(READS)
    PUT = _Row(WRITES)
    POP_KEY = _Row(WRITES)
    ADD_MEMBER = _Row(WRITES)
    COLLECT_ENTRY = _Row(PURE)  # PUT, to a new dict that nothing else can see yet
    COLLECT_MEMBER = _Row(PURE)  # ADD_MEMBER, to such a set

    # Iteration
    RANGE = _Row(READS)
    IN_RANGE = _Row(PURE)
    ITERATOR = _Row(READS)
    ENUMERATE = _Row(READS)
    ZIP = _Row(READS)
    REVERSED = _Row(READS)
    TO_LIST = _Row(READS, makes_container=True)
    NEXT = _Row(WRITES)
    ADVANCE = _Row(WRITES)  # puts the next item in the second operand; false if there is none

    # Objects and exceptions
    RECURSE = _Row(WRITES)  # the current function calls itself
    RETYPE = _Row(PURE)  # the same value, under another type that has the same storage
    PLACEHOLDER = _Row(PURE)  # some value of the type, which nothing will read
    IS_SET = _Row(READS)  # whether a late field has been set
    SAME = _Row(PURE)  # `a is b`
    MAKE_ERROR = _Row(READS)
    THROW = _Row(WRITES)
    IS_ERROR = _Row(PURE)
    ERROR_TEXT = _Row(PURE)
    ERROR_STATUS = _Row(PURE)

    # Text
    CHARACTERS = _Row(PURE)
    TEXTS = _Row(PURE)  # a new list of these literals
    HAS_PART = _Row(PURE)
    JOIN = _Row(READS)
    STARTS_WITH = _Row(READS)
    ENDS_WITH = _Row(READS)
    FIND = _Row(READS)
    COUNT_PARTS = _Row(READS)
    REPLACE = _Row(READS)
    SPLIT = _Row(READS)
    FORMAT = _Row(PURE)  # the text of each operand, joined
    DIGITS = _Row(PURE)
    QUOTED = _Row(PURE)
    ATOI = _Row(PURE)
    CODE_POINT = _Row(READS)
    CHARACTER = _Row(READS)
    UTF8 = _Row(PURE)
    BYTE_VALUES = _Row(PURE)
    FROM_BYTE_VALUES = _Row(READS)
    BEYOND_CPP = _Row(WRITES)  # fails where Python would go on

    # Logging
    LOG_DEBUG = _Row(WRITES)
    LOG_INFO = _Row(WRITES)
    LOG_WARNING = _Row(WRITES)
    LOG_ERROR = _Row(WRITES)


# These only read. They can fail only on a float with an uncertain last bit, or on a huge range.
CANNOT_FAIL = frozenset(
    {Op.TRUTH, Op.VALUE_OR, Op.MIN, Op.MAX, Op.LEN, Op.GET, Op.CONTAINS, Op.COUNT}
    | {Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.LESS_EQUAL, Op.GREATER, Op.GREATER_EQUAL}
    | {Op.SLICE, Op.COPY, Op.CONCATENATE, Op.JOIN, Op.STARTS_WITH, Op.ENDS_WITH, Op.FIND}
)


class Access(enum.Enum):
    """How a member of GE's API is used. All but the first two take the object as an operand."""

    CONSTRUCTOR = enum.auto()
    STATIC_METHOD = enum.auto()
    METHOD = enum.auto()
    GETTER = enum.auto()
    SETTER = enum.auto()


@attrs.frozen
class ApiOp:
    """A member of GE's API, by its Python name. `codegen/api.py` lists them."""

    owner: type
    name: str
    access: Access
    effect: Effect


Operation: TypeAlias = Op | ApiOp
