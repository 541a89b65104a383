"""The stand-in KFC server: it reads its args by the descriptor, as the real one does."""

from collections.abc import Sequence

from gentask.ge.formats import CONTEXTS_ONLY, MOST_SERVER_CONTEXTS, HcclCommParamDesc
from gentask.ge.layout import Layout, Word
from gentask.kernels.runtime import AclError, ErrorCode


def decode(layout: Layout) -> HcclCommParamDesc:
    """The descriptor. Raises, as the server would fault, if it leads to a wrong word."""
    words, desc = layout.words, layout.descriptor
    if desc is None:
        raise _fault(f"word 0 must be the descriptor, but it is {_shown(words, 0)}")
    first = _first_context(desc)
    end = first + desc.group_num
    counts = f"group_num={desc.group_num} and has_ffts={desc.has_ffts}"
    for index in range(first, end):
        if not _is_context(words, index):
            raise _fault(f"{counts} put a context at word {index}, which is {_shown(words, index)}")
    if _is_context(words, end):
        raise _fault(f"{counts} leave out the context at word {end}")
    live = sum(word.value is None for word in words[first:end])
    if desc.version == CONTEXTS_ONLY and live:
        return desc
    if not 1 <= live <= MOST_SERVER_CONTEXTS:
        raise _fault(
            f"it needs 1 to {MOST_SERVER_CONTEXTS} contexts that are not null, and has {live}"
        )
    if desc.tiling_off >= len(words) or words[desc.tiling_off].name != "tiling":
        right = next((f"; tiling is word {w.index}" for w in words if w.name == "tiling"), "")
        shown = _shown(words, desc.tiling_off)
        raise _fault(f"tiling_off={desc.tiling_off}, and that word is {shown}{right}")
    return desc


def parameter_names(desc: HcclCommParamDesc, tensors: Sequence[str]) -> tuple[str, ...]:
    """A name for each word, by the server's own reckoning and not by what the word holds."""
    names = ["descriptor", "ffts_addr"][: _first_context(desc)]
    names += (f"mc2_context_{index}" for index in range(desc.group_num))
    if desc.version == CONTEXTS_ONLY:
        return tuple(names)
    if desc.tiling_off > len(names):
        for index in range(desc.tiling_off - 1 - len(names)):
            names.append(tensors[index] if index < len(tensors) else f"word_{len(names)}")
        names.append("workspace")
    return (*names, "tiling")


def _first_context(desc: HcclCommParamDesc) -> int:
    return 1 if desc.version == CONTEXTS_ONLY else 1 + desc.has_ffts


def _is_context(words: Sequence[Word], index: int) -> bool:
    return index < len(words) and words[index].is_context


def _shown(words: Sequence[Word], index: int) -> str:
    if index >= len(words):
        return f"past the last of its {len(words)} words"
    word = words[index]
    return word.name or (f"the value {word.value}" if word.value else f"null ({word.label})")


def _fault(reason: str) -> AclError:
    return AclError(reason, ErrorCode.RT_AICPU_EXCEPTION)
