"""The JSON values of a case file, each with its line."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from gentask.ge.errors import InputError, Location
from gentask.ge.files import read_text

_NEXT_VALUE = re.compile(r"\S")
_NEXT_ITEM = re.compile(r"[^\s,]")


def json_values(path: str) -> Iterator[tuple[object, Location]]:
    """Each JSON value in the file, with its place. An array gives each of its items."""
    text = read_text(path)
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    line, counted, end = 1, 0, 0

    def decode_at(start: int) -> tuple[object, int, Location]:
        nonlocal line, counted
        line, counted = line + text.count("\n", counted, start), start
        return *_decode(decoder, text, start, Location(path, line)), Location(path, line)

    while found := _NEXT_VALUE.search(text, end):
        value, end, location = decode_at(found.start())
        if not isinstance(value, list):
            yield value, location
            continue
        item_end = found.end()
        for _ in value:  # decode each item again, to learn its line
            item_start = _NEXT_ITEM.search(text, item_end)
            assert item_start
            item, item_end, location = decode_at(item_start.start())
            yield item, location


def _decode(
    decoder: json.JSONDecoder, text: str, start: int, place: Location
) -> tuple[object, int]:
    try:
        return decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        began = f" (the case starts on line {place.line})" if error.lineno != place.line else ""
        reason = f"invalid JSON at column {error.colno}: {error.msg}{began}"
        raise InputError(reason, Location(place.file, error.lineno)) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", place) from None
    except InputError as error:
        raise error.at(place) from None
    except ValueError:
        raise InputError("an integer in it has too many digits", place) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = dict(pairs)
    if len(keys) < len(pairs):
        raise InputError(
            f"the key {Counter(k for k, _ in pairs).most_common(1)[0][0]!r} is repeated"
        )
    return keys
