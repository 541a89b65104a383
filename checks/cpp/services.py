"""The model's answers to the stand-in's calls.

Each public method is a request, under its name. It takes the request's fields, and returns those of
the reply, or None where the stand-in waits for none.
"""

import enum

import attrs

from gentask import ge
from gentask.checks.cpp.attr_bytes import attr_bytes
from gentask.checks.cpp.context_calls import call_context
from gentask.checks.cpp.wire import Value, optional, unpack
from gentask.ge import raw
from gentask.ge.api import Aspect, Side
from gentask.ge.errors import SUCCESS
from gentask.ge.raw import RawTask

LOG_LINES = 10_000  # of one callback; later ones are dropped

Reply = list[Value]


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
    lines: list[LogLine] = attrs.Factory(list)
    registered: list[tuple[str, str]] = attrs.Factory(list)  # operator type and callback
    status: int = SUCCESS
    tasks: tuple[bytes, ...] = ()

    # The process

    def register(self, op_type: bytes, role: bytes) -> None:
        self.registered.append((op_type.decode(), role.decode()))

    def returned(self, status: bytes, *tasks: bytes) -> None:
        self.status, self.tasks = int(status), tasks

    def log(self, level: bytes, text: bytes) -> None:
        if len(self.lines) < LOG_LINES:
            known = LogLevel(min(int(level), LogLevel.ERROR))
            self.lines.append(LogLine(known, text.decode(errors="replace")))

    def note_env_read(self, name: bytes) -> None:
        self.context.getenv(name.decode())

    def getenv(self, name: bytes) -> Reply:
        return optional(self.context.getenv(name.decode()))

    def platform_res(self, label: bytes, key: bytes) -> Reply:
        known = {
            "version/SoC_version": self.context.soc_version,
            "version/Short_SoC_version": self.context.short_soc_version,
            "version/NpuArch": self.context.npu_arch,
        }
        asked = f"{label.decode()}/{key.decode()}"
        if asked not in known:
            raise ge.InputError(
                f"the C++ asks the platform for {asked}; only {', '.join(known)} are modelled"
            )
        return [known[asked]]

    # The context

    def inputs(self) -> Reply:
        return _side(self.context.compute_node_info.inputs)

    def outputs(self) -> Reply:
        return _side(self.context.compute_node_info.outputs)

    def attr_bytes(self, index: bytes) -> Reply:
        attr, value = self.context.attrs.values[int(index)]
        self.context.reads.note(Aspect.ATTR, attr.name)
        return [attr_bytes(attr.type, value)]

    def call_context(self, request: bytes) -> Reply:
        return call_context(self.context, request)

    def attached_stream_infos(self) -> Reply:
        return [attrs.astuple(info) for info in self.context.raw.streams]

    def set_attached_stream_infos(self, *rows: bytes) -> Reply:
        infos = [
            ge.StreamInfo(name.decode(), key.decode(), map(int, unpack(indices)), int(required))
            for name, key, indices, required in map(unpack, rows)
        ]
        return [self.context.raw.set_attached_stream_infos(infos)]

    def sync_res_infos(self) -> Reply:
        return [attrs.astuple(info) for info in self.context.raw.sync_resources]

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
    names = context.node_name, context.node_type
    return [*names, context.op_id, context.stream_id, context.execute_mode, context.attrs.attr_num]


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
