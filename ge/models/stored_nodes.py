"""The nodes of a model as its file has them, each with its tasks."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import attrs

from gentask.ge import limits
from gentask.ge.api import KernelLaunchInfo
from gentask.ge.cases import OtherTask
from gentask.ge.models import attributes
from gentask.ge.models.attributes import Attributes, Dictionary
from gentask.ge.models.container import Partition, Table
from gentask.ge.models.schema import message_class, name_of, text_of
from gentask.ge.models.spans import DamagedModel, Span
from gentask.ge.models.stored_tasks import OwnedTasks, tasks_by_op_id
from gentask.ge.models.tiling import Tilings, read_tilings
from gentask.ge.raw import RawTask

_NAME, _OP, _GRAPH, _ATTR = 1, 6, 7, 11  # fields of ModelDef and GraphDef
_KEY, _VALUE = 1, 2
_SOC, _IS_DYNAMIC = "soc_version", "_graph_unknown_flag"
_MODEL_ATTRS = (_SOC, attributes.NAMES, attributes.STRINGS, attributes.HOLDS_STRINGS)
_LARGEST_ATTR = 1 << 20  # a larger one holds weights, a kernel or a graph
_SUPER_KERNEL = "SuperKernel"
_HCCL_ENGINE = "ops_kernel_info_hccl"


@attrs.frozen
class Graph:
    """What the nodes of one graph share."""

    name: str
    is_dynamic: bool | None  # None: it does not say
    soc: str  # as the model spells it; empty if it does not
    dictionary: Dictionary
    tilings: Tilings


@attrs.frozen
class StoredNode:
    """A node and its tasks. `data` is its message as bytes, which take a tenth of the memory."""

    name: str
    type: str
    graph: Graph
    offset: int
    data: bytes
    tasks: Sequence[bytes]  # those that the rules judge
    other_tasks: Sequence[OtherTask]
    is_aclnn: bool

    @property
    def is_case(self) -> bool:
        return bool(self.tasks) or self.is_aclnn


@attrs.frozen
class _GraphDef:
    name: str
    attrs: dict[str, Any]
    span: Span


def stored_nodes(tables: Sequence[Table], ownerless: Counter[OtherTask]) -> Iterator[StoredNode]:
    """Each node of one model, once. `ownerless` counts the tasks that belong to no node."""
    models = [table[Partition.MODEL_DEF][0] for table in tables]
    graphs = [list(_graphs(model)) for model in models]
    in_sub_models = {graph.name for own in graphs[1:] for graph in own}
    first_graphs = {own[0].name for own in graphs if own}
    root_attrs = _attrs(models[0], _MODEL_ATTRS)
    root = Dictionary.of(root_attrs, None)
    soc = text_of(root_attrs[_SOC].s) if _SOC in root_attrs else ""
    tilings = next(map(read_tilings, tables[0].get(Partition.TILING_DATA, ())), Tilings())
    for number, (table, model, own) in enumerate(zip(tables, models, graphs, strict=True)):
        dictionary = Dictionary.of(_attrs(model, _MODEL_ATTRS), root) if number else root
        tasks = tasks_by_op_id(table.get(Partition.TASK_INFO, ()), ownerless)
        repeated = first_graphs if number else in_sub_models
        for found in own[:1] + [graph for graph in own[1:] if graph.name not in repeated]:
            flag = found.attrs.get(_IS_DYNAMIC)
            graph = Graph(found.name, None if flag is None else flag.b, soc, dictionary, tilings)
            for _, span in found.span.fields({_OP: "a node"}):
                yield _node(span, graph, tasks)
        for op_id, lost in tasks.items():
            if lost.judged:
                raise DamagedModel(lost.offset, f"a task is for node {op_id}, which no graph has")
            ownerless.update(lost.others)


def _graphs(model: Span) -> Iterator[_GraphDef]:
    for _, graph in model.fields({_GRAPH: "a graph"}):
        name = next((name_of(span.read()) for _, span in graph.fields({_NAME: "a name"})), "")
        yield _GraphDef(name, _attrs(graph, [_IS_DYNAMIC]), graph)


def _attrs(owner: Span, names: Collection[str]) -> dict[str, Any]:
    """These attributes of a model or a graph. The others may be large, and are not read."""
    found = {}
    for _, entry in owner.fields({_ATTR: "an attribute"}):
        parts = dict(entry.fields({_KEY: "an attribute's name", _VALUE: "an attribute's value"}))
        if len(parts) == 2 and (name := text_of(parts[_KEY].read())) in names:
            data = parts[_VALUE].read(limits.MODEL_DICTIONARY_BYTES)
            found[name] = parts[_VALUE].parse(message_class("AttrDef"), data)
    return found


def _node(span: Span, graph: Graph, tasks: dict[int, OwnedTasks]) -> StoredNode:
    """Read one node, and remove its tasks from `tasks`."""
    data = span.without_large_fields(_LARGEST_ATTR)
    op = span.parse(message_class("OpDef"), data)
    values = Attributes(op.attr, graph.dictionary, span.start)
    name, type = name_of(op.name), name_of(op.type)
    owned = tasks.pop(op.id, OwnedTasks())
    judged, others = owned.judged, owned.others
    if values.get("_ge_attr_op_kernel_lib_name", "String") == _HCCL_ENGINE:
        judged, others = [], others + [OtherTask.HCCL] * len(judged)
    elif type == _SUPER_KERNEL:
        judged, others = [], others + [OtherTask.SUPER_KERNEL] * len(judged)
    elif others:  # its kernel is not judged, so its MemSet must not be taken for the kernel
        judged = [task for task in judged if not _may_be_memset(task)]
    lowering = values.get("_ge_attr_lowering_func", "String")
    is_aclnn = lowering == "AclnnLoweringFunc" and not judged
    kept = data if judged or is_aclnn else b""
    return StoredNode(name, type, graph, span.start, kept, judged, others, is_aclnn)


def _may_be_memset(data: bytes) -> bool:
    task = KernelLaunchInfo(RawTask.load_from_data(0, data))
    return task.kind.is_ai_core and not task.args_format
