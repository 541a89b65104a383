"""Turning slots into words, one after another."""

from collections.abc import Iterable, Mapping

from gentask.ge.api import Context
from gentask.ge.formats import TILING_CONTEXT_PARTS, Slot, SlotKind
from gentask.ge.layout.expansion import DESC_KINDS, INSTANCE_KINDS, PORT_KINDS, index_range
from gentask.ge.layout.resources import Tensor, Tensors, group_attributes, why_no_contexts
from gentask.ge.layout.words import WORD_BYTES, LoadError, Word, check_word_count

SKIPPED_IN_FUSION = frozenset(
    {SlotKind.FFTS_ADDR, SlotKind.OP_TYPE, SlotKind.TILING_CONTEXT, SlotKind.EVENT_ADDR}
)
_ONE_TENSOR = 1 << 32  # a shape's header holds this count above the rank


def has_overflow_word(context: Context) -> bool:
    flagged = context.raw.values.get("globalworkspace_type") is not None
    return flagged and context.node.overflow_buffer


class Assembly:
    """The words of one task so far. Its methods raise `LoadError` where GE's assembly fails."""

    def __init__(self, context: Context, tensors: Mapping[str, Tensors], kind: str) -> None:
        self.words: list[Word] = []
        self.unloaded: list[Slot] = []
        self._context = context
        self._tensors = tensors
        self._kind = kind
        self._pointers: list[tuple[Word, Slot]] = []
        self._hidden_kind: str | None = None  # hcom and tilefwk share a list; the first fills it
        self._groups: tuple[str, ...] = ()  # found at the first hcom slot
        self._has_tiling_context = context.node.tiling_context
        self._empty_outputs = {f"output:{name}" for name in context.node.empty_outputs}

    def add_format(self, slots: Iterable[Slot]) -> None:
        for slot in slots:
            before = len(self.words)
            self._add_slot(slot)
            if len(self.words) == before:
                self.unloaded.append(slot)
            check_word_count(len(self.words))
        for pointer, slot in self._pointers:
            self._add_block(pointer, slot)
            check_word_count(len(self.words))

    def add_legacy(self) -> None:
        """The layout of an empty format."""
        sides = self._tensors.values()
        for kind, side in zip(INSTANCE_KINDS, sides, strict=True):
            for index, tensor in enumerate(side.present):
                if not self._is_empty(tensor):
                    self._add(Slot(kind, index), tensor.label)
        if self._kind != "aicpu_kfc":
            self._add_slot(Slot(SlotKind.WORKSPACE))
        if self._context.node.tiling:
            self._add_slot(Slot(SlotKind.TILING))
        self._add_slot(Slot(SlotKind.OVERFLOW_ADDR))

    def add_leftovers(self, args: bytes) -> None:
        """The part of the task's own args that the words did not overwrite."""
        check_word_count(len(args) // WORD_BYTES)
        for start in range(len(self.words) * WORD_BYTES, len(args), WORD_BYTES):
            value = int.from_bytes(args[start : start + WORD_BYTES], "little")
            self._add(None, "leftover", value, "left over from the task's own args")

    def _add(self, slot: Slot | None, label: str, value: int | None = None, note: str = "") -> None:
        self.words.append(Word(len(self.words), slot, label, value, note))

    def _add_slot(self, slot: Slot) -> None:
        kind = slot.kind
        if kind in PORT_KINDS:
            side = self._tensors[kind.value]
            for tensor in side.by_port[slot.index]:
                self._add_tensor(slot, tensor)
            if kind is SlotKind.INPUT and not side.by_port[slot.index]:
                self._add(slot, f"input:{side.ports[slot.index].name}", 0, "absent")
        elif kind in INSTANCE_KINDS:
            self._add_tensor(slot, self._tensors[kind.value[0]].present[slot.index])
        elif kind in DESC_KINDS:
            side = self._tensors[kind.value[0]]
            port = f"{side.role}:{side.ports[slot.index].name}"
            self._add(slot, port, 0, "its block was never loaded")
            self._pointers.append((self.words[-1], slot))
        elif self._kind != "fusion" or kind not in SKIPPED_IN_FUSION:
            self._add_other(slot)

    def _add_other(self, slot: Slot) -> None:
        match slot.kind:
            case SlotKind.WORKSPACE:
                self._add_workspaces(slot)
            case SlotKind.HIDDEN_INPUT:
                self._add_hidden(slot)
            case SlotKind.TILING if self._context.node.tiling:
                self._add(slot, "tiling")
            case SlotKind.TILING:
                self._add(slot, "tiling", 0, "the node has no tiling data")
            case SlotKind.CUSTOM_VALUE:
                self._add(slot, "value", slot.value)
            case SlotKind.PLACEHOLDER:
                self._add(slot, "placeholder", 0)
            case SlotKind.FFTS_ADDR:
                self._add(slot, "ffts")
            case SlotKind.EVENT_ADDR:
                self._add(slot, f"event:{slot.index % 2**32}")
            case SlotKind.OVERFLOW_ADDR if has_overflow_word(self._context):
                self._add(slot, "overflow")
            case SlotKind.TILING_CONTEXT:
                part = TILING_CONTEXT_PARTS[slot.index]
                self._has_tiling_context |= not part
                self._add_from_tiling_context(slot, f"tiling_context{part}")
            case SlotKind.OP_TYPE:
                self._add_from_tiling_context(slot, "op_type")

    def _is_empty(self, tensor: Tensor) -> bool:
        return bool(self._empty_outputs) and tensor.label.partition("[")[0] in self._empty_outputs

    def _add_tensor(self, slot: Slot, tensor: Tensor) -> None:
        if self._is_empty(tensor):
            self._add(slot, tensor.label, 0, "always empty")
        else:
            self._add(slot, tensor.label)

    def _add_workspaces(self, slot: Slot) -> None:
        sizes = self._context.raw.workspace_bytes
        if slot.index >= len(sizes):
            reason = f"asks for workspace {slot.index}, but the node has {index_range(len(sizes))}"
            raise LoadError(f"{slot} {reason}", "assemble")
        for index in range(len(sizes)) if slot.index < 0 else [slot.index]:
            if sizes[index]:
                self._add(slot, f"workspace:{index}")
            else:
                self._add(slot, f"workspace:{index}", 0, "its size is 0")

    def _add_hidden(self, slot: Slot) -> None:
        if slot.hidden == "hcclsk" or (slot.hidden == "tilefwk" and self._kind == "fusion"):
            return
        self._hidden_kind = self._hidden_kind or slot.hidden
        if self._hidden_kind == "tilefwk":
            if slot.index:
                raise LoadError(f"{slot} indexes the tilefwk list, which has 1 entry", "assemble")
            self._add(slot, "tilefwk:0")
            return
        if not self._groups:
            if reason := why_no_contexts(self._context):
                raise LoadError(f"{slot} gets no context: {reason}", "assemble")
            self._groups = group_attributes(self._context)
        groups = self._groups
        if not 0 <= slot.index < len(groups):
            raise LoadError(
                f"{slot} asks for group {slot.index}, "
                f"but the node has {index_range(len(groups))}: {', '.join(groups)}",
                "assemble",
            )
        if self._context.raw.values[groups[slot.index]]:
            self._add(slot, f"hcom:{slot.index}")
        else:
            self._add(slot, f"hcom:{slot.index}", 0, "the attribute is empty")

    def _add_from_tiling_context(self, slot: Slot, label: str) -> None:
        if not self._has_tiling_context:
            raise LoadError(f"{slot} needs a bare {{tiling_context}} before it", "assemble")
        self._add(slot, label)

    def _add_block(self, pointer: Word, slot: Slot) -> None:
        """A level-1 block: the distance to its addresses, each shape, then the addresses."""
        start, port = len(self.words), pointer.label
        pointer.label, pointer.value, pointer.note = f"args+{start * WORD_BYTES}", None, port
        tensors = self._tensors[slot.kind.value[0]].by_port[slot.index]
        shapes = [tensor.dims or (1,) for tensor in tensors]
        distance = WORD_BYTES * (1 + sum(1 + len(dims) for dims in shapes))
        self._add(slot, "distance", distance, f"bytes from here to the addresses of {port}")
        for tensor, dims in zip(tensors, shapes, strict=True):
            rank = 0 if dims == (-2,) else len(dims)
            self._add(slot, "rank", _ONE_TENSOR | rank, f"rank {rank} of {tensor.label}")
            for axis, dim in enumerate(dims):
                self._add(slot, "dim", dim % 2**64, f"dimension {axis} of {tensor.label}")
        for tensor in tensors:
            self._add_tensor(slot, tensor)
        for word in self.words[start:]:
            word.in_block = True
