"""A kernel's description, which belongs to no device."""

import enum
import inspect
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

import attrs

from gentask.kernels.compiler_json import MIX_RATIOS, CompilerJson, read_compiler_json
from gentask.kernels.scheduling import AclError, ErrorCode

Body = Callable[..., object]


class KernelType(enum.IntEnum):
    """`aclrtKernelType`."""

    AICORE = 0
    CUBE = 1
    VECTOR = 2
    MIX = 3
    AICPU = 100


_BY_CORE_TYPE = {
    "CubeCore": KernelType.CUBE,
    "VectorCore": KernelType.VECTOR,
    "MIX": KernelType.MIX,
    "MIX_AICORE": KernelType.MIX,
    "MIX_VECTOR_CORE": KernelType.MIX,
}
_BY_MAGIC = {
    "RT_DEV_BINARY_MAGIC_ELF_AICUBE": KernelType.CUBE,
    "RT_DEV_BINARY_MAGIC_ELF_AIVEC": KernelType.VECTOR,
}


def _compiled_type(compiled: CompilerJson) -> KernelType:
    return _BY_CORE_TYPE.get(compiled.core_type, _BY_MAGIC.get(compiled.magic, KernelType.AICORE))


def _kernel_type(value: int) -> KernelType:
    if value not in tuple(KernelType):
        raise AclError(f"{value!r} is no kernel type; see KernelType")
    return KernelType(value)


def _names(names: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if names is None else tuple(names)


@attrs.frozen
class Kernel:
    """A kernel of this `name` and `type`, with a Python `body` if it is to compute something.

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
        compiled = read_compiler_json(path)
        name, kernel_type = compiled.name_for(tiling_key), _compiled_type(compiled)
        kernel = cls(name, kernel_type, body=body, parameters=parameters)
        if kernel_type is KernelType.MIX:
            return attrs.evolve(kernel, ratio=compiled.ratio_for(tiling_key))
        return kernel

    @cached_property
    def body_parameters(self) -> tuple[inspect.Parameter, ...]:
        return tuple(inspect.signature(self.body).parameters.values()) if self.body else ()

    @property
    def runs_on_cube(self) -> bool:
        """Whether it has code for the Cube Core, or for the AI Core of a chip without one."""
        if self.type is KernelType.MIX:
            return self.ratio[0] > 0
        return self.type in (KernelType.AICORE, KernelType.CUBE)

    @property
    def runs_on_vector(self) -> bool:
        """Whether the kernel has code for the Vector Cores."""
        return self.type is KernelType.VECTOR or (self.type is KernelType.MIX and self.ratio[1] > 0)

    @property
    def exception_code(self) -> ErrorCode:
        """What the runtime reports when this kernel faults."""
        if self.runs_on_cube:
            return ErrorCode.RT_AICORE_EXCEPTION
        if self.runs_on_vector:
            return ErrorCode.RT_VECTOR_CORE_EXCEPTION
        return ErrorCode.RT_AICPU_EXCEPTION
