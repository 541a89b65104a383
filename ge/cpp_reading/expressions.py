"""The values of constant C++ expressions, from tree-sitter's syntax tree."""

import codecs
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from gentask.ge.definition import DTYPES, FORMATS, ITEM_KINDS, DataType

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

LIST_ITEMS = 4_096  # in one list, with those of the lists in it

Scope = Mapping[str, Any]
UNKNOWN = object()  # in a scope, the value of a name that cannot be worked out
# The type of value that each of these kinds of attribute holds.
SCALAR_KINDS: dict[str, type] = {"Int": int, "Float": float, "Bool": bool, "Type": DataType}
SCALAR_KINDS |= {"String": str, "AscendString": str}
_OPAQUE_KINDS = ("Tensor", "NamedAttrs")

_FLOAT_MAX = 3.4028234663852886e38
_CONSTANTS: dict[str, Any] = {
    **DTYPES,
    **FORMATS,
    "DT_MAX": max(DTYPES.values()) + 1,
    "UNKNOWN_DIM": -1,
    "UNKNOWN_DIM_NUM": -2,
    "UNKNOWN_SHAPE": [-1],
    "UNKNOWN_RANK": [-2],
    **{f"INT{bits}_MAX": 2 ** (bits - 1) - 1 for bits in (8, 16, 32, 64)},
    **{f"INT{bits}_MIN": -(2 ** (bits - 1)) for bits in (8, 16, 32, 64)},
    **{f"UINT{bits}_MAX": 2**bits - 1 for bits in (8, 16, 32)},
    "INT_MAX": 2**31 - 1,
    "INT_MIN": -(2**31),
    "FLT_MAX": _FLOAT_MAX,
    "FLT_MIN": 2.0**-126,
    "FLT_EPSILON": 2.0**-23,
    "INFINITY": math.inf,
    "NAN": math.nan,
}
_NUMERIC_LIMITS = {
    "float": {"max": _FLOAT_MAX, "lowest": -_FLOAT_MAX, "min": 2.0**-126, "epsilon": 2.0**-23}
    | {"infinity": math.inf, "quiet_NaN": math.nan},
    **{
        name: {"max": 2**bits - 1, "min": -(2**bits), "lowest": -(2**bits)}
        for name, bits in (("int", 31), ("int32_t", 31), ("int64_t", 63))
    },
}
_UNARY: dict[str, Callable[[Any], Any]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
    "!": operator.not_,
}
_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if float in (type(a), type(b)) else _truncated(a, b),
    "%": lambda a, b: a - b * _truncated(a, b),
    "<<": lambda a, b: a << range(64).index(b),
    ">>": operator.rshift,
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
WORD_OPERATORS = {"and": "&&", "or": "||", "not": "!", "not_eq": "!="}
WORD_OPERATORS |= {"bitand": "&", "bitor": "|", "xor": "^", "compl": "~"}
_METHODS: dict[str, Callable[[Any], Any]] = {
    "size": lambda of: len(of.encode(errors="surrogateescape") if isinstance(of, str) else of),
    "c_str": str.__str__,
}
_INTEGER = re.compile(r"([-+]?)(0x[0-9a-f]+|0b[01]+|\d+)[ulz]*")
_UNSIGNED = re.compile(r"\b(\d[\w']*[uU][lL]*|UINT32_MAX)\b")
_INTEGER_TYPE = re.compile(r"\b(u?int\d*(_t)?|size_t|long|short|unsigned)\b")
_TYPE = re.compile(
    r"(\w*::)?((static_cast|vector|array)<.*|u?int\d*(_t)?|float|double|bool|string"
    r"|AscendString|Tensor|NamedAttrs|DataType)"
)
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]+)|(u\w{4}|U\w{8})|(.))", re.DOTALL)


class UnknownValue(Exception):
    """The value cannot be worked out without compiling or running the code."""


def parse(text: str) -> "Node":
    return _parser().parse(text.encode(errors="surrogatepass")).root_node


def text_of(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: "Node", name: str) -> "Node":
    if (child := node.child_by_field_name(name)) is None:
        raise UnknownValue
    return child


