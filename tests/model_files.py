"""Writing `.om` files, with an encoder that shares nothing with the reader.

`python tests/model_files.py FILE NODES WEIGHT_BYTES` writes the benchmark's model.
"""

import struct
import sys
from dataclasses import dataclass
from pathlib import Path

from gentask import ge
from gentask.ge import recipes
from gentask.ge.compiler import task_from_json

MODEL_DEF, WEIGHTS, TASK_INFO, FLOW_SUBMODEL, TILING, BUNDLED = 0, 1, 2, 7, 12, 24
KINDS = {"required": 0, "optional": 1, "dynamic": 2}


@dataclass
class Hole:
    """Bytes that are never written, so that the file is sparse."""

    size: int


def size_of(parts):
    return sum(part.size if isinstance(part, Hole) else len(part) for part in parts)


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def long_field(number, parts):
    return [varint(number << 3 | 2) + varint(size_of(parts)), *parts]


def each(number, values):
    return b"".join(field(number, value) for value in values)


def attr_def(value):
    """Bytes stand for an AttrDef that is encoded already."""
    numbers = {str: 2, int: 3, float: 4, bool: 5}
    if isinstance(value, bytes):
        return value
    if not isinstance(value, list | tuple):
        return field(numbers[type(value)], value)
    if value and isinstance(value[0], dict):
        return field(1, each(11, (attr_map(2, item) for item in value)))
    return field(1, each(numbers[type(value[0])], value) if value else field(20, 2))


def attr_map(number, values):
    return each(number, (field(1, key) + field(2, attr_def(v)) for key, v in values.items()))


def tensor(dims=(2, 3), dtype=2, layout="ND", attrs=None):
    shape = field(3, each(1, dims))
    return field(2, dtype) + shape + field(4, layout) + attr_map(5, attrs or {})


ABSENT = field(4, "FORMAT_RESERVED")


def op_def(name, type, id, inputs=(), outputs=(), attrs=None, workspaces=(), stream=0):
    head = field(1, name) + field(2, type) + attr_map(10, attrs or {})
    ids = field(21, id) + field(22, stream) + each(31, workspaces)
    return head + ids + each(33, inputs) + each(34, outputs)


def op_def_of(op, node, attrs=None):
    """A node as GE stores it. Its tiling id is its own id."""
    node = node.resolve(op.definition)
    values = {name: value for name, value in node.attrs.items() if value is not None}
    values |= {"_ir_attr_names": [attr.name for attr in op.attrs], "_op_tiling_ids": [node.id]}
    sides = []
    for role, ports, counts in (
        ("input", op.inputs, node.inputs),
        ("output", op.outputs, node.outputs),
    ):
        named = {}
        for port in ports:
            is_empty = role == "output" and not node.has_output(port.name)
            marks = {"_memory_size_calc_type": 1} if is_empty else {}
            tensors = [
                tensor(node.dims(port.name, k), attrs=marks) for k in range(counts[port.name])
            ]
            if port.kind == "dynamic":
                named |= {f"{port.name}{k}": one for k, one in enumerate(tensors)}
            else:
                named[port.name] = tensors[0] if tensors else ABSENT
        kinds = [KINDS[port.kind] // (2 if role == "output" else 1) for port in ports]
        values |= {
            f"_ir_{role}s_key": [port.name for port in ports],
            f"_ir_{role}s_value": kinds,
            f"_{role}_name_key": list(named),
            f"_{role}_name_value": list(range(len(named))),
        }
        sides.append(named.values())
    if streams := node.attached_streams:
        values["_attached_stream_info_list"] = [{"_attached_resource_id": id} for id in streams]
    values |= attrs or {}
    return op_def(node.name, op.type, node.id, *sides, values, node.workspaces, node.stream)


def task(op_id, args=b"", **keys):
    info = task_from_json(keys, op_id, 0, "task")
    if args:
        info.raw.kernel.args = args
    return info.serialize()


def graph(name, ops, attrs=None):
    return field(1, name) + each(6, ops) + attr_map(11, attrs or {})


def tiling(ids, version=2, data=b"data"):
    records = [(0, bytes(48)), (1, data), (2, struct.pack(f"<{len(ids)}q", *ids))]
    body = b"".join(struct.pack("<BI", type, len(data)) + data for type, data in records)
    return struct.pack("<III", 0xDD776EFE, version, len(body)) + body


def table(graphs, tasks=(), soc="Ascend910B1", attrs=None, more=()):
    """The partitions of one model: each a type and the parts of its payload."""
    values = ({"soc_version": soc} if soc else {}) | (attrs or {})
    model_def = each(7, graphs) + attr_map(11, values)
    return [(MODEL_DEF, [model_def]), *more, (TASK_INFO, [each(10, tasks)])]


def container(*tables, model_type=0, is_encrypted=False, is_narrow=False):
    """The parts of a file."""
    body = []
    for partitions in tables:
        head, entry = ("<I", "<I4xI") if is_narrow else ("<I4x", "<I12xQ")
        body.append(struct.pack(head, len(partitions)))
        body += [struct.pack(entry, type, size_of(parts)) for type, parts in partitions]
        body += [part for _, parts in partitions for part in parts]
    header = bytearray(256)
    struct.pack_into("<4sII", header, 0, b"IMOD", 256, 0x10000000 if is_narrow else 0x20000000)
    header[80], header[82] = is_encrypted, model_type
    struct.pack_into("<I", header, 156, 0x31313131 if is_narrow else len(tables))
    length = size_of(body) + 256 * (model_type == 5)
    struct.pack_into(*(("<I", header, 76) if is_narrow else ("<Q", header, 184)), length)
    return [bytes(header), *body]


def save(path, parts):
    with Path(path).open("wb") as file:
        for part in parts:
            file.seek(part.size, 1) if isinstance(part, Hole) else file.write(part)
        file.truncate()
    return path


def save_model(path, ops, tasks, **keys):
    """A model of one static graph."""
    return save(path, container(table([graph("main", ops)], tasks, **keys)))


def large_model(count, weight_bytes):
    """One node in ten has a server. Each has as many attributes as a compiled node has."""
    ports = [ge.Input("x1"), ge.Input("x2")], [ge.Output("y")]
    add, reduce = ge.Operator("Add", *ports), ge.Operator("Reduce", *ports, [ge.Attr("group", str)])
    reduce.calc_op_param(recipes.request_kfc_stream)
    reduce.generate_task(recipes.add_kfc_server)
    padding = {f"_compiler_note_{k}": [k, f"value {k}", True][k % 3] for k in range(45)}
    ops, tasks = [], []
    for id in range(count):
        op = add if id % 10 else reduce
        node = ge.Node(
            name=f"model/layers.{id}/{op.type}",
            id=id,
            shapes={"x1": [[id + 1, 64]]},
            attached_streams=[1] * (op is reduce),
        )
        ops.append(op_def_of(op, node, padding))
        tasks += [info.serialize() for info in ge.run(op, node).tasks]
    more = [(WEIGHTS, [Hole(weight_bytes)]), (TILING, [tiling(range(count))])]
    return container(table([graph("large", ops)], tasks, more=more))


if __name__ == "__main__":
    save(sys.argv[1], large_model(int(sys.argv[2]), int(sys.argv[3])))
