"""Small helpers for the text of messages, and for comparing the names that users write."""

import difflib
from collections.abc import Iterable


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that is most like this one, if any is like it."""
    names = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name.lower(), names, n=1)
    return names[close[0]] if close else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name.

    It suggests the nearest known name. If none is near, it lists them all.
    """
    names = list(dict.fromkeys(known))
    if close := nearest(name, names):
        return f"did you mean {close!r}?"
    return f"expected one of: {', '.join(names)}" if names else "there are none"


def listing(items: Iterable[object], most: int = 8) -> str:
    """The items with commas between them, cut short if they are many."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if texts[most:] else "")


def plural(count: int, noun: str) -> str:
    """The count with its noun, such as "1 node" or "2 nodes"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def plain_name(name: str) -> str:
    """A form of the name that is the same in snake case and in camel case."""
    return name.replace("_", "").lower()
