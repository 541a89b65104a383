"""What loading a format gives: a block of words, or the reason why there is none."""

import enum
from collections.abc import Iterator

import attrs

from gentask.ge import limits
from gentask.ge.api import TaskKind
from gentask.ge.errors import Error, InputError
from gentask.ge.formats import HcclCommParamDesc, Slot
from gentask.ge.layout.words import WORD_BYTES, ContextAddress, CustomValue, Word
from gentask.ge.wording import did_you_mean, listing


class Stage(enum.Enum):
    """The step of loading that fails."""

    SYNTAX = enum.auto()
    INDEX = enum.auto()  # a token names a port or tensor that the node lacks
    ASSEMBLE = enum.auto()
    FIT = enum.auto()


class LoadError(Error):
    """GE would fail to load the task."""

    def __init__(
        self, reason: str, stage: Stage, allocated: int | None = None, words: int = 0
    ) -> None:
        super().__init__(reason)
        self.stage = stage
        self.allocated = allocated  # None if GE gives up before it allocates
        self.words = words  # how many it had assembled


@attrs.frozen(kw_only=True, repr=False)
class Layout:
    """The args block that the loader makes of the format `text`, for a task of this `kind`.

    The first `argument_count` of its `words` are the arguments. The level-1 blocks that they point
    at follow. GE calculates that the format needs `reserved` bytes, and gives the task `allocated`
    bytes. `groups` names the attribute of each HCCL context. `unloaded` holds the tokens that load
    no word. `cut_short` says why a fusion task stopped loading, which GE does not report.
    """

    kind: TaskKind
    text: str
    words: tuple[Word, ...]
    argument_count: int
    reserved: int
    allocated: int
    groups: tuple[str, ...] = ()
    unloaded: tuple[Slot, ...] = ()
    cut_short: str = ""

    @property
    def loaded(self) -> int:
        """The bytes that the words take."""
        return len(self.words) * WORD_BYTES

    @property
    def contents(self) -> list[str | int]:
        """What each word holds: a label such as `input:x`, or a number."""
        return [word.content for word in self.words]

    @property
    def arguments(self) -> tuple[Word, ...]:
        """The words that the tokens stand for."""
        return self.words[: self.argument_count]

    @property
    def contexts(self) -> list[ContextAddress]:
        """The words that hold an HCCL context."""
        return [word for word in self.words if isinstance(word, ContextAddress)]

    @property
    def descriptor(self) -> HcclCommParamDesc | None:
        """Word 0 as a KFC server reads it. None unless this is a server that starts with `{#V}`."""
        match self.kind, self.words[:1]:
            case TaskKind.AICPU_KFC, [CustomValue(number=number)]:
                return HcclCommParamDesc.unpack(number)
        return None

    def word(self, name: str) -> Word:
        """The first word with this label. A tensor may go by its bare name: `bias`, `x[1]`."""
        labels = [word.label for word in self.words]
        for label in (name, f"input:{name}", f"output:{name}"):
            if label in labels:
                return self.words[labels.index(label)]
        raise InputError(f"{self.text} loads no word {name!r}; {did_you_mean(name, labels)}")

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __repr__(self) -> str:
        words = f": {listing(self.contents, most=12)}" if self.words else ""
        return f"<Layout of {self.kind}, {self.loaded} of {self.allocated} bytes{words}>"


def check_word_count(count: int) -> None:
    if count > limits.WORDS:
        raise InputError(f"the args come to more than {limits.WORDS} words, which is the limit")
