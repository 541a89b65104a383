"""The methods of `str`. Those that need Unicode's tables fail on text outside ASCII."""

from gentask.codegen.prelude import native
from gentask.codegen.prelude.numbers import as_count
from gentask.codegen.prelude.table import replaces

ASCII_SPACES = " \t\n\v\f\r\x1c\x1d\x1e\x1f"
SPACES = (
    f"{ASCII_SPACES}\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009"
    "\u200a\u2028\u2029\u202f\u205f\u3000"
)
LINE_BREAKS = "\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"
DECIMAL_DIGITS = "0123456789"
SMALL_LETTERS = "abcdefghijklmnopqrstuvwxyz"
CAPITAL_LETTERS = SMALL_LETTERS.upper()


@replaces(str, "isascii")
def isascii(text: str, /) -> bool:
    return all(character <= "\x7f" for character in text)


def check_ascii(text: str) -> None:
    if not isascii(text):
        native.beyond_cpp(f"'{text}' is not ASCII, and the C++ does not have Unicode's tables")


def consists_of(text: str, allowed: str) -> bool:
    """Whether `text` has only `allowed` characters. Fails if Unicode's tables would decide."""
    if not text or any(character <= "\x7f" and character not in allowed for character in text):
        return False
    check_ascii(text)
    return True


@replaces(str, "isdigit")
@replaces(str, "isdecimal")
@replaces(str, "isnumeric")
def isdigit(text: str, /) -> bool:
    return consists_of(text, DECIMAL_DIGITS)


@replaces(str, "isalpha")
def isalpha(text: str, /) -> bool:
    return consists_of(text, SMALL_LETTERS + CAPITAL_LETTERS)


@replaces(str, "isalnum")
def isalnum(text: str, /) -> bool:
    return consists_of(text, SMALL_LETTERS + CAPITAL_LETTERS + DECIMAL_DIGITS)


@replaces(str, "isidentifier")
def isidentifier(text: str, /) -> bool:
    return isalnum(text.replace("_", "a")) and text[0] not in DECIMAL_DIGITS


@replaces(str, "isspace")
def isspace(text: str, /) -> bool:
    return text != "" and all(character in SPACES for character in text)


@replaces(str, "islower")
def islower(text: str, /) -> bool:
    return text == lower(text) and text != upper(text)


@replaces(str, "isupper")
def isupper(text: str, /) -> bool:
    return text == upper(text) and text != lower(text)


@replaces(str, "lower")
@replaces(str, "casefold")
def lower(text: str, /) -> str:
    check_ascii(text)
    return "".join([chr(ord(letter) + 32) if "A" <= letter <= "Z" else letter for letter in text])


@replaces(str, "upper")
def upper(text: str, /) -> str:
    check_ascii(text)
    return "".join([chr(ord(letter) - 32) if "a" <= letter <= "z" else letter for letter in text])


@replaces(str, "capitalize")
def capitalize(text: str, /) -> str:
    return upper(text[:1]) + lower(text[1:])


@replaces(str, "title")
def title(text: str, /) -> str:
    result, is_in_word = "", False
    for character in text:
        result += lower(character) if is_in_word else upper(character)
        is_in_word = isalpha(character)
    return result


@replaces(str, "lstrip")
def lstrip(text: str, chars: str | None = None, /) -> str:
    unwanted = SPACES if chars is None else chars
    for index, character in enumerate(text):
        if character not in unwanted:
            return text[index:]
    return ""


@replaces(str, "rstrip")
def rstrip(text: str, chars: str | None = None, /) -> str:
    unwanted, end = SPACES if chars is None else chars, 0
    for count, character in enumerate(text, 1):
        if character not in unwanted:
            end = count
    return text[:end]


@replaces(str, "strip")
def strip(text: str, chars: str | None = None, /) -> str:
    return lstrip(rstrip(text, chars), chars)


@replaces(str, "removeprefix")
def removeprefix(text: str, prefix: str, /) -> str:
    return text[len(prefix) :] if text.startswith(prefix) else text


@replaces(str, "removesuffix")
def removesuffix(text: str, suffix: str, /) -> str:
    return text[: len(text) - len(suffix)] if text.endswith(suffix) else text


