"""A device with its one context: streams, memory, kernels, notifies and events."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gentask.ge.errors import did_you_mean
from gentask.ge.products import DEFAULT_SOC, Product, product_of
from gentask.kernels.runtime.attributes import OVERFLOW_ATTRIBUTES, StreamAttr
from gentask.kernels.runtime.errors import AclError, ErrorCode, unsigned
from gentask.kernels.runtime.events import Event, EventFlag
from gentask.kernels.runtime.functions import Function, FunctionAddr, Kernel, KernelType
from gentask.kernels.runtime.memory import Memory
from gentask.kernels.runtime.notifies import Notify
from gentask.kernels.runtime.scheduler import FOREVER, Scheduler
from gentask.kernels.runtime.stream import Stream, StreamKind

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_CODE_BYTES = 4096


class Device:
    """A simulated NPU. `soc` is a full SoC name, or one of `ge.PRODUCTS`.

    Each `aclrt*` call is a method here or on `Stream`, or else a task to submit.
    """

    def __init__(
        self, soc: str | Product = DEFAULT_SOC, *, scheduler: Scheduler | None = None
    ) -> None:
        self.product = soc if isinstance(soc, Product) else product_of(soc)
        self.scheduler = scheduler or Scheduler()
        self.memory = Memory()
        self.stops_on_failure = False
        self.stopped_by: AclError | None = None
        self.default_stream = Stream(self, StreamKind.EAGER, "the default stream")
        self.streams = [self.default_stream]
        self._stream_numbers = itertools.count(1)
        self._event_numbers = itertools.count(1)
        self._notifies = 0
        self._functions: dict[int, Function] = {}
        self._functions_by_name: dict[str, Function] = {}

    # Streams

    def create_stream(self, kind: StreamKind = StreamKind.EAGER, *, name: str = "") -> Stream:
        if kind not in (StreamKind.EAGER, StreamKind.LAZY):
            raise AclError(f"the kind is {kind!r}; expected StreamKind.EAGER or StreamKind.LAZY")
        stream = Stream(self, StreamKind(kind), name or f"stream {next(self._stream_numbers)}")
        self.streams.append(stream)
        return stream

    def set_stream_attribute(
        self, stream: Stream | None, attribute: StreamAttr, value: int
    ) -> None:
        """None stands for the default stream, on the products that allow it."""
        self._stream_for(stream, attribute).set_attribute(attribute, value)

    def get_stream_attribute(self, stream: Stream | None, attribute: StreamAttr) -> int:
        return self._stream_for(stream, attribute).get_attribute(attribute)

    def synchronize(self, timeout_ms: int = FOREVER) -> None:
        """Run all that is queued on any stream, and raise the first failure."""
        self.drain(self.streams, timeout_ms)
        for stream in self.streams:
            stream.report_failure()

    # Memory

    def malloc(self, size: int) -> int:
        """The device address of `size` zero bytes."""
        return self.memory.malloc(size)

    def free(self, address: int) -> None:
        self.memory.free(address)

    def to_device(self, array: "ArrayLike") -> int:
        """The device address of a copy of `array`. Kernels see it with its type and shape."""
        return self.memory.store(array)

    def from_device(self, address: int) -> "NDArray[Any]":
        """A copy of the array at `address`."""
        return self.memory.array(address).copy()

    # Kernels

    def register_kernel(self, kernel: Kernel) -> Function:
        """Load a kernel, and return its function handle."""
        if not isinstance(kernel, Kernel):
            raise AclError(f"{kernel!r} is no Kernel", ErrorCode.INVALID_PARAM)
        if kernel.name in self._functions_by_name:
            raise AclError(f"{kernel.name} is registered already", ErrorCode.RT_KERNEL_DUPLICATE)
        if kernel.runs_on_vector and not self.product.vector_cores:
            reason = f"{kernel.name} needs Vector Cores, and {self.product.name} has none"
            raise AclError(reason, ErrorCode.RT_FEATURE_NOT_SUPPORT)
        addr = FunctionAddr(
            self.memory.reserve(_CODE_BYTES) if kernel.runs_on_cube else None,
            self.memory.reserve(_CODE_BYTES) if kernel.runs_on_vector else None,
        )
        function = Function(self, kernel, self.memory.reserve(0), addr)
        self._functions[function.handle] = self._functions_by_name[kernel.name] = function
        return function

    def unregister_kernel(self, function: Function | int) -> None:
        """Unload a kernel. Its handle is dead from here on."""
        live = self.live_function(function)
        del self._functions[live.handle], self._functions_by_name[live.kernel.name]

    def get_function(self, name: str) -> Function:
        if name not in self._functions_by_name:
            raise AclError(f"no kernel {name!r}; {did_you_mean(name, self._functions_by_name)}")
        return self._functions_by_name[name]

    def get_function_addr(self, function: Function | int) -> FunctionAddr:
        """Where the kernel starts on the AI Core or Cube Core, and on the Vector Core."""
        live = self.live_function(function)
        if live.kernel.type is KernelType.AICPU:
            raise AclError(f"{live} runs on the AI CPU, so it has no address on a core")
        return live.addr

    def live_function(self, function: Function | int | None) -> Function:
        """The function behind a handle, if it is loaded on this device."""
        if function is None:
            raise AclError("the function handle is None", ErrorCode.INVALID_PARAM)
        handle = function.handle if isinstance(function, Function) else function
        live = self._functions.get(handle) if isinstance(handle, int) else None
        if live is None or (isinstance(function, Function) and function is not live):
            reason = f"{function!r} is no function that is loaded on this device"
            raise AclError(reason, ErrorCode.RT_INVALID_HANDLE)
        return live

    # Notifies and events

    def create_notify(self, name: str = "") -> Notify:
        if self._notifies == self.product.notifies:
            reason = f"{self.product.name} has only {self.product.notifies} notifies"
            raise AclError(reason, ErrorCode.RT_NO_NOTIFY_RESOURCE)
        self._notifies += 1
        return Notify(self, name or f"notify {self._notifies}")

    def create_event(self) -> Event:
        """An event that must be recorded before a stream waits for it."""
        return self._create_event(0, is_ex=False)

    def create_event_with_flag(self, flag: int) -> Event:
        """An event whose wait may come first, and which can be reset if `flag` has SYNC."""
        return self._create_event(_event_flag(flag), is_ex=False)

    def create_event_ex_with_flag(self, flag: int) -> Event:
        """An event that needs no reset. Until it is recorded, waiting for it does nothing."""
        return self._create_event(_event_flag(flag), is_ex=True)

    # For streams and tasks

    def drain(self, streams: Sequence[Stream], timeout_ms: int = FOREVER) -> None:
        for stream in streams:
            stream.release()
        self.memory.changed.fire()  # the host may have written through an array
        self.scheduler.drain([stream.lane for stream in streams], timeout_ms)

    def note_failure(self, error: AclError) -> None:
        """Once any stream is set to stop, a failure on any stream stops them all."""
        if self.stops_on_failure and self.stopped_by is None:
            self.stopped_by = error
            for stream in self.streams:
                stream.drop_queued()

    def raise_if_stopped(self) -> None:
        if self.stopped_by:
            raise self.stopped_by

    def check_owns(self, resource: object, kind: type[Notify] | type[Event]) -> None:
        if not isinstance(resource, kind):
            code = ErrorCode.INVALID_PARAM if resource is None else ErrorCode.RT_INVALID_HANDLE
            raise AclError(f"{resource!r} is no {kind.__name__.lower()}", code)
        if resource.device is not self:
            raise AclError(f"{resource} belongs to another device", ErrorCode.RT_STREAM_CONTEXT)

    def require_model_tasks(self, what: str) -> None:
        if not self.product.has_model_tasks:
            raise AclError(f"{self.product.name} has no {what}", ErrorCode.RT_FEATURE_NOT_SUPPORT)

    def _create_event(self, flag: int, *, is_ex: bool) -> Event:
        name = f"event {next(self._event_numbers)}"
        return Event(self, self.memory.reserve(0), name, flag, is_ex)

    def _stream_for(self, stream: Stream | None, attribute: StreamAttr) -> Stream:
        if stream is None:
            if not self.product.null_means_default_stream:
                raise AclError(f"on {self.product.name}, None does not mean the default stream")
            return self.default_stream
        if not isinstance(stream, Stream):
            raise AclError(f"{stream!r} is no stream", ErrorCode.RT_INVALID_HANDLE)
        is_per_context = attribute in (StreamAttr.FAILURE_MODE, *OVERFLOW_ATTRIBUTES)
        if is_per_context and stream.device is not self:
            raise AclError(f"{stream} belongs to another device", ErrorCode.RT_STREAM_CONTEXT)
        return stream


def _event_flag(flag: int) -> int:
    if not unsigned(flag, 32, "the flag") or int(flag) & ~sum(EventFlag):
        raise AclError(f"the flag is {flag!r}; see EventFlag")
    return int(flag)
