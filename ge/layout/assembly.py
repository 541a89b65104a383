"""Turning slots into words, one after another."""

from collections.abc import Iterable

import attrs

from gentask.ge.api import Context, TaskKind
from gentask.ge.compiler import OVERFLOW_ATTR
from gentask.ge.formats import ALL, Slot, SlotKind
from gentask.ge.layout import words
from gentask.ge.layout.args_block import LoadError, Stage, check_word_count
from gentask.ge.layout.expansion import index_range
from gentask.ge.layout.groups import group_attributes, why_no_contexts
from gentask.ge.layout.tensors import DESC_KINDS, INSTANCE_KINDS, PORT_KINDS, Role, Sides, Tensor
from gentask.ge.layout.words import WORD_BYTES, Facility, Place, Word

SKIPPED_IN_FUSION = frozenset(
    {SlotKind.FFTS_ADDR, SlotKind.OP_TYPE, SlotKind.TILING_CONTEXT, SlotKind.EVENT_ADDR}
)
_TILING_CONTEXT_PARTS = {
    ALL: Facility.TILING_CONTEXT,
    0: Facility.TILING_CONTEXT_DATA,
    1: Facility.TILING_CONTEXT_KEY,
    2: Facility.TILING_CONTEXT_BLOCK_DIM,
}


def has_overflow_word(context: Context) -> bool:
    return context.raw.values.get(OVERFLOW_ATTR) is not None and context.node.overflow_buffer


