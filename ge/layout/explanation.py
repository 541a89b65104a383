"""Describing a layout for people to read."""

from typing_extensions import assert_never

from gentask.ge.formats import CONTEXTS_ONLY
from gentask.ge.layout import words
from gentask.ge.layout.args_block import Layout
from gentask.ge.layout.words import Facility, Word

_FACILITIES = {
    Facility.FFTS: "FFTS address",
    Facility.OVERFLOW: "overflow status",
    Facility.OP_TYPE: "operator type",
    Facility.TILE_FRAMEWORK: "tilefwk 0",
}


def meaning_at(layout: Layout, index: int) -> str:
    """Describe the word at this index. Word 0 of a server is shown as its descriptor."""
    if not 0 <= index < len(layout.words):
        return "past the last word"
    if index == 0 and (desc := layout.descriptor):
        return (
            f"descriptor: version={desc.version} group_num={desc.group_num} "
            f"has_ffts={desc.has_ffts} tiling_off={desc.tiling_off} is_dyn={desc.is_dyn}"
        )
    return meaning(layout.words[index])


def meaning(word: Word) -> str:
    """What one word holds: `input x`, `null (input bias: absent)`, `HCCL context of group_ep`."""
    match word:
        case words.TensorAddress(tensor=tensor, is_null=is_null):
            return _unless_null(str(tensor), is_null, "always empty")
        case words.AbsentInput(port=port):
            return f"null (input {port}: absent)"
        case words.BlockPointer(role=role, port=port, target=None):
            return f"null ({role.value} {port}: its block was never loaded)"
        case words.BlockPointer(role=role, port=port, target=target):
            return f"pointer to offset {target}, the block of {role.value} {port}"
        case words.WorkspaceAddress(number=number, is_null=is_null):
            return _unless_null(f"workspace {number}", is_null, "its size is 0")
        case words.TilingAddress(is_null=is_null):
            return _unless_null("tiling data", is_null, "the node has no tiling data")
        case words.ContextAddress(group=group, is_null=is_null):
            return _unless_null(f"HCCL context of {group}", is_null, "the attribute is empty")
        case words.EventAddress(event_id=event_id):
            return f"event {event_id}"
        case words.FacilityAddress(facility=facility):
            return _FACILITIES.get(facility, facility.value)
        case words.CustomValue(number=number):
            return f"value {number} ({number:#x})"
        case words.Placeholder():
            return "null (placeholder)"
        case words.BlockHeader(role=role, port=port, distance=distance):
            return f"{distance}: bytes from here to the addresses of {role.value} {port}"
        case words.TensorRank(tensor=tensor, rank=rank):
            return f"{word.value:#x}: rank {rank} of {tensor}"
        case words.TensorDim(tensor=tensor, axis=axis, size=size):
            return f"{size}: dimension {axis} of {tensor}"
        case words.Leftover(number=number):
            return f"{number - (number >> 63 << 64)}: left over from the task's own args"
        case _:
            assert_never(word)


def _unless_null(what: str, is_null: bool, why: str) -> str:
    return f"null ({what}: {why})" if is_null else what


def explain(layout: Layout) -> str:
    """A table of the words, then the sizes and whatever loads no word."""
    desc = layout.descriptor
    target = desc.tiling_off if desc and desc.version != CONTEXTS_ONLY else None
    rows = [
        (
            word.index,
            word.offset,
            _token(layout, word),
            meaning_at(layout, word.index) + ("  <-- tiling_off" if word.index == target else ""),
        )
        for word in layout.words
    ]
    # Laid out here, so that snapshots do not change with a table library's version.
    width = max([len("token"), *(len(row[2]) for row in rows)])
    lines = [
        f"{index:>4}  {offset:>6}  {token:{width}}  {text}"
        for index, offset, token, text in [("word", "offset", "token", "meaning"), *rows]
    ]
    if target is not None and target >= len(rows):
        lines.append(f"tiling_off points at word {target}, past the last one")
    if layout.unloaded:
        lines.append(f"no word for {' '.join(dict.fromkeys(map(str, layout.unloaded)))}")
    if layout.cut_short:
        lines.append(f"loading stops here, and GE reports no failure: {layout.cut_short}")
    sizes = f"{layout.reserved} reserved, {layout.allocated} allocated"
    return "\n".join([*lines, f"{layout.loaded} bytes loaded, {sizes}"])


def _token(layout: Layout, word: Word) -> str:
    if word.index >= layout.argument_count:
        return ""
    return str(word.slot) if layout.text else "(default)"
