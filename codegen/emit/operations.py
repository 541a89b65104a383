"""The one table that spells the IR's operations in C++."""

import enum

import attrs

from gentask.codegen.emit.api_names import support_class
from gentask.codegen.ir import Access, ApiOp, Op, Operation
from gentask.codegen.text import camel_case


class Form(enum.Enum):
    """The syntax in which an operation takes its operands."""

    FUNCTION = enum.auto()
    TEMPLATE = enum.auto()  # a function that takes its result's type in angle brackets
    METHOD = enum.auto()  # the first operand is the object
    INFIX = enum.auto()
    PREFIX = enum.auto()
    INDEX = enum.auto()
    BRACES = enum.auto()  # a function that takes its operands as one braced list
    FIELD = enum.auto()  # a member of the `Late` that holds a record's field
    SELF = enum.auto()  # a function that takes a lambda, which makes the recursive call
    OPERAND = enum.auto()  # the operand alone
    TYPE = enum.auto()  # the constructor of its result's type


@attrs.frozen
class Spelling:
    form: Form
    text: str
    deduces: bool = False  # it is a template, so each operand needs its exact type


FUNCTION, TEMPLATE, METHOD, INFIX, PREFIX, INDEX, BRACES, FIELD, SELF, OPERAND, TYPE = Form

