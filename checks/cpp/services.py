"""The model's answers to the stand-in's calls.

Each public method is a request, under its name. It takes the request's fields, and returns those of
the reply, or None where the stand-in waits for none.
"""

import enum
import os
from collections.abc import Callable, Mapping

import attrs

from gentask import ge
from gentask.checks.cpp.attr_bytes import attr_bytes
from gentask.checks.cpp.context_calls import call_context
from gentask.checks.cpp.log_formats import misfit
from gentask.checks.cpp.wire import Value, optional, unpack
from gentask.ge import raw
from gentask.ge.api import Aspect, CType, Read, Scalar, Side
from gentask.ge.errors import SUCCESS, Location
from gentask.ge.raw import RawTask

LOG_LINES = 10_000  # of one callback; later ones are dropped

Reply = list[Value]

# The stand-in holds a copy of these parts of the node. When the C++ reads one, the same call is
# made here, so that the read is noted.
_PARTS: dict[bytes, Callable[[ge.Context, int], object]] = {
    b"name": lambda context, _: context.node_name,
    b"id": lambda context, _: context.op_id,
    b"stream": lambda context, _: context.stream_id,
    b"mode": lambda context, _: context.execute_mode,
    b"input_count": lambda context, _: context.compute_node_input_num,
    b"output_count": lambda context, _: context.compute_node_output_num,
    b"input_port": ge.Context.get_ir_input_instance_info,
    b"output_port": ge.Context.get_ir_output_instance_info,
    b"input_desc": ge.Context.get_input_desc,
    b"output_desc": ge.Context.get_output_desc,
    b"input_shape": ge.Context.get_input_shape,
    b"output_shape": ge.Context.get_output_shape,
    b"input_port_of_desc": lambda context, ir: context.compute_node_info.inputs.instance_info(ir),
    b"input_desc_by_port": lambda context, index: context.compute_node_info.inputs.desc(index),
}
_PLATFORM_KEYS = {
    "version/SoC_version": ("soc_version", Aspect.SOC),
    "version/Short_SoC_version": ("short_soc_version", Aspect.FAMILY),
    "version/NpuArch": ("npu_arch", Aspect.FAMILY),
}


class LogLevel(enum.IntEnum):
    """The levels of CANN's log."""

    DEBUG = 0
    INFO = 1
    WARNING = 2
    ERROR = 3


@attrs.frozen
class LogLine:
    level: LogLevel
    text: str  # with dlog's `[file:line]` in front, and cut where dlog cuts it