def evaluate_text(text: str, scope: Scope | None = None) -> Any:
    root = parse(f"auto value = {text};")
    if root.has_error or root.named_child_count != 1:
        raise UnknownValue
    return evaluate(field(field(root.named_children[0], "declarator"), "value"), scope or {})


def evaluate(node: "Node", scope: Scope) -> Any:
    """The value of an expression. Raises `UnknownValue`.

    It is a number, a bool, a str, a `DataType` or a `Format`. Anything in braces gives a list.
    """
    try:
        return _evaluate(node, scope)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        raise UnknownValue from None


def construct(type_name: str, arguments: "Node", scope: Scope) -> Any:
    """The value of `Type(arguments)` or `Type{arguments}`."""
    values = [evaluate(argument, scope) for argument in arguments.named_children]
    is_container = re.search(r"\b(vector|array|initializer_list|OpList\w+)\b", type_name)
    if is_container and arguments.type == "initializer_list":
        return _limited(values)
    match values:
        case [] if is_container or re.search(r"\b(Tensor|NamedAttrs|\w*[sS]tring)$", type_name):
            return []
        case [int(count), item] if is_container and 0 <= count <= LIST_ITEMS:
            return _limited([item] * count)
        case [value] if isinstance(value, list) or not is_container:
            return converted(type_name, value)
    raise UnknownValue


def converted(type_name: str, value: Any) -> Any:
    """What a variable of this C++ type holds when it is given `value`."""
    if not isinstance(value, int | float):
        return value
    if re.search(r"\b(float(32_t)?|double)\b", type_name):
        return float(value)
    if re.search(r"\bbool\b", type_name):
        return bool(value)
    if _INTEGER_TYPE.search(type_name):
        fits = math.isfinite(value) and int(value) in _integer_range(type_name)
        return int(value) if fits else _unknown()
    return value if re.search(r"\b(auto|DataType|Format)\b", type_name) else _unknown()


def _integer_range(type_name: str) -> range:
    """The values of an integer type, on the 64-bit Linux that CANN runs on."""
    if sized := re.search(r"\bu?int(8|16|32|64)(_t)?\b", type_name):
        bits = int(sized[1])
    else:
        words = re.findall(r"\w+", type_name)
        widths = {"char": 8, "short": 16, "long": 64, "size_t": 64}
        bits = next((widths[word] for word in words if word in widths), 32)
    is_unsigned = re.search(r"\b(uint|unsigned|size_t)", type_name)
    return range(2**bits) if is_unsigned else range(-(2 ** (bits - 1)), 2 ** (bits - 1))


def attribute_value(kind: str, value: Any) -> Any:
    """What an attribute of this kind holds when it is initialized with `value`."""
    if kind in _OPAQUE_KINDS:
        return value
    if item := ITEM_KINDS.get(kind):
        return (
            [attribute_value(item, each) for each in value] if type(value) is list else _unknown()
        )
    scalar = SCALAR_KINDS[kind]
    if isinstance(value, list) and len(value) < 2:  # `{}` and `{1}` initialize a scalar too
        value = value[0] if value else "" if scalar is str else 0
    if not isinstance(value, str if scalar is str else int | float):
        raise UnknownValue
    if scalar is DataType:
        return (
            next((name for name, member in DTYPES.items() if member == value), None) or _unknown()
        )
    try:
        return scalar(value)
    except (OverflowError, ValueError):  # an infinity or a NaN as an int; a huge int as a float
        raise UnknownValue from None


def _evaluate(node: "Node", scope: Scope) -> Any:
    parts = node.named_children
    match node.type:
        case "number_literal":
            return _unless_wrapping(node, _number(text_of(node)))
        case "char_literal":
            (code,) = _ESCAPE.sub(_unescaped, text_of(node)[1:-1].encode())
            return code if code < 128 else _unknown()  # `char` is signed on some hosts only
        case "true" | "false":
            return node.type == "true"
        case "string_literal" | "raw_string_literal" | "concatenated_string":
            return _string(node).decode(errors="surrogatepass")
        case "identifier" | "qualified_identifier":
            name = text_of(node).rpartition(":")[2].strip()
            value = scope[name] if name in scope else _CONSTANTS[name]
            return _unknown() if value is UNKNOWN else value
        case "initializer_list":
            return _limited([_evaluate(part, scope) for part in parts])
        case "parenthesized_expression":
            return _evaluate(parts[0], scope)
        case "unary_expression":
            return _unless_wrapping(node, _UNARY[_operator(node)](_operand(parts[0], scope)))
        case "binary_expression":
            return _binary(node, scope)
        case "conditional_expression":
            return _evaluate(parts[1 if _operand(parts[0], scope) else 2], scope)
        case "cast_expression":
            return converted(text_of(parts[0]), _evaluate(parts[1], scope))
        case "compound_literal_expression":
            return construct(text_of(parts[0]), parts[1], scope)
        case "call_expression":
            return _call(parts[0], parts[1], scope)
    raise UnknownValue


