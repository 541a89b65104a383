"""`math`, and the built-in functions on numbers."""

import builtins
import math
import sys
from collections.abc import Iterable
from typing import Any

from gentask.codegen.prelude import native
from gentask.codegen.prelude.table import replaces

INFINITY = math.inf
LARGEST_COUNT = 2**63 - 1  # Python's `sys.maxsize`
LARGEST_EXP_ARGUMENT = 709.782712893384
# From these versions on, `sum` corrects the rounding error of adding a float, and an int.
COMPENSATES_FLOATS = sys.version_info >= (3, 12)
COMPENSATES_INTS = sys.version_info >= (3, 14)
INTS_HAVE_IS_INTEGER = sys.version_info >= (3, 12)


def as_count(count: int) -> int:
    """`count`, unless it is too large for a function of Python's library that takes a count."""
    if count > LARGEST_COUNT:
        raise OverflowError("a count does not fit 63 bits")
    return count


@replaces(math, "prod")
def prod(iterable: Iterable[Any], /, *, start: Any = 1) -> Any:
    product = start
    for factor in iterable:
        product = product * factor
    return product


def sum_(iterable: Iterable[Any], /, start: Any = 0) -> Any:
    total = start
    for item in iterable:
        total = total + item
    return total


def sum_floats(iterable: Iterable[float], /, start: float = 0) -> float:
    """`sum` of floats, which corrects rounding errors as the Python that generated it does."""
    total, lost = start, 0.0
    for item in iterable:
        rounded = total + item
        if COMPENSATES_FLOATS and any(is_wide_int(part) for part in (total, item)):
            native.beyond_cpp("a sum of floats has an int past 63 bits")
        is_compensated = COMPENSATES_INTS if native.is_int(item) else COMPENSATES_FLOATS
        if is_compensated and not native.is_int(total) and isfinite(rounded):
            lost += total - rounded + item if abs(total) >= abs(item) else item - rounded + total
        total = rounded
    return total + lost if lost else total


def is_wide_int(number: float) -> bool:
    return native.is_int(number) and number >= 2**63


@replaces(math, "gcd")
def gcd(*integers: int) -> int:
    divisor = 0
    for integer in integers:
        rest = abs(integer)
        while rest:
            divisor, rest = rest, divisor % rest
    return divisor


@replaces(math, "lcm")
def lcm(*integers: int) -> int:
    if 0 in integers:
        return 0
    multiple = 1
    for integer in integers:
        multiple = multiple // gcd(multiple, integer) * abs(integer)
    return multiple


@replaces(math, "isqrt")
def isqrt(n: int, /) -> int:
    if n < 0:
        raise ValueError("isqrt() of a negative number")
    root = 0
    for bit in range(31, -1, -1):
        larger = root | (1 << bit)
        if larger * larger <= n:
            root = larger
    return root


@replaces(math, "comb")
def comb(n: int, k: int, /) -> int:
    if n < 0 or k < 0:
        raise ValueError("comb() of a negative number")
    ways = 1 if k <= n else 0
    for taken in range(1, min(k, n - k) + 1):
        common = gcd(ways, taken)  # dividing first keeps each step within the result
        ways = ways // common * ((n - taken + 1) // (taken // common))
    return ways


@replaces(math, "perm")
def perm(n: int, k: int | None = None, /) -> int:
    count = n if k is None else k
    if n < 0 or count < 0:
        raise ValueError("perm() of a negative number")
    return prod(range(n, n - count, -1)) if count <= n else 0


@replaces(math, "factorial")
def factorial(n: int, /) -> int:
    return perm(n)


@replaces(builtins, "pow")
def modular_power(base: int, exp: int, mod: int) -> int:
    if mod == 0:
        raise ValueError("the modulus of pow() is zero")
    if exp < 0:
        native.beyond_cpp("pow() has a modulus and a negative exponent")
    result, square, rest = 1 % mod, base % mod, exp
    while rest:
        if rest & 1:
            result = result * square % mod
        square, rest = square * square % mod, rest >> 1
    return result


@replaces(int, "bit_count")
def bit_count(number: int, /) -> int:
    count, rest = 0, abs(number)
    while rest:
        count, rest = count + 1, rest & (rest - 1)
    return count


