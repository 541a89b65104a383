"""The task that launches a kernel."""

import struct
from collections.abc import Iterable

import attrs

from gentask.kernels.runtime.attributes import StreamAttributes
from gentask.kernels.runtime.bodies import run_body
from gentask.kernels.runtime.chip import Chip
from gentask.kernels.runtime.errors import unsigned
from gentask.kernels.runtime.functions import Function
from gentask.kernels.runtime.tasks import Launch, Task
from gentask.kernels.scheduling import AclError


def pack_args(args: bytes | Iterable[int | None]) -> bytes:
    """An args block: one little-endian 8-byte word for each item. None is a null pointer."""
    if isinstance(args, bytes | bytearray):
        return bytes(args)
    words = [0 if arg is None else unsigned(arg, 64, "an argument") for arg in args]
    return struct.pack(f"<{len(words)}Q", *words)


@attrs.frozen(eq=False)
class KernelLaunch(Task):
    """A launch of `function` with the words in `args` (`aclrtLaunchKernel`).

    The body runs once, whatever `num_blocks` is. `op_info` holds shapes for a profiler.
    """

    function: Function
    args: bytes = attrs.field(default=b"", converter=pack_args)
    num_blocks: int = 1
    op_info: bytes = attrs.field(default=b"", kw_only=True)

    def check(self, chip: Chip) -> None:
        chip.functions.live(self.function)
        if not unsigned(self.num_blocks, 32, "the number of blocks"):
            raise AclError("the number of blocks is 0")

    async def run(self, launch: Launch) -> None:
        kernel = launch.chip.functions.live(self.function).kernel
        if kernel.body:
            checks = bool(launch.attributes.float_overflow_check)
            await run_body(kernel, self.args, launch.chip.memory, checks_overflow=checks)

    def as_captured(self, attributes: StreamAttributes) -> "KernelLaunch":
        """This launch as a model keeps it: without `op_info`, unless the stream caches that."""
        keeps_all = attributes.cache_op_info or not self.op_info
        return self if keeps_all else attrs.evolve(self, op_info=b"")

    def __str__(self) -> str:
        return f"kernel {self.function}"
