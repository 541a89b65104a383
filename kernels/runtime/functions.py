"""Kernels: their descriptions, their handles on a device, and the task that launches one."""

import enum
import inspect
import struct
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import attrs

from gentask.kernels.runtime.errors import AclError, ErrorCode, unsigned
from gentask.kernels.runtime.scheduler import Launch, Task

if TYPE_CHECKING:
    from gentask.kernels.runtime.device import Device

Body = Callable[..., object]
MIX_RATIOS = ((1, 0), (0, 1), (1, 1), (1, 2))


class KernelType(enum.IntEnum):
    """`aclrtKernelType`."""

    AICORE = 0
    CUBE = 1
    VECTOR = 2
    MIX = 3
    AICPU = 100


def _kernel_type(value: int) -> KernelType:
    if value not in tuple(KernelType):
        raise AclError(f"{value!r} is no kernel type; see KernelType")
    return KernelType(value)


def _names(names: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if names is None else tuple(names)


@attrs.frozen
class Kernel:
    """A kernel, with a Python body if it is to compute something.

    `parameters` names the words of its args block in order; by default, they are the body's.
    `ratio` is the Cube and Vector Cores that a block of a MIX kernel takes.
    """

    name: str
    type: KernelType = attrs.field(default=KernelType.AICORE, converter=_kernel_type)
    ratio: tuple[int, int] = attrs.field(default=(1, 2), kw_only=True)
    body: Body | None = attrs.field(default=None, kw_only=True)
    parameters: tuple[str, ...] | None = attrs.field(default=None, kw_only=True, converter=_names)

    def __attrs_post_init__(self) -> None:
        if self.ratio not in MIX_RATIOS:
            raise AclError(f"the ratio is {self.ratio!r}; expected one of {MIX_RATIOS}")
        if self.body is not None and not callable(self.body):
            raise AclError(f"the body of {self.name} is {self.body!r}, not a function")

    @classmethod
    def from_json(
        cls,
        path: Path | str,
        *,
        tiling_key: int | None = None,
        body: Body | None = None,
        parameters: Iterable[str] | None = None,
    ) -> "Kernel":
        """The kernel that the compiler's JSON describes, or the one in it with this key."""
        from gentask.kernels.compiler_json import read_compiler_json

        kernel = read_compiler_json(path).kernel(tiling_key)
        return attrs.evolve(kernel, body=body, parameters=parameters)

    @cached_property
    def body_parameters(self) -> tuple[inspect.Parameter, ...]:
        return tuple(inspect.signature(self.body).parameters.values()) if self.body else ()

    @property
    def runs_on_cube(self) -> bool:
        """On the Cube Core or, where there is none, the AI Core."""
        if self.type is KernelType.MIX:
            return self.ratio[0] > 0
        return self.type in (KernelType.AICORE, KernelType.CUBE)

    @property
    def runs_on_vector(self) -> bool:
        return self.type is KernelType.VECTOR or (self.type is KernelType.MIX and self.ratio[1] > 0)

    @property
    def exception_code(self) -> ErrorCode:
        """What the runtime reports when this kernel faults."""
        if self.runs_on_cube:
            return ErrorCode.RT_AICORE_EXCEPTION
        if self.runs_on_vector:
            return ErrorCode.RT_VECTOR_CORE_EXCEPTION
        return ErrorCode.RT_AICPU_EXCEPTION


class FunctionAddr(NamedTuple):
    """Where a kernel starts on each kind of core; None where it does not run."""

    aic_addr: int | None
    aiv_addr: int | None


@attrs.frozen(eq=False, repr=False)
class Function:
    """A kernel on one device. `handle` is its `aclrtFuncHandle`."""

    device: "Device"
    kernel: Kernel
    handle: int
    addr: FunctionAddr

    @property
    def cores(self) -> dict[str, int]:
        """The start addresses by the name that the device's product gives each core."""
        names = "Cube Core" if self.device.product.separate_cores else "AI Core", "Vector Core"
        return {name: addr for name, addr in zip(names, self.addr, strict=True) if addr}

    def __repr__(self) -> str:
        return self.kernel.name


def pack_args(args: bytes | Iterable[int | None]) -> bytes:
    """An args block: one little-endian 8-byte word for each item. None is a null pointer."""
    if isinstance(args, bytes | bytearray):
        return bytes(args)
    words = [0 if arg is None else unsigned(arg, 64, "an argument") for arg in args]
    return struct.pack(f"<{len(words)}Q", *words)


@attrs.frozen(eq=False)
class KernelLaunch(Task):
    """`aclrtLaunchKernel`. The body runs once, whatever the number of blocks."""

    function: Function
    args: bytes = attrs.field(default=b"", converter=pack_args)
    num_blocks: int = 1
    op_info: bytes = attrs.field(default=b"", kw_only=True)  # shapes, for a profiler

    def check(self, device: "Device") -> None:
        device.live_function(self.function)
        if not unsigned(self.num_blocks, 32, "the number of blocks"):
            raise AclError("the number of blocks is 0")

    async def run(self, launch: Launch) -> None:
        kernel = launch.device.live_function(self.function).kernel
        if kernel.body:
            from gentask.kernels.runtime.bodies import run_body

            await run_body(kernel, self.args, launch)

    def __str__(self) -> str:
        return f"kernel {self.function}"