@attrs.define
class Services:
    """Serves one callback, or the start of a process, and keeps what that reported."""

    context: ge.Context
    calls: Mapping[int, Location] = attrs.Factory(dict)  # the user's, by where they return to
    lines: list[LogLine] = attrs.Factory(list)
    registered: list[tuple[str, str, int]] = attrs.Factory(list)  # type, role and address
    machine_reads: dict[Read, None] = attrs.Factory(dict)  # of the SoC and the environment
    bad_log_lines: list[tuple[Location, str]] = attrs.Factory(list)
    recording_descriptor: int | None = None
    status: int = SUCCESS
    tasks: tuple[bytes, ...] = ()

    # The process

    def register(self, op_type: bytes, role: bytes, address: bytes) -> None:
        self.registered.append((op_type.decode(), role.decode(), int(address)))

    def recording(self) -> Reply:
        return optional(self.recording_descriptor)

    def returned(self, status: bytes, *tasks: bytes) -> None:
        self.status, self.tasks = int(status), tasks

    def log(self, level: bytes, text: bytes) -> None:
        if len(self.lines) < LOG_LINES:
            known = LogLevel(min(int(level), LogLevel.ERROR))
            self.lines.append(LogLine(known, text.decode(errors="replace")))

    def log_misfit(self, format: bytes, kinds: bytes) -> Reply:
        return [misfit(format.decode(errors="replace"), kinds.decode())]

    def bad_log_line(self, file: bytes, line: bytes, reason: bytes) -> None:
        if len(self.bad_log_lines) < LOG_LINES:
            self.bad_log_lines.append((Location(os.fsdecode(file), int(line)), reason.decode()))

    def getenv(self, name: bytes) -> Reply:
        self.machine_reads[Read(Aspect.ENV, name.decode())] = None
        return optional(self.context.getenv(name.decode()))

    def platform_res(self, label: bytes, key: bytes) -> Reply:
        asked = f"{label.decode()}/{key.decode()}"
        if asked not in _PLATFORM_KEYS:
            known = ", ".join(_PLATFORM_KEYS)
            raise ge.InputError(f"the C++ asks the platform for {asked}; only {known} are modelled")
        name, aspect = _PLATFORM_KEYS[asked]
        self.machine_reads[Read(aspect)] = None
        return [getattr(self.context, name)]

    # The context

    def called_from(self, *addresses: bytes) -> None:
        known = (self.calls.get(int(address)) for address in addresses)
        self.context.reads.lookups.cpp_calls = tuple(filter(None, known))

    def note_attr_type(self, index: bytes, scalar: bytes, size: bytes, depth: bytes) -> None:
        attr, _ = self.context.attrs.values[int(index)]
        type = CType(Scalar[scalar.decode()], int(size), int(depth))
        self.context.reads.lookups.note_attr(attr.name, type)

    def note_read(self, part: bytes, index: bytes) -> None:
        _PARTS[part](self.context, int(index))

    def inputs(self) -> Reply:
        return _side(_unwatched(self.context).compute_node_info.inputs)

    def outputs(self) -> Reply:
        return _side(_unwatched(self.context).compute_node_info.outputs)

    def attr_bytes(self, index: bytes) -> Reply:
        attr, value = self.context.attrs.values[int(index)]
        self.context.reads.note(Aspect.ATTR, attr.name)
        return [attr_bytes(attr.type, value)]

    def call_context(self, request: bytes) -> Reply:
        return call_context(self.context, request)

    def attached_stream_infos(self) -> Reply:
        return [attrs.astuple(info) for info in self.context.attached_stream_infos]

    def set_attached_stream_infos(self, *rows: bytes) -> Reply:
        infos = [
            ge.StreamInfo(name.decode(), key.decode(), map(int, unpack(indices)), int(required))
            for name, key, indices, required in map(unpack, rows)
        ]
        return [self.context.raw.set_attached_stream_infos(infos)]

    def sync_res_infos(self) -> Reply:
        return [attrs.astuple(info) for info in self.context.sync_res_infos]

    def set_sync_res_infos(self, *rows: bytes) -> Reply:
        infos = [
            ge.SyncResInfo(int(type), name.decode(), key.decode(), int(required))
            for type, name, key, required in map(unpack, rows)
        ]
        return [self.context.raw.set_sync_res_infos(infos)]

    def set_workspace_bytes(self, sizes: bytes) -> None:
        self.context.raw.workspace_bytes = [int(size) for size in unpack(sizes)]

    # Arguments and tasks live in C++, and their whole state travels with each call.

    def deserialize(self, text: bytes) -> Reply:
        return [_arg_state(arg) for arg in raw.deserialize(text.decode(errors="replace"))]

    def serialize(self, *args: bytes) -> Reply:
        return [raw.serialize(map(_arg, args))]

    def set_custom_value(self, state: bytes, value: bytes) -> Reply:
        status, arg = _arg(state).set_custom_value(int(value))
        return [_arg_state(arg), status]

    def set_hidden_input_sub_type(self, state: bytes, value: bytes) -> Reply:
        status, arg = _arg(state).set_hidden_input_sub_type(ge.HiddenInputSubType(int(value)))
        return [_arg_state(arg), status]

    def load_from_data(self, op_id: bytes, data: bytes) -> Reply:
        return _task_state(RawTask.load_from_data(_op_id(op_id), data))

    def create_aicpu_kfc_task(self, op_id: bytes, so_name: bytes, kernel_name: bytes) -> Reply:
        names = so_name.decode(), kernel_name.decode()
        return _task_state(RawTask.create_aicpu_kfc_task(_op_id(op_id), *names))

    def create_hcom_record_task(self, op_id: bytes, group_name: bytes) -> Reply:
        return _task_state(RawTask.create_hcom_record_task(_op_id(op_id), _nullable(group_name)))

    def create_hcom_wait_task(self, op_id: bytes, group_name: bytes) -> Reply:
        return _task_state(RawTask.create_hcom_wait_task(_op_id(op_id), _nullable(group_name)))

    def create_ccu_task(self, op_id: bytes, groups: bytes) -> Reply:
        return _task_state(RawTask.create_ccu_task(_op_id(op_id), _texts(groups)))

    def create_fusion_task(self, op_id: bytes, *sub_tasks: bytes) -> Reply:
        return _task_state(RawTask.create_fusion_task(_op_id(op_id), map(_task, sub_tasks)))

    def set_stream_id(self, data: bytes, value: bytes) -> Reply:
        task = _task(data)
        task.set_stream_id(int(unpack(value)[0]))
        return [_task_state(task), SUCCESS]

    def set_block_dim(self, data: bytes, value: bytes) -> Reply:
        task = _task(data)
        status = task.set_block_dim(int(unpack(value)[0]))
        return [_task_state(task), status]

    def set_args_format(self, data: bytes, value: bytes) -> Reply:
        task = _task(data)
        status = task.set_args_format(_nullable(value))
        return [_task_state(task), status]