def _operator(node: "Node") -> str:
    written = text_of(field(node, "operator"))
    return WORD_OPERATORS.get(written, written)


def _binary(node: "Node", scope: Scope) -> int | float:
    symbol, left = _operator(node), _operand(field(node, "left"), scope)
    if symbol == "&&":
        return bool(left and _operand(field(node, "right"), scope))
    if symbol == "||":
        return bool(left or _operand(field(node, "right"), scope))
    right = _operand(field(node, "right"), scope)
    _unless_wrapping(node, min(left, right))
    return _unless_wrapping(node, _bounded(_BINARY[symbol](left, right)))


def _unless_wrapping(node: "Node", number: int | float) -> int | float:
    """Refuse a negative integer in an unsigned expression, where C++ wraps it to a large one."""
    if isinstance(number, int) and number < 0 and _UNSIGNED.search(text_of(node)):
        raise UnknownValue
    return number


def _call(function: "Node", arguments: "Node", scope: Scope) -> Any:
    if function.type == "field_expression":
        method = _METHODS[text_of(field(function, "field"))]
        return method(_evaluate(field(function, "argument"), scope))
    name = re.sub(" ?([:<>]) ?", r"\1", " ".join(text_of(function).split()))
    if limit := re.search(r"numeric_limits<(\w+)>::(\w+)$", name):
        return _NUMERIC_LIMITS[limit[1]][limit[2]]
    return construct(name, arguments, scope) if _TYPE.fullmatch(name) else _unknown()


def _operand(node: "Node", scope: Scope) -> int | float:
    value = _evaluate(node, scope)
    return value if isinstance(value, int | float) else _unknown()


def _number(literal: str) -> int | float:
    text = literal.replace("'", "").lower()
    if integer := _INTEGER.fullmatch(text):
        sign, digits = integer.groups()
        is_octal = digits.isdigit() and digits.startswith("0")
        return _bounded(int(sign + digits, 8 if is_octal else 0))
    text = text.removesuffix("f").removesuffix("l")
    return float.fromhex(text) if "x" in text else float(text)


def _string(node: "Node") -> bytes:
    if node.type == "concatenated_string":
        return b"".join(map(_string, node.named_children))
    literal = node.text or b""
    if node.type == "raw_string_literal":
        return literal[literal.index(b"(") + 1 : literal.rindex(b")")]
    return _ESCAPE.sub(_unescaped, literal[literal.index(b'"') + 1 : -1])


def _unescaped(escape: re.Match[bytes]) -> bytes:
    octal, hexadecimal, code_point, letter = escape.groups()
    if octal or hexadecimal:
        return bytes([int(octal, 8) if octal else int(hexadecimal, 16)])
    if code_point or letter in b"abfnrtv":
        return codecs.decode(escape[0], "unicode_escape").encode()
    return bytes(letter)


def _truncated(dividend: int, divisor: int) -> int:
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


def _bounded(number: int | float) -> int | float:
    if isinstance(number, int) and abs(number) >= 2**64:
        raise UnknownValue
    return number


def _limited(items: list[Any]) -> list[Any]:
    """Refuse a list that is too long, or is nested more deeply than any attribute.

    Without this limit, lists that are made of earlier lists could double with every line.
    """
    rows = [row for row in items if isinstance(row, list)]
    is_long = len(items) + sum(map(len, rows)) > LIST_ITEMS
    if is_long or any(isinstance(item, list) for row in rows for item in row):
        raise UnknownValue
    return items


def _unknown() -> Any:
    raise UnknownValue


@cache
def _parser() -> "Parser":
    import tree_sitter
    import tree_sitter_cpp

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))
