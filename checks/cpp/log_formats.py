"""Checking that the values of a log line fit its printf format.

Only what crashes or prints garbage counts. A wrong width or sign is common and harmless, since
every integer is passed in a whole register. Values that the format does not use are harmless too.
"""

import re

_CONVERSION = re.compile(r"%(\d+\$)?[-+ #0'I]*(\*|\d*)(?:\.(\*|\d*))?[hlqLjzt]*(.?)", re.DOTALL)
# The letters of base/checked_log.h.
_KINDS = {"i": "an integer", "f": "a floating-point number", "p": "a pointer", "o": "an object"}
_ACCEPTED = {
    **dict.fromkeys("diouxXcp", "ip"),
    **dict.fromkeys("aAeEfFgG", "f"),
    **dict.fromkeys("sn", "p"),
}


def misfit(format: str, kinds: str) -> str:
    """What is wrong, or an empty text. `kinds` has one letter for each value."""
    values = iter(kinds)
    for found in _CONVERSION.finditer(format):
        position, width, precision, letter = found.groups()
        if letter not in _ACCEPTED:
            continue
        if position:
            values = iter(kinds[int(position[:-1]) - 1 :])
        for accepted in [*["ip"] * [width, precision].count("*"), _ACCEPTED[letter]]:
            if (kind := next(values, None)) is None:
                return f"has no value for {found[0]}"
            if kind not in accepted:
                advice = "; pass its c_str() or GetString()" if kind + letter == "os" else ""
                return f"passes {_KINDS[kind]} for {found[0]}{advice}"
    return ""
