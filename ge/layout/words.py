"""What loading gives: a block of 8-byte words, or the reason why there is none."""

from collections.abc import Iterator
from typing import Literal

import attrs

from gentask.ge import limits
from gentask.ge.errors import Error, InputError, did_you_mean
from gentask.ge.formats import HcclCommParamDesc, Slot, SlotKind

WORD_BYTES = 8

Stage = Literal["syntax", "index", "assemble", "fit"]


class LoadError(Error):
    """GE would fail to load the task."""

    def __init__(
        self, reason: str, stage: Stage, allocated: int | None = None, words: int = 0
    ) -> None:
        super().__init__(reason)
        self.stage = stage
        self.allocated = allocated  # None if GE gives up before it allocates
        self.words = words  # how many it had assembled


@attrs.define(unsafe_hash=True)  # frozen would triple the cost of making one
class Word:
    """One loaded word: the address called `name`, or else the literal `value`."""

    index: int
    slot: Slot | None  # None: no token loads it
    label: str  # what it stands for, even where it is null: `input:bias`, `workspace:0`, `value`
    value: int | None = None
    note: str = ""  # why it is null, or what else a reader needs
    in_block: bool = False  # part of a level-1 block, behind the tokens' own words

    @property
    def name(self) -> str | None:
        return self.label if self.value is None else None

    @property
    def is_context(self) -> bool:
        """Whether it stands for an HCCL context, null or not."""
        return self.label.startswith("hcom:")

    @property
    def offset(self) -> int:
        return self.index * WORD_BYTES

    @property
    def content(self) -> str | int:
        """The address's name or the literal, as cases hold it."""
        return self.label if self.value is None else self.value


@attrs.frozen(kw_only=True)
class Layout:
    """The args block of one task. Sizes are in bytes."""

    kind: str
    text: str
    words: tuple[Word, ...]
    reserved: int  # what GE reckons that the format needs
    allocated: int
    groups: tuple[str, ...] = ()  # the attribute behind each `hcom:N`
    unloaded: tuple[Slot, ...] = ()  # tokens that load no word
    cut_short: str = ""  # why a fusion task stopped loading; GE ignores that failure

    @property
    def loaded(self) -> int:
        return len(self.words) * WORD_BYTES

    @property
    def contents(self) -> list[str | int]:
        return [word.content for word in self.words]

    @property
    def arguments(self) -> list[Word]:
        """The words that the tokens stand for, without the level-1 blocks."""
        return [word for word in self.words if word.slot and not word.in_block]

    @property
    def contexts(self) -> list[Word]:
        return [word for word in self.words if word.is_context]

    @property
    def descriptor(self) -> HcclCommParamDesc | None:
        """Word 0 as a KFC server reads it; None unless this is one and a `{#V}` comes first."""
        first = self.words[0] if self.words and self.kind == "aicpu_kfc" else None
        if first is None or first.slot is None or first.slot.kind is not SlotKind.CUSTOM_VALUE:
            return None
        return HcclCommParamDesc.unpack(first.slot.value)

    def word(self, name: str) -> Word:
        """The first word with this label. A tensor may go by its bare name: `bias`, `x[1]`."""
        for label in (name, f"input:{name}", f"output:{name}"):
            for word in self.words:
                if word.label == label:
                    return word
        labels = [word.label for word in self.words]
        raise InputError(f"{self.text} loads no word {name!r}; {did_you_mean(name, labels)}")

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)


def check_word_count(count: int) -> None:
    if count > limits.WORDS:
        raise InputError(f"the args come to more than {limits.WORDS} words, which is the limit")
