"""Function handles: the kernels that are loaded on one device."""

from typing import NamedTuple

import attrs

from gentask.ge.products import Product
from gentask.ge.wording import did_you_mean
from gentask.kernels.runtime.kernel import Kernel
from gentask.kernels.runtime.memory import Memory
from gentask.kernels.scheduling import AclError, ErrorCode

_CODE_BYTES = 4096


class FunctionAddr(NamedTuple):
    """Where a kernel starts, or None where it does not run (see `aclrtGetFunctionAddr`).

    `aic_addr` is on the AI Core or Cube Core, and `aiv_addr` is on the Vector Core.
    """

    aic_addr: int | None
    aiv_addr: int | None


@attrs.frozen(eq=False, repr=False)
class Function:
    """A `kernel` that is loaded on one device of this `product`.

    `handle` is its `aclrtFuncHandle`, and `addr` is where it starts on each kind of core.
    """

    product: Product
    kernel: Kernel
    handle: int
    addr: FunctionAddr

    @property
    def cores(self) -> dict[str, int]:
        """The start addresses by the name that the device's product gives each core."""
        names = "Cube Core" if self.product.separate_cores else "AI Core", "Vector Core"
        return {name: addr for name, addr in zip(names, self.addr, strict=True) if addr}

    def __repr__(self) -> str:
        return self.kernel.name


class FunctionTable:
    """The kernels of one device. It refuses a handle that was unloaded, or is another device's."""

    def __init__(self, product: Product, memory: Memory) -> None:
        self._product = product
        self._memory = memory
        self._by_handle: dict[int, Function] = {}
        self._by_name: dict[str, Function] = {}

    def register(self, kernel: Kernel) -> Function:
        if not isinstance(kernel, Kernel):
            raise AclError(f"{kernel!r} is no Kernel", ErrorCode.INVALID_PARAM)
        if kernel.name in self._by_name:
            raise AclError(f"{kernel.name} is registered already", ErrorCode.RT_KERNEL_DUPLICATE)
        if kernel.runs_on_vector and not self._product.vector_cores:
            reason = f"{kernel.name} needs Vector Cores, and {self._product.name} has none"
            raise AclError(reason, ErrorCode.RT_FEATURE_NOT_SUPPORT)
        addr = FunctionAddr(
            self._memory.reserve(_CODE_BYTES) if kernel.runs_on_cube else None,
            self._memory.reserve(_CODE_BYTES) if kernel.runs_on_vector else None,
        )
        function = Function(self._product, kernel, self._memory.reserve(0), addr)
        self._by_handle[function.handle] = self._by_name[kernel.name] = function
        return function

    def unregister(self, function: Function | int) -> None:
        live = self.live(function)
        del self._by_handle[live.handle], self._by_name[live.kernel.name]

    def named(self, name: str) -> Function:
        if name not in self._by_name:
            raise AclError(f"no kernel {name!r}; {did_you_mean(name, self._by_name)}")
        return self._by_name[name]

    def live(self, function: Function | int | None) -> Function:
        """The function behind a handle, if it is loaded on this device."""
        if function is None:
            raise AclError("the function handle is None", ErrorCode.INVALID_PARAM)
        handle = function.handle if isinstance(function, Function) else function
        live = self._by_handle.get(handle) if isinstance(handle, int) else None
        if live is None or (isinstance(function, Function) and function is not live):
            reason = f"{function!r} is no function that is loaded on this device"
            raise AclError(reason, ErrorCode.RT_INVALID_HANDLE)
        return live
