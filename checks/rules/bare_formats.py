"""The rules that apply to a format alone, without its callback or the other tasks."""

from gentask import ge
from gentask.checks.findings import Finding
from gentask.checks.rules.subject import Subject
from gentask.checks.rules.table import RULES
from gentask.ge.compiler import CalcResult
from gentask.ge.formats import ALL, SlotKind
from gentask.ge.layout import PORT_KINDS, Layout, LoadedTask, TilingAddress, read_tokens

_ON_ONE_FORMAT = (
    "odd-spelling",
    "slot-width",
    "repeated-slot",
    "tiling-offset",
    "descriptor",
    "server-workspace",
    "context-position",
)
_INSTANCE_KINDS = {SlotKind.INPUT_INSTANCE, SlotKind.OUTPUT_INSTANCE}


def judge_format(case: ge.Case, task: LoadedTask, *, names_kind: bool) -> list[Finding]:
    """The findings on a case's `text`, except those that a guessed node or kind may cause."""
    context = ge.Context(case.op, case.node, case.env)
    result = ge.Result(op=case.op, context=context, calc=CalcResult(), incoming=(), tasks=())
    subject = Subject(result)
    subject.tasks = [task]
    skipped = set(case.op.silenced)
    if "assumed" in case.data and task.layout:
        skipped |= _may_pass_on_other_nodes(task.layout)
        if not (names_kind or task.layout.contexts):  # its first word may be a kernel's constant
            skipped |= {"descriptor", "tiling-offset", "server-workspace"}
    findings = (
        Finding(name, problem.severity, problem.reason)
        for name in _ON_ONE_FORMAT
        if name not in skipped
        for problem in RULES[name](subject)
    )
    return list(dict.fromkeys(findings))


def _may_pass_on_other_nodes(layout: Layout) -> set[str]:
    """The rules that a node with more tensors or workspaces might satisfy."""
    slots = [token.slot for token in read_tokens(layout.text)]
    kinds = [slot.kind for slot in slots]
    rules = set()
    tiling = next((word for word in layout.words if isinstance(word, TilingAddress)), None)
    if tiling and layout.descriptor and layout.descriptor.tiling_off > tiling.index:
        # The compiler leaves out the star only on a dynamic port.
        counted = {*PORT_KINDS, *_INSTANCE_KINDS, SlotKind.WORKSPACE}
        if any(
            (slot.kind in counted and slot.index == ALL)
            or (slot.kind in PORT_KINDS and slot.folded)
            for slot in slots[: kinds.index(SlotKind.TILING)]
        ):
            rules.add("tiling-offset")
    if _INSTANCE_KINDS.intersection(kinds) and not set(PORT_KINDS).isdisjoint(kinds):
        rules.add("repeated-slot")  # we guessed which port each instance belongs to
    return rules
