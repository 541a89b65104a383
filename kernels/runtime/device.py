"""A device with its one context: streams, memory, kernels, notifies and events."""

import itertools
from typing import TYPE_CHECKING, Any

from gentask.ge.products import DEFAULT_SOC, Product, product_of
from gentask.kernels.runtime.attributes import OVERFLOW_ATTRIBUTES, StreamAttr
from gentask.kernels.runtime.base_stream import FOREVER, StreamKind, StreamTable
from gentask.kernels.runtime.capture import Captures
from gentask.kernels.runtime.capture_modes import CaptureMode
from gentask.kernels.runtime.chip import Chip
from gentask.kernels.runtime.events import Event, checked_flag
from gentask.kernels.runtime.functions import Function, FunctionAddr
from gentask.kernels.runtime.kernel import Kernel, KernelType
from gentask.kernels.runtime.notifies import Notify
from gentask.kernels.runtime.stream import Stream
from gentask.kernels.scheduling import AclError, ErrorCode, Scheduler

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class Device:
    """A simulated NPU. `soc` is a full SoC name, or one of `ge.PRODUCTS`.

    Each `aclrt*` call is a method here or on `Stream`, or else a task to submit.

    >>> device = Device("Ascend910B1")
    >>> device.from_device(device.to_device([1, 2])).tolist()
    [1, 2]
    """

    def __init__(self, soc: str | Product = DEFAULT_SOC) -> None:
        self.product = soc if isinstance(soc, Product) else product_of(soc)
        self._chip = Chip(self.product)
        self._streams = StreamTable(self._chip, Scheduler())
        self._captures = Captures(self._streams)
        self._event_numbers = itertools.count(1)
        self._notifies = 0
        self.memory = self._chip.memory
        self.default_stream = self.create_stream(name="the default stream")

    def __repr__(self) -> str:
        return f"<Device of {self.product.name}>"

    # Streams

    @property
    def streams(self) -> list[Stream]:
        """The streams that are not destroyed, except the private one of `Model.execute`."""
        return [stream for stream in self._streams.live if isinstance(stream, Stream)]

    def create_stream(self, kind: StreamKind = StreamKind.EAGER, *, name: str = "") -> Stream:
        """A new stream (`aclrtCreateStream`). Messages call it `name`."""
        if kind not in (StreamKind.EAGER, StreamKind.LAZY):
            raise AclError(f"the kind is {kind!r}; expected StreamKind.EAGER or StreamKind.LAZY")
        return Stream(self._streams, self._captures, StreamKind(kind), name)

    def set_stream_attribute(
        self, stream: Stream | None, attribute: StreamAttr, value: int
    ) -> None:
        """`aclrtSetStreamAttribute`. On Atlas A2 and A3, None means the default stream."""
        self._stream_for(stream, attribute).set_attribute(attribute, value)

    def get_stream_attribute(self, stream: Stream | None, attribute: StreamAttr) -> int:
        """`aclrtGetStreamAttribute`. On Atlas A2 and A3, None means the default stream."""
        return self._stream_for(stream, attribute).get_attribute(attribute)

    def synchronize(self, timeout_ms: int = FOREVER) -> None:
        """Run every stream's queue, and raise the first failure (`aclrtSynchronizeDevice`)."""
        for stream in self._streams.live:
            self._captures.refuse_if_captured(stream)
        self._streams.drain(self._streams.live, timeout_ms)
        for stream in self._streams.live:
            stream.report_failure()

    def capture_thread_exchange_mode(self, mode: CaptureMode) -> CaptureMode:
        """Set this thread's mode, and return the old one (`aclmdlRICaptureThreadExchangeMode`).

        A thread starts with GLOBAL. With RELAXED it may copy memory during any capture.
        """
        return self._captures.thread_mode.exchange(mode)

    # Memory

    def malloc(self, size: int) -> int:
        """The device address of `size` zero bytes (`aclrtMalloc`)."""
        return self.memory.malloc(size)

    def free(self, address: int) -> None:
        """Release the buffer that starts at `address` (`aclrtFree`)."""
        self.memory.free(address)

    def to_device(self, array: "ArrayLike") -> int:
        """The device address of a copy of `array` (`aclrtMalloc`, then `aclrtMemcpy`).

        Kernels see the copy with its type and shape.
        """
        self._captures.refuse_blocking_copy()
        return self.memory.store(array)

    def from_device(self, address: int) -> "NDArray[Any]":
        """A copy of the array at `address` (`aclrtMemcpy`)."""
        self._captures.refuse_blocking_copy()
        return self.memory.array(address).copy()

    # Kernels

    def register_kernel(self, kernel: Kernel) -> Function:
        """Load a kernel (`aclrtBinaryLoadFromFile`), and return its function handle."""
        return self._chip.functions.register(kernel)

    def unregister_kernel(self, function: Function | int) -> None:
        """Unload a kernel (`aclrtBinaryUnLoad`). Its handle is no longer valid."""
        self._chip.functions.unregister(function)

    def get_function(self, name: str) -> Function:
        """The handle of the loaded kernel with this name (`aclrtBinaryGetFunction`)."""
        return self._chip.functions.named(name)

    def get_function_addr(self, function: Function | int) -> FunctionAddr:
        """Where the kernel starts on each kind of core (`aclrtGetFunctionAddr`)."""
        live = self._chip.functions.live(function)
        if live.kernel.type is KernelType.AICPU:
            raise AclError(f"{live} runs on the AI CPU, so it has no address on a core")
        return live.addr

    # Notifies and events

    def create_notify(self, name: str = "") -> Notify:
        """A new notify (`aclrtCreateNotify`). Messages call it `name`."""
        if self._notifies == self.product.notifies:
            reason = f"{self.product.name} has only {self.product.notifies} notifies"
            raise AclError(reason, ErrorCode.RT_NO_NOTIFY_RESOURCE)
        self._notifies += 1
        return Notify(self._chip, name or f"notify {self._notifies}")

    def create_event(self) -> Event:
        """An event that must be recorded before a stream waits for it (`aclrtCreateEvent`)."""
        return self._create_event(0, is_ex=False)

    def create_event_with_flag(self, flag: int) -> Event:
        """`aclrtCreateEventWithFlag`. With SYNC or EXTERNAL, a wait may come before the record.

        Such an event can be reset. Only an EXTERNAL one can be used in a capture.
        """
        return self._create_event(checked_flag(flag), is_ex=False)

    def create_event_ex_with_flag(self, flag: int) -> Event:
        """`aclrtCreateEventExWithFlag`: an event that needs no reset, and can be captured.

        Until it is recorded, waiting for it does nothing.
        """
        return self._create_event(checked_flag(flag), is_ex=True)

    def _create_event(self, flag: int, *, is_ex: bool) -> Event:
        name = f"event {next(self._event_numbers)}"
        return Event(self._chip, name, self.memory.reserve(0), flag, is_ex)

    def _stream_for(self, stream: Stream | None, attribute: StreamAttr) -> Stream:
        if stream is None:
            if not self.product.null_means_default_stream:
                raise AclError(f"on {self.product.name}, None does not mean the default stream")
            return self.default_stream
        if not isinstance(stream, Stream):
            raise AclError(f"{stream!r} is no stream", ErrorCode.RT_INVALID_HANDLE)
        is_per_context = attribute in (StreamAttr.FAILURE_MODE, *OVERFLOW_ATTRIBUTES)
        if is_per_context and stream.chip is not self._chip:
            raise AclError(f"{stream} belongs to another device", ErrorCode.RT_STREAM_CONTEXT)
        return stream
