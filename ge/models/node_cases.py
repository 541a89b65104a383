"""Making a case of a stored node."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from gentask.ge import limits
from gentask.ge.api import Context, KernelLaunchInfo, Operator, StreamInfo
from gentask.ge.cases import Case, Provenance
from gentask.ge.compiler import OVERFLOW_ATTR, task_to_json
from gentask.ge.decoding import without_empty
from gentask.ge.definition import NODE_KEYS, Attr, Input, Node, Output, is_identifier
from gentask.ge.errors import InputError, Location
from gentask.ge.layout import LoadError, read_tokens
from gentask.ge.models.attributes import Attributes, Value
from gentask.ge.models.incoming import incoming_of
from gentask.ge.models.ports import StoredPort, dtype_of, format_of, stored_ports
from gentask.ge.models.schema import message_class
from gentask.ge.models.stored_nodes import StoredNode
from gentask.ge.raw import RawTask

_Pairs = tuple[tuple[str, str], ...]  # names with their kinds
_ALWAYS_EMPTY = 1  # of `_memory_size_calc_type`
_LONGEST_STRING = 256  # outside the IR; longer ones are the compiler's JSON
_USUAL_GROUPS = ("group", "group_ep", "group_tp", "group_name")


def case_of(stored: StoredNode, case_id: str, soc: str | None, location: Location) -> Case:
    """The case of a stored node. If `soc` is None, the case names no SoC."""
    if len(stored.tasks) > limits.INCOMING_TASKS:
        raise InputError(f"it has {len(stored.tasks)} tasks; the limit is {limits.INCOMING_TASKS}")
    message = message_class("OpDef").FromString(stored.data)
    values = Attributes(message.attr, stored.graph.dictionary, stored.offset)
    tasks = [KernelLaunchInfo(RawTask.load_from_data(message.id, data)) for data in stored.tasks]
    inputs = stored_ports("input", values, message.input_desc)
    outputs = stored_ports("output", values, message.output_desc)
    declared = _declared_attrs(values)
    attrs = {name: found and found.value for name, found in declared.items()}
    attrs |= _other_attrs(values, {*declared, *NODE_KEYS, *(port.name for port in inputs)})
    op = _operator(
        stored.type,
        tuple((port.name, port.kind) for port in inputs),
        tuple((port.name, port.kind) for port in outputs),
        tuple((name, found.kind if found else "Int") for name, found in declared.items()),
        _groups(declared, tasks),
    )
    streams = _attached_streams(values)
    tiling_ids = values.get("_op_tiling_ids", "ListInt", [])
    keys = {
        "name": stored.name,
        "id": message.id,
        **({"soc": soc} if soc else {}),
        "inputs": {port.name: len(port.tensors) for port in inputs},
        "outputs": {port.name: len(port.tensors) for port in outputs},
        "attrs": attrs,
        **_tensor_keys(stored, message, values, inputs, outputs),
        "workspaces": list(message.workspace_bytes),
        "stream": message.stream_id,
        "attached_streams": [stream.stream_id for stream in streams],
        "tiling": stored.graph.tilings.has_data(message.id, tiling_ids),
    }
    if values.get("_tiling_sink_op", "Bool"):
        keys |= {"tiling_sink": True, "tiling_context": True}
    if OVERFLOW_ATTR in attrs:
        keys["overflow_buffer"] = True
    incoming = incoming_of(
        tasks, message.stream_id, len(message.workspace_bytes), lambda: Context(op, Node(**keys))
    )
    unread_kernel = None if incoming else next(iter(stored.other_tasks), None)
    if incoming or unread_kernel or stored.is_aclnn:  # otherwise the callback removed the kernel
        keys["tasks"] = incoming
    provenance = Provenance(
        graph=stored.graph.name, aclnn=stored.is_aclnn, unread_kernel=unread_kernel
    )
    data: dict[str, Any] = {"id": case_id, "op": op.type, "node": keys}
    data["from_model"] = provenance.to_json()
    # A case cannot hold the ids of events, so with any it leaves the requests unknown.
    if streams and all(stream.name for stream in streams) and not _has_events(values):
        data["calc"] = {"attached_streams": [stream.to_json() for stream in streams]}
    data |= {"tasks": [task_to_json(task) for task in tasks], "op_ir": _ir_of(op)}
    return Case(op, Node(**keys), {}, data, location)


@lru_cache(maxsize=1024)
def _operator(
    type: str, inputs: _Pairs, outputs: _Pairs, attrs: _Pairs, groups: tuple[str, ...]
) -> Operator:
    op = Operator(
        re.sub(r"^(?=\d|$)|\W", "_", type, flags=re.ASCII),
        [Input(*port) for port in inputs],
        [Output(*port) for port in outputs],
        [Attr(*attr) for attr in attrs],
        groups=groups,
    )
    op.location = None
    return op


@lru_cache(maxsize=1024)
def _ir_of(op: Operator) -> dict[str, Any]:
    return op.to_json()


def _declared_attrs(values: Attributes) -> dict[str, Value | None]:
    """The IR's attributes in order, and then each other string attribute that may name a group."""
    names = values.get("_ir_attr_names", "ListString", [])
    named = sorted(name for name in values.names if name.startswith("group"))
    groups = [name for name in named if _is_group(name, values.find(name))]
    return {name: values.find(name) for name in (*names, *groups) if is_identifier(name)}