def round_int(number: int, ndigits: int) -> int:
    if ndigits >= 0:
        return number
    if ndigits < -19:  # the unit would not fit 64 bits, and every number is below half of it
        return 0
    unit: int = 10 ** abs(ndigits)
    units, rest = divmod(number, unit)
    is_up = rest > unit // 2 or (rest == unit // 2 and units % 2 == 1)
    return (units + is_up) * unit


def round_float(number: float, ndigits: int) -> float:
    if native.is_int(number):
        return round_int(int(number), ndigits)
    if ndigits < 0:
        native.beyond_cpp("a float is rounded to tens or more")
    if isinf(number) or ndigits > 323:
        return number
    return native.from_decimal(native.printed(number, False, ndigits).replace(".", ""), -ndigits)


@replaces(math, "isinf")
def isinf(x: float, /) -> bool:
    return abs(x) == INFINITY


@replaces(math, "isfinite")
def isfinite(x: float, /) -> bool:
    return abs(x) != INFINITY


@replaces(math, "isnan")
def isnan(x: float, /) -> bool:
    return x != x


@replaces(math, "isclose")
def isclose(a: float, b: float, *, rel_tol: float = 1e-09, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("a tolerance is negative")
    x, y = float(a), float(b)
    if x == y or isinf(x) or isinf(y):
        return x == y
    return abs(x - y) <= max(rel_tol * abs(x), rel_tol * abs(y), float(abs_tol))


@replaces(float, "is_integer")
def is_integer(number: float, /) -> bool:
    if native.is_int(number) and not INTS_HAVE_IS_INTEGER:
        raise AttributeError("an int has no is_integer()")
    return isfinite(number) and (abs(number) >= 2**53 or math.floor(number) == math.ceil(number))


@replaces(math, "fabs")
def fabs(x: float, /) -> float:
    return abs(float(x))


@replaces(math, "copysign")
def copysign(x: float, y: float, /) -> float:
    return -fabs(x) if is_negative(y) else fabs(x)


def is_negative(number: float) -> bool:
    """Whether the sign is minus, as it also is for -0.0."""
    return number < 0 or (number == 0 and native.double_bits(number) != 0)


@replaces(math, "frexp")
def frexp(x: float, /) -> tuple[float, int]:
    if x == 0 or isinf(x):
        return float(x), 0
    shift = 64 if abs(x) < 1 else 0  # scales a subnormal float into the normal range
    exponent = (native.double_bits(x * 2.0**shift) >> 52 & 0x7FF) - 1022 - shift
    half = exponent // 2
    return x / 2.0**half / 2.0 ** (exponent - half), exponent


@replaces(math, "ldexp")
def ldexp(x: float, i: int, /) -> float:
    if not -1074 <= i <= 1023:
        native.beyond_cpp("the exponent of ldexp() is outside that of a float")
    result = x * 2.0**i
    if isinf(result) and isfinite(x):
        raise OverflowError("ldexp() is too large for a float")
    return result


@replaces(math, "sqrt")
def sqrt(x: float, /) -> float:
    if x < 0:
        raise ValueError("sqrt() of a negative number")
    return native.sqrt(x)


@replaces(math, "pow")
def float_power(x: float, y: float, /) -> float:
    if isfinite(x) and isfinite(y) and ((x == 0 and y < 0) or (x < 0 and float(y) % 1 != 0)):
        raise ValueError("pow() has no real result")
    return float(x) ** float(y)  # type: ignore[no-any-return]


@replaces(math, "exp")
def exp(x: float, /) -> float:
    if LARGEST_EXP_ARGUMENT < x < INFINITY:
        raise OverflowError("exp() is too large for a float")
    return native.exp(x)


@replaces(math, "log2")
def log2(x: float, /) -> float:
    if x <= 0:
        raise ValueError("log2() of a number that is not positive")
    return native.log2(x)


@replaces(math, "log")
def log(x: float, /) -> float:
    if x <= 0:
        raise ValueError("log() of a number that is not positive")
    return native.log(x)


@replaces(math, "log")
def log_to_base(x: float, base: float, /) -> float:
    return log(x) / log(base)