class Assembly:
    """Collects the words of one task. Its methods raise `LoadError` where GE's loader fails."""

    def __init__(self, context: Context, sides: Sides, kind: TaskKind) -> None:
        self.words: list[Word] = []
        self.argument_count = 0
        self.unloaded: list[Slot] = []
        self._context = context
        self._sides = sides
        self._kind = kind
        self._pointers: list[tuple[words.BlockPointer, Slot]] = []
        # Hcom and tilefwk share one list, which the first such token fills.
        self._hidden_kind: str | None = None
        self._groups: tuple[str, ...] = ()  # found at the first hcom slot
        self._has_tiling_context = context.node.tiling_context
        self._empty_outputs = set(context.node.empty_outputs)

    def add_format(self, slots: Iterable[Slot]) -> None:
        for slot in slots:
            self._add_slot(slot)
            if len(self.words) == self.argument_count:
                self.unloaded.append(slot)
            self.argument_count = len(self.words)
            check_word_count(len(self.words))
        for pointer, slot in self._pointers:
            self._add_block(pointer, slot)
            check_word_count(len(self.words))

    def add_legacy(self) -> None:
        """Add the words that GE loads for an empty format."""
        for kind in INSTANCE_KINDS:
            for index, tensor in enumerate(self._sides.named_by(kind).present):
                if not self._is_empty(tensor):
                    self._add_tensor(Slot(kind, index), tensor)
        if self._kind is not TaskKind.AICPU_KFC:
            self._add_slot(Slot(SlotKind.WORKSPACE))
        if self._context.node.tiling:
            self._add_slot(Slot(SlotKind.TILING))
        self._add_slot(Slot(SlotKind.OVERFLOW_ADDR))
        self.argument_count = len(self.words)

    def add_leftovers(self, args: bytes) -> None:
        """Add the part of the task's own args that the words do not overwrite."""
        check_word_count(len(args) // WORD_BYTES)
        for start in range(len(self.words) * WORD_BYTES, len(args), WORD_BYTES):
            number = int.from_bytes(args[start : start + WORD_BYTES], "little")
            self.words.append(words.Leftover(number, place=self._next(None)))

    def _next(self, slot: Slot | None) -> Place:
        return Place(len(self.words), slot)

    def _add_slot(self, slot: Slot) -> None:
        kind = slot.kind
        if kind in PORT_KINDS:
            side = self._sides.named_by(kind)
            for tensor in side.by_port[slot.index]:
                self._add_tensor(slot, tensor)
            if kind is SlotKind.INPUT and not side.by_port[slot.index]:
                port = side.ports[slot.index].name
                self.words.append(words.AbsentInput(port, place=self._next(slot)))
        elif kind in INSTANCE_KINDS:
            self._add_tensor(slot, self._sides.named_by(kind).present[slot.index])
        elif kind in DESC_KINDS:
            side = self._sides.named_by(kind)
            pointer = words.BlockPointer(
                side.role, side.ports[slot.index].name, place=self._next(slot)
            )
            self.words.append(pointer)
            self._pointers.append((pointer, slot))
        elif kind is SlotKind.WORKSPACE:
            self._add_workspaces(slot)
        elif self._kind is TaskKind.FUSION and kind in SKIPPED_IN_FUSION:
            return
        elif word := self._single_word(slot):
            self.words.append(word)

    def _single_word(self, slot: Slot) -> Word | None:
        place = self._next(slot)
        match slot.kind:
            case SlotKind.HIDDEN_INPUT:
                return self._hidden_input(slot)
            case SlotKind.TILING:
                return words.TilingAddress(is_null=not self._context.node.tiling, place=place)
            case SlotKind.CUSTOM_VALUE:
                return words.CustomValue(slot.value, place=place)
            case SlotKind.PLACEHOLDER:
                return words.Placeholder(place=place)
            case SlotKind.FFTS_ADDR:
                return words.FacilityAddress(Facility.FFTS, place=place)
            case SlotKind.EVENT_ADDR:
                return words.EventAddress(slot.index % 2**32, place=place)
            case SlotKind.OVERFLOW_ADDR if has_overflow_word(self._context):
                return words.FacilityAddress(Facility.OVERFLOW, place=place)
            case SlotKind.TILING_CONTEXT:
                self._has_tiling_context |= slot.index == ALL
                return self._from_tiling_context(slot, _TILING_CONTEXT_PARTS[slot.index])
            case SlotKind.OP_TYPE:
                return self._from_tiling_context(slot, Facility.OP_TYPE)
        return None

    def _is_empty(self, tensor: Tensor) -> bool:
        return tensor.role is Role.OUTPUT and tensor.port in self._empty_outputs

    def _add_tensor(self, slot: Slot, tensor: Tensor) -> None:
        is_null = self._is_empty(tensor)
        self.words.append(words.TensorAddress(tensor, is_null, place=self._next(slot)))

    def _add_workspaces(self, slot: Slot) -> None:
        sizes = self._context.raw.workspace_bytes
        if slot.index >= len(sizes):
            reason = f"asks for workspace {slot.index}, but the node has {index_range(len(sizes))}"
            raise LoadError(f"{slot} {reason}", Stage.ASSEMBLE)
        for number in range(len(sizes)) if slot.index < 0 else [slot.index]:
            is_null = not sizes[number]
            self.words.append(words.WorkspaceAddress(number, is_null, place=self._next(slot)))

    def _hidden_input(self, slot: Slot) -> Word | None:
        if slot.hidden == "hcclsk" or (slot.hidden == "tilefwk" and self._kind is TaskKind.FUSION):
            return None
        self._hidden_kind = self._hidden_kind or slot.hidden
        if self._hidden_kind == "tilefwk":
            if slot.index:
                reason = f"{slot} indexes the tilefwk list, which has 1 entry"
                raise LoadError(reason, Stage.ASSEMBLE)
            return words.FacilityAddress(Facility.TILE_FRAMEWORK, place=self._next(slot))
        if not self._groups:
            if reason := why_no_contexts(self._context):
                raise LoadError(f"{slot} gets no context: {reason}", Stage.ASSEMBLE)
            self._groups = group_attributes(self._context)
        groups = self._groups
        if not 0 <= slot.index < len(groups):
            raise LoadError(
                f"{slot} asks for group {slot.index}, "
                f"but the node has {index_range(len(groups))}: {', '.join(groups)}",
                Stage.ASSEMBLE,
            )
        group = groups[slot.index]
        is_null = not self._context.raw.values[group]
        return words.ContextAddress(slot.index, group, is_null, place=self._next(slot))

    def _from_tiling_context(self, slot: Slot, facility: Facility) -> Word:
        if not self._has_tiling_context:
            raise LoadError(f"{slot} needs a bare {{tiling_context}} before it", Stage.ASSEMBLE)
        return words.FacilityAddress(facility, place=self._next(slot))

    def _add_block(self, pointer: words.BlockPointer, slot: Slot) -> None:
        """A level-1 block: the distance to its addresses, each shape, then the addresses."""
        self.words[pointer.index] = attrs.evolve(pointer, target=len(self.words) * WORD_BYTES)
        tensors = self._sides.named_by(slot.kind).by_port[slot.index]
        shapes = [tensor.dims or (1,) for tensor in tensors]
        distance = WORD_BYTES * (1 + sum(1 + len(dims) for dims in shapes))
        header = words.BlockHeader(pointer.role, pointer.port, distance, place=self._next(slot))
        self.words.append(header)
        for tensor, dims in zip(tensors, shapes, strict=True):
            rank = 0 if dims == (-2,) else len(dims)
            self.words.append(words.TensorRank(tensor, rank, place=self._next(slot)))
            for axis, size in enumerate(dims):
                self.words.append(words.TensorDim(tensor, axis, size, place=self._next(slot)))
        for tensor in tensors:
            self._add_tensor(slot, tensor)
