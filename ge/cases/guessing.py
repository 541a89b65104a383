"""The smallest node that a bare format could belong to."""

from collections.abc import Sequence

from gentask.ge import limits
from gentask.ge.api import Operator, TaskKind
from gentask.ge.cases.case import Case
from gentask.ge.compiler import OVERFLOW_ATTR
from gentask.ge.definition import Attr, Input, Node, Output
from gentask.ge.errors import InputError
from gentask.ge.formats import ALL, HcclCommParamDesc, Slot, SlotKind
from gentask.ge.layout import DESC_KINDS, ROLE_OF_KIND, LoadError, Role, read_tokens


def guess_case(text: str, kind: str | None = None) -> Case:
    """A node with just the ports, workspaces and groups that `text` asks for.

    The case holds the format as `text`, and lists under `assumed` what had to be made up.
    """
    try:
        slots = [token.slot for token in read_tokens(text)]
    except LoadError:
        slots = []  # loading the case will say why
    kinds = {slot.kind for slot in slots}
    inputs, outputs = _port_kinds(slots, Role.INPUT), _port_kinds(slots, Role.OUTPUT)
    workspaces = _count([s for s in slots if s.kind is SlotKind.WORKSPACE], limits.WORKSPACES)
    groups = _count([slot for slot in slots if slot.hidden == "hcom"], limits.TENSORS)
    op = Operator(
        "Unknown",
        [Input(f"x{index}", port) for index, port in enumerate(inputs)],
        [Output(f"y{index}", port) for index, port in enumerate(outputs)],
        [Attr(f"group{index:0{len(str(groups - 1))}}", str) for index in range(groups)],
    )
    overflow = SlotKind.OVERFLOW_ADDR in kinds
    tiling_context = not kinds.isdisjoint((SlotKind.TILING_CONTEXT, SlotKind.OP_TYPE))
    node = Node(
        workspaces=Node().workspaces * workspaces,
        attrs={OVERFLOW_ATTR: 0} if overflow else {},
        overflow_buffer=overflow,
        tiling_context=tiling_context,
    )
    task = kind or guess_kind(text).value
    assumed = {
        f"a task of kind {task}": kind is None,
        f"inputs: {len(inputs)}, outputs: {len(outputs)}, each with one scalar tensor": True,
        f"workspaces: {workspaces}": True,
        f"groups: {groups}, and one attached stream": groups > 0,
        "the model has an overflow buffer": overflow,
        "the tiling context exists": tiling_context,
    }
    data = {"op": op.to_json(), "node": node.to_json(), "task": task, "text": text}
    return Case(op, node, {}, data | {"assumed": [line for line in assumed if assumed[line]]})


def guess_kind(text: str) -> TaskKind:
    """The kind of task: a server if the format seems to start with a descriptor, else a kernel."""
    try:
        first = read_tokens(text)[:1]
    except LoadError:
        first = ()
    desc = HcclCommParamDesc.unpack(first[0].slot.value if first else 0)
    is_server = desc.version in (1, 2) and desc.group_num
    return TaskKind.AICPU_KFC if is_server else TaskKind.AICORE


def _port_kinds(slots: Sequence[Slot], role: Role) -> list[str]:
    own = [slot for slot in slots if ROLE_OF_KIND.get(slot.kind) is role]
    dynamic = {slot.index for slot in own if slot.kind in DESC_KINDS}
    ports = range(_count(own, limits.TENSORS))
    return ["dynamic" if index in dynamic else "required" for index in ports]


def _count(slots: Sequence[Slot], limit: int) -> int:
    """How many ports, workspaces or groups the node needs for every slot's index to be valid."""
    for slot in slots:
        if slot.index >= limit:
            raise InputError(f"the index of {slot} is over the limit of {limit} for a node")
    return max((1 if slot.index == ALL else max(slot.index + 1, 0) for slot in slots), default=0)