def node_header(context: ge.Context) -> Reply:
    """What the stand-in's `Node` is built from."""
    node, mode = context.node, ge.ExecuteMode(context.node.is_dynamic)
    return [node.name, context.node_type, node.id, node.stream, mode, context.attrs.attr_num]


def _unwatched(context: ge.Context) -> ge.Context:
    """A second context of the same node. What is sent in bulk through it is not noted as read."""
    return ge.Context(context, context.node)


def _side(side: Side) -> Reply:
    found = [(side.desc(index), side.shape(index)) for index in range(side.tensor_count())]
    tensors = [
        [*attrs.astuple(desc), shape.origin_shape.dims, shape.storage_shape.dims]
        for desc, shape in found
        if desc and shape
    ]
    ports = filter(None, map(side.instance_info, range(len(side.ports))))
    return [map(attrs.astuple, ports), tensors]


def _arg(state: bytes) -> raw.Arg:
    type, token, index, folded, value, sub_type = unpack(state)
    kind = ge.SlotKind[token.decode()] if token else raw.Arg.new(ge.ArgDescType(int(type))).kind
    hidden = ge.HiddenInputSubType(int(sub_type))
    return raw.Arg(kind, int(index), folded == b"1", int(value), hidden)


def _arg_state(arg: raw.Arg) -> Reply:
    token = arg.kind.name if arg.kind else ""
    hidden = arg.hidden_input_sub_type
    return [arg.type, token, arg.ir_index, arg.is_folded, arg.custom_value, hidden]


def _task(data: bytes) -> RawTask:
    return RawTask.load_from_data(0, data)


def _task_state(task: RawTask) -> Reply:
    if task.message is None:
        return []
    names = task.so_name or "", task.kernel_name or ""
    return [task.serialize(), task.stream_id, task.block_dim, optional(task.args_format), *names]


def _texts(field: bytes) -> list[str]:
    return [text.decode() for text in unpack(field)]


def _nullable(field: bytes) -> str | None:
    return unpack(field)[0].decode() if field else None


def _op_id(field: bytes) -> int | None:
    return int(unpack(field)[0]) if field else None
