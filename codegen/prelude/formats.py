"""The pieces of f-strings, `format` and `%`. Lowering reads the specs, and calls these."""

from gentask.codegen.prelude import native, numbers, texts

ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}


def pad(text: str, fill: str, align: str, width: int) -> str:
    room = checked_size(width) - len(text)
    before = room if align == ">" else room // 2 if align == "^" else 0
    return fill * before + text + fill * (room - before)


def cut(text: str, length: int) -> str:
    return text[: checked_size(length)]


def checked_size(size: int) -> int:
    """A width or a precision. Python would read a minus sign as another part of the spec."""
    if size < 0:
        native.beyond_cpp("the width or precision of a format is negative")
    return size


def format_int(
    number: int,
    alphabet: str,
    prefix: str,
    plus: str,
    separator: str,
    fill: str,
    align: str,
    width: int,
) -> str:
    head = ("-" if number < 0 else plus) + prefix
    whole = native.digits(abs(number), alphabet, "", 0)
    group = 3 if len(alphabet) == 10 else 4
    return lay_out(head, whole, "", separator, group, fill, align, width)


def format_float(
    number: float,
    kind: str,
    precision: int,
    plus: str,
    separator: str,
    fill: str,
    align: str,
    width: int,
) -> str:
    if native.is_int(number) and kind == "" and precision >= 0:
        raise ValueError("an int takes no precision")
    size = abs(number) if kind == "" else abs(float(number))
    text = unsigned_text(size, texts.lower(kind), precision)
    if kind in ("E", "F", "G"):
        text = texts.upper(text)
    tail = texts.lstrip(text, texts.DECIMAL_DIGITS)
    whole = text[: len(text) - len(tail)]
    head = "-" if numbers.is_negative(number) else plus
    return lay_out(head, whole, tail, separator if whole else "", 3, fill, align, width)


def lay_out(
    head: str, whole: str, tail: str, separator: str, group: int, fill: str, align: str, width: int
) -> str:
    """Pads a number. `head` is its sign and prefix, and `tail` is all after its whole digits."""
    room = checked_size(width) - len(head) - len(tail)
    least = room if fill == "0" and align == "=" else 0
    digits = whole
    if separator:
        digits, rest, count = "", whole, 0
        while rest or len(digits) < least:
            gap = separator if count and count % group == 0 else ""
            digits, rest, count = (rest[-1:] or "0") + gap + digits, rest[:-1], count + 1
    if align == "=":
        return head + fill * (room - len(digits)) + digits + tail
    return pad(head + digits + tail, fill, align, width)


def unsigned_text(size: float, kind: str, precision: int) -> str:
    """The text of a float without its sign. A negative `precision` means that none was given."""
    digits = 6 if precision < 0 else precision
    if kind == "%":
        return native.printed(size * 100, False, digits) + "%"
    if kind in ("e", "f") or numbers.isinf(size):
        return native.printed(size, kind == "e", digits)
    if kind == "" and precision < 0:
        return float_text(size)
    significant = max(digits, 1)
    mantissa, exponent = decimal_parts(size, significant)
    if kind == "":
        return shortest_layout(mantissa, exponent, significant - 1, ".0")
    return shortest_layout(mantissa, exponent, significant, "")


def float_text(number: float) -> str:
    """`str(number)`: the fewest digits that give the same float back."""
    if native.is_int(number):
        return str(int(number))
    sign, size = "-" if numbers.is_negative(number) else "", abs(number)
    if numbers.isinf(size):
        return sign + "inf"
    count = 1
    while True:
        mantissa, exponent = decimal_parts(size, count)
        # Floats are further apart above a power of two, so the next digits may also give `size`.
        for digits in (mantissa, str(small_number(mantissa) + 1)):
            if native.from_decimal(digits, exponent - count + 1) == size:
                return sign + shortest_layout(digits, exponent, 16, ".0")
        count += 1


def decimal_parts(size: float, count: int) -> tuple[str, int]:
    """`size` rounded to `count` digits: those digits, and the power of ten of the first."""
    mantissa, exponent = native.printed(size, True, count - 1).split("e")
    return mantissa.replace(".", ""), small_number(exponent)


def small_number(text: str) -> int:
    """`int(text)`, for text that is known to be valid."""
    number = 0
    for digit in text:
        number = number if digit in "+-" else number * 10 + ord(digit) - ord("0")
    return -number if text[0] == "-" else number


def shortest_layout(mantissa: str, exponent: int, most_digits: int, whole_mark: str) -> str:
    """Writes digits without trailing zeros, with an exponent if they are very small or large."""
    digits = texts.rstrip(mantissa, "0") or "0"
    if not -4 <= exponent < most_digits:
        fraction = f".{digits[1:]}" if digits[1:] else ""
        return f"{digits[0]}{fraction}e{'-' if exponent < 0 else '+'}{abs(exponent):02}"
    if exponent < 0:
        return "0." + "0" * (-exponent - 1) + digits
    if len(digits) <= exponent + 1:
        return digits + "0" * (exponent + 1 - len(digits)) + whole_mark
    return f"{digits[: exponent + 1]}.{digits[exponent + 1 :]}"


def quoted(text: str) -> str:
    """`repr(text)`."""
    texts.check_ascii(text)
    quote = '"' if "'" in text and '"' not in text else "'"
    result = quote
    for character in text:
        if character == quote:
            result += "\\" + quote
        elif character in ESCAPES or " " <= character <= "~":
            result += ESCAPES.get(character, character)
        else:
            result += f"\\x{ord(character):02x}"
    return result + quote
