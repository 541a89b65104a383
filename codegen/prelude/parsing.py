"""`int(text)` and `float(text)`."""

from gentask.codegen.prelude import native, texts
from gentask.codegen.prelude.numbers import INFINITY

NUMBER_SPACES = " \t\n\v\f\r"
DIGITS = texts.DECIMAL_DIGITS + texts.SMALL_LETTERS
BASE_OF_PREFIX = {"0b": 2, "0o": 8, "0x": 16}
LONGEST_NUMBER = 640  # Python may be set to refuse more digits than this


def parse_int(text: str, /, base: int = 10) -> int:
    if base != 0 and not 2 <= base <= 36:
        raise ValueError("the base must be 0, or from 2 to 36")
    is_negative, rest = split_sign(texts.strip(texts.lower(text), NUMBER_SPACES))
    radix = base or BASE_OF_PREFIX.get(rest[:2], 10)
    if BASE_OF_PREFIX.get(rest[:2]) == radix:
        rest = texts.removeprefix(rest[2:], "_")
    is_old_octal = base == 0 and radix == 10 and rest[:1] == "0" and texts.lstrip(rest, "0_") != ""
    if is_old_octal or not is_digit_run(rest, radix):
        raise ValueError(f"'{text}' is not an integer in base {base}")
    if len(rest) > LONGEST_NUMBER:
        native.beyond_cpp("a number has too many digits")
    number = 0
    for digit in rest.replace("_", ""):
        number = number * radix + DIGITS.find(digit)
    return -number if is_negative else number


def parse_float(text: str, /) -> float:
    is_negative, rest = split_sign(texts.strip(texts.lower(text), NUMBER_SPACES))
    if rest == "nan":
        native.beyond_cpp("a float is NaN")
    if rest in ("inf", "infinity"):
        return -INFINITY if is_negative else INFINITY
    mantissa, marker, exponent = texts.partition(rest, "e")
    whole, _, fraction = texts.partition(mantissa, ".")
    runs = [run for run in (whole, fraction) if run] or [""]
    if marker:
        runs.append(split_sign(exponent)[1])
    if not all(is_digit_run(run, 10) for run in runs):
        raise ValueError(f"'{text}' is not a float")
    scale = (parse_int(exponent) if marker else 0) - len(fraction.replace("_", ""))
    size = native.from_decimal((whole + fraction).replace("_", ""), scale)
    return -size if is_negative else size


def split_sign(text: str) -> tuple[bool, str]:
    return text[:1] == "-", text[1:] if text[:1] in "+-" else text


def is_digit_run(text: str, base: int) -> bool:
    """Whether `text` has only digits of this base, and single underscores between them."""
    digits = DIGITS[:base]
    return all(run != "" and texts.lstrip(run, digits) == "" for run in text.split("_"))