def starts_with_any(text: str, prefixes: tuple[str, ...], /) -> bool:
    return any(text.startswith(prefix) for prefix in prefixes)


def ends_with_any(text: str, suffixes: tuple[str, ...], /) -> bool:
    return any(text.endswith(suffix) for suffix in suffixes)


def backwards(text: str) -> str:
    return "".join(reversed(text))


@replaces(str, "find")
def find_from(text: str, sub: str, start: int, end: int | None = None, /) -> int:
    first = max(start + len(text), 0) if start < 0 else start
    head = text[:end]
    found = head[first:].find(sub) if first <= len(head) else -1
    return first + found if found >= 0 else -1


@replaces(str, "rfind")
def rfind(text: str, sub: str, /) -> int:
    found = backwards(text).find(backwards(sub))
    return len(text) - found - len(sub) if found >= 0 else -1


@replaces(str, "index")
def index_of(text: str, sub: str, start: int = 0, end: int | None = None, /) -> int:
    return found_position(find_from(text, sub, start, end))


@replaces(str, "rindex")
def rindex(text: str, sub: str, /) -> int:
    return found_position(rfind(text, sub))


def found_position(position: int) -> int:
    if position < 0:
        raise ValueError("the text does not have this part")
    return position


@replaces(str, "partition")
def partition(text: str, sep: str, /) -> tuple[str, str, str]:
    head = text.split(sep)[0]
    return (head, sep, text[len(head) + len(sep) :]) if sep in text else (text, "", "")


@replaces(str, "rpartition")
def rpartition(text: str, sep: str, /) -> tuple[str, str, str]:
    tail, found, head = partition(backwards(text), backwards(sep))
    return backwards(head), backwards(found), backwards(tail)


@replaces(str, "split")
def split(text: str, /, sep: str | None = None, maxsplit: int = -1) -> list[str]:
    as_count(maxsplit)
    if sep is None:
        return split_words(text, maxsplit)
    parts = text.split(sep)
    return [*parts[:maxsplit], sep.join(parts[maxsplit:])] if 0 <= maxsplit < len(parts) else parts


def split_words(text: str, maxsplit: int) -> list[str]:
    words: list[str] = []
    is_in_word = False
    for index, character in enumerate(text):
        if character in SPACES:
            is_in_word = False
        elif is_in_word:
            words[-1] += character
        elif len(words) == maxsplit:
            return [*words, text[index:]]
        else:
            words.append(character)
            is_in_word = True
    return words


@replaces(str, "rsplit")
def rsplit(text: str, /, sep: str | None = None, maxsplit: int = -1) -> list[str]:
    parts = split(backwards(text), None if sep is None else backwards(sep), maxsplit)
    return [backwards(part) for part in reversed(parts)]


@replaces(str, "splitlines")
def splitlines(text: str, /) -> list[str]:
    lines = [""]
    for character in text.replace("\r\n", "\n"):
        if character in LINE_BREAKS:
            lines.append("")
        else:
            lines[-1] += character
    return lines if lines[-1] else lines[:-1]


@replaces(str, "replace")
def replace_first(text: str, old: str, new: str, count: int, /) -> str:
    parts = text.split(old) if old else ["", *text, ""]
    if as_count(count) < 0 or count >= len(parts):
        return new.join(parts)
    return new.join([*parts[:count], old.join(parts[count:])])


def padding(fill: str, count: int) -> str:
    if len(fill) != 1:
        raise TypeError("the fill must be one character")
    return fill * count


@replaces(str, "ljust")
def ljust(text: str, width: int, fillchar: str = " ", /) -> str:
    return text + padding(fillchar, as_count(width) - len(text))


@replaces(str, "rjust")
def rjust(text: str, width: int, fillchar: str = " ", /) -> str:
    return padding(fillchar, as_count(width) - len(text)) + text


@replaces(str, "center")
def center(text: str, width: int, fillchar: str = " ", /) -> str:
    room = as_count(width) - len(text)
    return ljust(padding(fillchar, room // 2 + (room & width & 1)) + text, width, fillchar)


@replaces(str, "zfill")
def zfill(text: str, width: int, /) -> str:
    sign = text[:1] if text[:1] in "+-" else ""
    return sign + rjust(text[len(sign) :], as_count(width) - len(sign), "0")