SPELLINGS = {
    # Logic and comparisons
    Op.NOT: Spelling(PREFIX, "!"),
    Op.AND: Spelling(INFIX, "&&"),
    Op.OR: Spelling(INFIX, "||"),
    Op.TRUTH: Spelling(FUNCTION, "Truthy", deduces=True),
    Op.EQUAL: Spelling(INFIX, "=="),
    Op.NOT_EQUAL: Spelling(INFIX, "!="),
    Op.LESS: Spelling(INFIX, "<"),
    Op.LESS_EQUAL: Spelling(INFIX, "<="),
    Op.GREATER: Spelling(INFIX, ">"),
    Op.GREATER_EQUAL: Spelling(INFIX, ">="),
    # Values that may be None
    Op.HAS_VALUE: Spelling(METHOD, "HasValue"),
    Op.UNWRAP: Spelling(METHOD, "Value"),
    Op.KNOWN_VALUE: Spelling(PREFIX, "*"),
    Op.VALUE_OR: Spelling(METHOD, "Or"),
    # Integers
    Op.INT_OF_BOOL: Spelling(FUNCTION, "Int"),
    Op.NEGATE: Spelling(PREFIX, "-"),
    Op.INVERT: Spelling(PREFIX, "~"),
    Op.ADD: Spelling(INFIX, "+"),
    Op.SUBTRACT: Spelling(INFIX, "-"),
    Op.MULTIPLY: Spelling(INFIX, "*"),
    Op.FLOOR_DIV: Spelling(FUNCTION, "FloorDiv"),
    Op.FLOOR_MOD: Spelling(FUNCTION, "FloorMod"),
    Op.POWER: Spelling(FUNCTION, "Power"),
    Op.SHIFT_LEFT: Spelling(INFIX, "<<"),
    Op.SHIFT_RIGHT: Spelling(INFIX, ">>"),
    Op.BIT_AND: Spelling(INFIX, "&"),
    Op.BIT_OR: Spelling(INFIX, "|"),
    Op.BIT_XOR: Spelling(INFIX, "^"),
    Op.ABS: Spelling(FUNCTION, "Abs"),
    Op.BIT_LENGTH: Spelling(FUNCTION, "BitLength"),
    Op.MIN: Spelling(FUNCTION, "Min"),
    Op.MAX: Spelling(FUNCTION, "Max"),
    Op.PACK: Spelling(FUNCTION, "Pack"),
    Op.UNPACK: Spelling(TEMPLATE, "Unpack"),
    # Floats
    Op.INT_AS_FLOAT: Spelling(FUNCTION, "Float"),
    Op.AS_REAL: Spelling(METHOD, "Real"),
    Op.IS_INT: Spelling(METHOD, "IsInt"),
    Op.FLOAT_AS_INT: Spelling(METHOD, "Whole"),
    Op.KNOWN_INT: Spelling(METHOD, "Whole"),
    Op.LOW_END: Spelling(METHOD, "LowEnd"),
    Op.DIVIDE: Spelling(INFIX, "/"),
    Op.FLOOR: Spelling(FUNCTION, "Floor"),
    Op.CEIL: Spelling(FUNCTION, "Ceil"),
    Op.TRUNCATE: Spelling(FUNCTION, "Trunc"),
    Op.ROUND: Spelling(FUNCTION, "Round"),
    Op.EXP: Spelling(FUNCTION, "Exp"),
    Op.LOG: Spelling(FUNCTION, "Log"),
    Op.LOG2: Spelling(FUNCTION, "Log2"),
    Op.SQRT: Spelling(FUNCTION, "Sqrt"),
    Op.SINGLE_BITS: Spelling(FUNCTION, "SingleBits"),
    Op.DOUBLE_BITS: Spelling(FUNCTION, "DoubleBits"),
    Op.PRINTED: Spelling(FUNCTION, "Printed"),
    Op.FROM_DECIMAL: Spelling(FUNCTION, "FromDecimal"),
    # Lists, and text where it has the same operation
    Op.LEN: Spelling(METHOD, "Len"),
    Op.ITEM: Spelling(INDEX, "[]"),
    Op.SLICE: Spelling(METHOD, "Slice"),
    Op.COPY: Spelling(METHOD, "Copy"),
    Op.REPEAT: Spelling(METHOD, "Repeat"),
    Op.CONCATENATE: Spelling(INFIX, "+"),
    Op.SORTED: Spelling(FUNCTION, "Sorted", deduces=True),
    Op.OF_LENGTH: Spelling(METHOD, "OfLength"),
    Op.CONTAINS: Spelling(METHOD, "Contains", deduces=True),
    Op.COUNT: Spelling(METHOD, "Count", deduces=True),
    Op.INDEX: Spelling(METHOD, "Index", deduces=True),
    Op.SUM: Spelling(FUNCTION, "Sum"),
    Op.MIN_ITEM: Spelling(FUNCTION, "Min", deduces=True),
    Op.MAX_ITEM: Spelling(FUNCTION, "Max", deduces=True),
    Op.SET_ITEM: Spelling(METHOD, "SetItem"),
    Op.SET_SLICE: Spelling(METHOD, "SetSlice"),
    Op.APPEND: Spelling(METHOD, "Append"),
    Op.INSERT: Spelling(METHOD, "Insert"),
    Op.EXTEND: Spelling(METHOD, "Extend"),
    Op.REMOVE: Spelling(METHOD, "Remove", deduces=True),
    Op.POP: Spelling(METHOD, "Pop"),
    Op.CLEAR: Spelling(METHOD, "Clear"),
    Op.REVERSE: Spelling(METHOD, "Reverse"),
    Op.SORT: Spelling(METHOD, "Sort"),
    Op.COLLECT: Spelling(METHOD, "Append"),
    Op.COLLECT_ALL: Spelling(METHOD, "Extend"),
    # Dicts and sets
    Op.KEYS: Spelling(METHOD, "Keys"),
    Op.VALUES: Spelling(METHOD, "Values"),
    Op.ENTRIES: Spelling(METHOD, "Entries"),
    Op.LOOK_UP: Spelling(METHOD, "At", deduces=True),
    Op.GET: Spelling(METHOD, "Get", deduces=True),
    Op.PUT: Spelling(METHOD, "Put"),
    Op.POP_KEY: Spelling(METHOD, "Pop", deduces=True),
    Op.ADD_MEMBER: Spelling(METHOD, "Add"),
    Op.COLLECT_ENTRY: Spelling(METHOD, "Put"),
    Op.COLLECT_MEMBER: Spelling(METHOD, "Add"),
    # Iteration
    Op.RANGE: Spelling(FUNCTION, "Range"),
    Op.IN_RANGE: Spelling(METHOD, "Contains"),
    Op.ITERATOR: Spelling(FUNCTION, "Iter", deduces=True),
    Op.ENUMERATE: Spelling(FUNCTION, "Enumerate"),
    Op.ZIP: Spelling(FUNCTION, "Zip"),
    Op.REVERSED: Spelling(FUNCTION, "Reversed"),
    Op.TO_LIST: Spelling(FUNCTION, "ToList"),
    Op.NEXT: Spelling(METHOD, "Next"),
    Op.ADVANCE: Spelling(METHOD, "Advance"),
    # Objects and exceptions
    Op.RECURSE: Spelling(SELF, "Recurse"),
    Op.RETYPE: Spelling(OPERAND, ""),
    Op.PLACEHOLDER: Spelling(TYPE, ""),
    Op.IS_SET: Spelling(FIELD, "is_set"),
    Op.SAME: Spelling(FUNCTION, "Same"),
    Op.MAKE_ERROR: Spelling(FUNCTION, "MakeFailure"),
    Op.THROW: Spelling(FUNCTION, "Rethrow"),
    Op.IS_ERROR: Spelling(METHOD, "Is"),
    Op.ERROR_TEXT: Spelling(FUNCTION, "ReasonOf"),
    Op.ERROR_STATUS: Spelling(FUNCTION, "StatusOf"),
    # Text
    Op.CHARACTERS: Spelling(METHOD, "Characters"),
    Op.TEXTS: Spelling(BRACES, "Texts"),
    Op.HAS_PART: Spelling(METHOD, "Contains"),
    Op.JOIN: Spelling(METHOD, "Join"),
    Op.STARTS_WITH: Spelling(METHOD, "StartsWith"),
    Op.ENDS_WITH: Spelling(METHOD, "EndsWith"),
    Op.FIND: Spelling(METHOD, "Find"),
    Op.COUNT_PARTS: Spelling(METHOD, "Count"),
    Op.REPLACE: Spelling(METHOD, "Replace"),
    Op.SPLIT: Spelling(METHOD, "Split"),
    Op.FORMAT: Spelling(FUNCTION, "Concat"),
    Op.DIGITS: Spelling(FUNCTION, "Digits"),
    Op.QUOTED: Spelling(FUNCTION, "Quoted"),
    Op.ATOI: Spelling(FUNCTION, "Atoi"),
    Op.CODE_POINT: Spelling(FUNCTION, "Ord"),
    Op.CHARACTER: Spelling(FUNCTION, "Chr"),
    Op.UTF8: Spelling(FUNCTION, "BytesOfText"),
    Op.BYTE_VALUES: Spelling(FUNCTION, "ValuesOfBytes"),
    Op.FROM_BYTE_VALUES: Spelling(FUNCTION, "BytesOfValues"),
    Op.BEYOND_CPP: Spelling(FUNCTION, "FailBeyondCpp"),
    # Logging
    Op.LOG_DEBUG: Spelling(FUNCTION, "LogDebug"),
    Op.LOG_INFO: Spelling(FUNCTION, "LogInfo"),
    Op.LOG_WARNING: Spelling(FUNCTION, "LogWarning"),
    Op.LOG_ERROR: Spelling(FUNCTION, "LogError"),
}


def spelling_of(operation: Operation) -> Spelling:
    return _api_spelling(operation) if isinstance(operation, ApiOp) else SPELLINGS[operation]


def _api_spelling(member: ApiOp) -> Spelling:
    """The C++ name of a member of the API. This reverses the naming rule of docs/names.md."""
    name = member.name
    match member.access:
        case Access.CONSTRUCTOR:
            return Spelling(FUNCTION, support_class(member.owner))
        case Access.STATIC_METHOD:
            return Spelling(FUNCTION, f"{support_class(member.owner)}::{camel_case(name)}")
        case Access.GETTER if not name.startswith("is_"):
            name = f"get_{name}"
        case Access.SETTER:
            name = f"set_{name}"
    return Spelling(METHOD, camel_case(name))
