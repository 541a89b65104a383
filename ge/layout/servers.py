"""Whether a KFC server's descriptor leads it to the right words."""

from collections.abc import Iterator

from gentask.ge.formats import CONTEXTS_ONLY, MOST_SERVER_CONTEXTS, HcclCommParamDesc
from gentask.ge.layout.args_block import Layout
from gentask.ge.layout.defects import Defect, DefectKind
from gentask.ge.layout.explanation import meaning_at
from gentask.ge.layout.words import FFTS_ADDRESS, TilingAddress
from gentask.ge.products import VENDOR_SERVER_NAMES
from gentask.ge.wording import listing

_LAST_TILING_OFF = 127


def reads_descriptor(so_name: str, layout: Layout) -> bool:
    """Whether a server reads word 0 as a descriptor.

    The vendor's servers always do. A server from the user's own library is assumed to do so only if
    word 0 looks like one.
    """
    is_users_own = bool(so_name) and so_name not in VENDOR_SERVER_NAMES
    desc = layout.descriptor
    return not is_users_own or (desc is not None and desc.version == 1)


def descriptor_defects(layout: Layout) -> Iterator[Defect]:
    if (desc := layout.descriptor) is None:
        reason = f"word 0 is {meaning_at(layout, 0)}; it should be the descriptor"
        yield Defect(DefectKind.DESCRIPTOR, reason, shows_on_device=True)
        return
    for reason in _wrong_contexts(layout, desc):
        yield Defect(DefectKind.DESCRIPTOR, reason, shows_on_device=True)
    if desc.version != CONTEXTS_ONLY and (reason := _wrong_tiling(layout, desc)):
        yield Defect(DefectKind.TILING_OFFSET, reason, shows_on_device=True)


def _wrong_contexts(layout: Layout, desc: HcclCommParamDesc) -> Iterator[str]:
    contexts, reads_all_fields = layout.contexts, desc.version != CONTEXTS_ONLY
    has_ffts = reads_all_fields and layout.words[1:2] == (FFTS_ADDRESS,)
    if reads_all_fields and desc.has_ffts != has_ffts:
        wrong = f"has_ffts is {desc.has_ffts}, but word 1 is {meaning_at(layout, 1)}"
        yield f"{wrong}; it should be {int(has_ffts)}"
    found = [word.index for word in contexts]
    right = list(range(1 + has_ffts, 1 + has_ffts + len(contexts)))
    if desc.group_num != len(contexts):
        wrong = f"group_num is {desc.group_num}; it should be {len(contexts)}"
        yield f"{wrong}, the number of contexts in {layout.text}"
    elif found != right:
        yield f"the contexts are at words {listing(found)}; the server reads {listing(right)}"
    live = sum(not word.is_null for word in contexts)
    if not live or (reads_all_fields and live > MOST_SERVER_CONTEXTS):
        yield f"{live} contexts are not null; a server takes 1 to {MOST_SERVER_CONTEXTS}"


def _wrong_tiling(layout: Layout, desc: HcclCommParamDesc) -> str:
    tilings = {word.index: word for word in layout.words if isinstance(word, TilingAddress)}
    wrong = f"tiling_off is {desc.tiling_off}, which is {meaning_at(layout, desc.tiling_off)}"
    if not tilings:
        return f"{wrong}; it should be at {{t}}, which {layout.text} lacks"
    if desc.tiling_off not in tilings:
        right = min(tilings)
        beyond = f", but the field ends at {_LAST_TILING_OFF}" if right > _LAST_TILING_OFF else ""
        return f"{wrong}; it should be {right}, the word of {{t}}{beyond}"
    if tilings[desc.tiling_off].is_null:
        return f"{wrong}; the server refuses to run without tiling data"
    return ""
