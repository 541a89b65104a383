"""Putting one rank's tensors in its memory, and turning a layout's words into addresses."""

from collections.abc import Mapping
from typing import Any

from gentask.ge.api import Context
from gentask.ge.definition import Port
from gentask.ge.errors import InputError
from gentask.ge.layout import (
    WORD_BYTES,
    BlockPointer,
    ContextAddress,
    Layout,
    Role,
    Tensor,
    TensorAddress,
    TilingAddress,
    Word,
    WorkspaceAddress,
    group_attributes,
)
from gentask.ge.wording import did_you_mean
from gentask.kernels.ranks.hccl import HcclContext
from gentask.kernels.runtime import Memory, pack_args


class Binding:
    """The memory of one rank, and the address in it that each word stands for.

    `tensors` has an array for each port that is present, or a list of arrays for a dynamic port.
    It may also have `tiling`. `contexts` has the HCCL context of each group, by the group's name.
    """

    def __init__(
        self, context: Context, tensors: Mapping[str, Any], contexts: Mapping[str, HcclContext]
    ) -> None:
        self.memory = memory = Memory()
        self._addresses: dict[Word, int] = {}
        self._given: dict[str, int | list[int]] = {}
        self._store_tensors(context, tensors)
        for index, size in enumerate(context.workspace_bytes):
            self._addresses[WorkspaceAddress(index)] = memory.malloc(size) if size else 0
        for index, attribute in enumerate(group_attributes(context)):
            hccl = contexts[context.raw.values[attribute]]
            self._addresses[ContextAddress(index)] = memory.store_object(hccl)

    def pack(self, layout: Layout) -> bytes:
        """The args block. A copy goes to the device, for the words that point into it."""
        size = max(len(layout.words), 1) * WORD_BYTES
        base = self.memory.malloc(size)
        block = pack_args(self._value(word, base) for word in layout.words)
        self.memory.span(base, len(block))[:] = block
        return block

    def tensors(self) -> dict[str, Any]:
        """The given arrays as they are now."""
        array = self.memory.array
        return {
            name: list(map(array, place)) if isinstance(place, list) else array(place)
            for name, place in self._given.items()
        }

    def _value(self, word: Word, base: int) -> int:
        if word.value is not None:
            return word.value
        if isinstance(word, BlockPointer) and word.target is not None:
            return base + word.target
        if word not in self._addresses:  # an address that only the hardware would use
            self._addresses[word] = self.memory.malloc(WORD_BYTES)
        return self._addresses[word]

    def _store_tensors(self, context: Context, tensors: Mapping[str, Any]) -> None:
        op, node = context.definition, context.node
        ports: list[tuple[Role, Port, int]]
        ports = [(Role.INPUT, port, node.inputs[port.name]) for port in op.inputs]
        ports += [(Role.OUTPUT, port, node.outputs[port.name]) for port in op.outputs]
        names = [port.name for _, port, count in ports if count] + ["tiling"]
        for name, value in tensors.items():
            if name not in names:
                raise InputError(f"the node has no tensor {name!r}; {did_you_mean(name, names)}")
            is_dynamic = any(port.name == name and port.kind == "dynamic" for _, port, _ in ports)
            store = self.memory.store
            self._given[name] = [store(array) for array in value] if is_dynamic else store(value)
        if isinstance(tiling := self._given.get("tiling"), int):
            self._addresses[TilingAddress()] = tiling
        for role, port, count in ports:
            place = self._given.get(port.name, [])
            given = place if isinstance(place, list) else [place]
            if len(given) != count and port.name not in node.empty_outputs:
                reason = f"the node has {count} on its {role.value} {port.name!r}"
                raise InputError(f"{len(given)} arrays are given, but {reason}")
            for index, address in enumerate(given):
                tensor = Tensor(role, port.name, index if port.kind == "dynamic" else None)
                self._addresses[TensorAddress(tensor)] = address