def _is_group(name: str, found: Value | None) -> bool:
    return name.startswith("group") and found is not None and found.kind == "String"


def _other_attrs(values: Attributes, taken: set[str]) -> dict[str, int | str]:
    """The integers and short strings, which are all that a callback can read outside the IR."""
    others = {}
    for name in sorted(set(values.names) - taken):
        match values.find(name):
            case Value("Int", value):
                others[name] = value
            case Value("String", value) if len(value) <= _LONGEST_STRING:
                others[name] = value
    return others


def _groups(
    declared: dict[str, Value | None], tasks: Sequence[KernelLaunchInfo]
) -> tuple[str, ...]:
    """The attributes that hold HCCL groups. A model does not say which they are.

    An attribute counts if a task takes its context. Otherwise it needs a usual name and a value, so
    that one such as `group_mode` is left out.
    """
    values = {name: found.value for name, found in declared.items() if found}
    names = sorted(name for name in values if _is_group(name, declared[name]))
    used = {index for task in tasks for index in _context_numbers(task.args_format or "")}
    return tuple(
        name
        for index, name in enumerate(names)
        if index in used or (name in _USUAL_GROUPS and values[name])
    )


def _context_numbers(text: str) -> list[int]:
    try:
        slots = [token.slot for token in read_tokens(text)]
    except LoadError:
        return []
    return [slot.index for slot in slots if slot.hidden == "hcom"]


def _tensor_keys(
    stored: StoredNode,
    message: Any,
    values: Attributes,
    inputs: Sequence[StoredPort],
    outputs: Sequence[StoredPort],
) -> dict[str, Any]:
    """The keys of the node that describe its tensors.

    If an output has the name of an input, a case gives both the input's shapes and types.
    """
    on_ports = {
        port.name: [descriptors[number] for number in port.tensors]
        for ports, descriptors in ((outputs, message.output_desc), (inputs, message.input_desc))
        for port in ports
        if port.tensors
    }
    shapes = {name: [list(one.shape.items) for one in own] for name, own in on_ports.items()}
    is_dynamic = stored.graph.is_dynamic
    if is_dynamic is None:
        is_dynamic = values.get("OwnerGraphIsUnknown", "Bool")
    if is_dynamic is None:
        is_dynamic = any(dim < 0 for own in shapes.values() for dims in own for dim in dims)
    if not is_dynamic:  # in a static graph, such a tensor has memory of a fixed size
        shapes = {
            name: [[1 if dim < 0 else dim for dim in dims] for dims in own]
            for name, own in shapes.items()
        }
    constants = {number for number, is_const in enumerate(message.is_input_const) if is_const}

    def is_empty(number: int) -> bool:
        entries = message.output_desc[number].attr
        tensor = Attributes(entries, stored.graph.dictionary, stored.offset)
        return bool(tensor.get("_memory_size_calc_type", "Int") == _ALWAYS_EMPTY)

    const_inputs = [p.name for p in inputs if p.tensors and constants.issuperset(p.tensors)]
    empty_outputs = [p.name for p in outputs if p.tensors and all(map(is_empty, p.tensors))]
    return {
        "shapes": shapes,
        "dtypes": {name: dtype_of(own[0]) for name, own in on_ports.items()},
        "formats": {name: format_of(own[0]) for name, own in on_ports.items()},
        "dynamic_graph": is_dynamic,
    } | without_empty({"const_inputs": const_inputs, "empty_outputs": empty_outputs})


def _attached_streams(values: Attributes) -> list[StreamInfo]:
    """The attached streams that GE assigned to the node."""
    records = values.records("_attached_stream_info_list")
    if records is None:
        streams = [StreamInfo(stream_id=values.get("_attached_stream_id", "Int", -1))]
    else:
        streams = [
            StreamInfo(
                name=record.get("_attached_resource_name", "String", ""),
                reuse_key=record.get("_attached_resource_reuse_key", "String", ""),
                stream_id=record.get("_attached_resource_id", "Int", -1),
            )
            for record in records
        ]
    return [stream for stream in streams if stream.stream_id >= 0]


def _has_events(values: Attributes) -> bool:
    return bool(values.records("_attached_sync_res_info_list"))
