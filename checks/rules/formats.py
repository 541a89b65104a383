"""Rules on the text of a format."""

import re
from collections.abc import Iterator
from functools import lru_cache

from gentask.checks.rules.subject import Problem, Subject, error, warning
from gentask.ge import TaskKind
from gentask.ge.formats import BITS_32, SlotKind
from gentask.ge.layout import PORT_KINDS, SKIPPED_IN_FUSION, Stage, Token, read_tokens
from gentask.ge.wording import listing

# Spellings that GE does not define, but whose author can only have meant what GE reads.
_HARMLESS = re.compile(r"tiling(_data)?|t_ffts|[a-z_.#]+0+[0-9]+\*?")
_WIDE_OR_NARROW = (SlotKind.PLACEHOLDER, SlotKind.CUSTOM_VALUE)


def odd_spelling(subject: Subject) -> Iterator[Problem]:
    for task in subject.tasks:
        if task.text and not (task.error and task.error.stage is Stage.SYNTAX):
            for token in _odd_tokens(task.text):
                report = warning if _HARMLESS.fullmatch(token.text) else error
                yield report(task, f"GE reads {{{token.text}}} as {token.slot}")


@lru_cache(maxsize=256)
def _odd_tokens(text: str) -> list[Token]:
    return [
        token
        for token in dict.fromkeys(read_tokens(text))
        if str(token.slot)[1:-1] not in (token.text, f"{token.text}*")
        and token.text != "t_ffts.non_tail"
    ]


def slot_width(subject: Subject) -> Iterator[Problem]:
    """Tokens that load another size than they seem to. The compiler's own tokens are trusted."""
    incoming = subject.incoming_kernel
    given = read_tokens(incoming.layout.text) if incoming and incoming.layout else ()
    trusted = {token.slot for token in given}
    for task, layout in subject.layouts():
        tokens = read_tokens(layout.text)
        for token in tokens:
            slot = token.slot
            if slot.index == BITS_32 and slot.kind in _WIDE_OR_NARROW and slot not in trusted:
                yield warning(task, f"{slot} loads 8 bytes, not 4")
            elif slot.folded and slot.kind in PORT_KINDS:
                ports = subject.op.inputs if slot.kind is SlotKind.INPUT else subject.op.outputs
                if ports[slot.index].kind == "dynamic":
                    pointer = f"{{{slot.kind.value}_desc{slot.index}}}"
                    yield warning(
                        task, f"{slot} loads its addresses inline; {pointer} is a pointer"
                    )
        unloaded = [slot for slot in dict.fromkeys(layout.unloaded) if slot not in trusted]
        skipped = SKIPPED_IN_FUSION if task.kind is TaskKind.FUSION else ()
        if lost := [slot for slot in unloaded if slot.kind in skipped]:
            yield warning(task, f"a fusion task loads no word for {listing(lost)}")
        # Another token without a word is harmless if it is last, or if the node has nothing for it.
        harmless = (*skipped, SlotKind.WORKSPACE, SlotKind.OUTPUT)
        earlier = [slot for slot in unloaded if tokens and slot != tokens[-1].slot]
        if silent := [slot for slot in earlier if slot.kind not in harmless]:
            yield warning(task, f"no word is loaded for {listing(silent)}, so later ones move up")
