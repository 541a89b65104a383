"""A layout in words, for people."""

from gentask.ge.formats import CONTEXTS_ONLY, SlotKind
from gentask.ge.layout.words import Layout, Word

_MEANINGS = {
    "tiling": "tiling data",
    "ffts": "FFTS address",
    "overflow": "overflow status",
    "placeholder": "placeholder",
    "op_type": "operator type",
}


def meaning(layout: Layout, word: Word) -> str:
    """What one word holds: `input x`, `null (input bias: absent)`, `HCCL context of group_ep`."""
    if word.slot is None or word.label in ("distance", "rank", "dim"):
        value = word.value or 0
        shown = hex(value) if word.label == "rank" else value - (value >> 63 << 64)
        return f"{shown}: {word.note.replace(':', ' ')}"
    if word.slot.kind is SlotKind.CUSTOM_VALUE:
        desc = layout.descriptor if word.index == 0 else None
        if desc is None:
            return f"value {word.value} ({word.slot.value:#x})"
        return (
            f"descriptor: version={desc.version} group_num={desc.group_num} "
            f"has_ffts={desc.has_ffts} tiling_off={desc.tiling_off} is_dyn={desc.is_dyn}"
        )
    if word.label.startswith("args+"):
        return f"pointer to offset {word.label[5:]}, the block of {word.note.replace(':', ' ')}"
    if word.is_context:
        what = f"HCCL context of {layout.groups[word.slot.index]}"
    else:
        what = _MEANINGS.get(word.label) or word.label.replace(":", " ")
    if word.name is None:
        return f"null ({what}: {word.note})" if word.note else f"null ({what})"
    return what


def explain(layout: Layout) -> str:
    """A table of the words, then the sizes and whatever loads no word."""
    desc = layout.descriptor
    target = desc.tiling_off if desc and desc.version != CONTEXTS_ONLY else None
    rows = [
        (
            word.index,
            word.offset,
            _token(layout, word),
            meaning(layout, word) + ("  <-- tiling_off" if word.index == target else ""),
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
    if word.slot is None or word.in_block:
        return ""
    return str(word.slot) if layout.text else "(default)"
