"""Loading a node's tasks, and deciding whether each is valid.

The rules report these defects and the dry run fails on them, so the two cannot disagree.
"""

from collections.abc import Iterable, Iterator, Sequence

import attrs

from gentask.ge.api import Context, KernelLaunchInfo, TaskKind, sub_tasks
from gentask.ge.layout.args_block import LoadError, Stage, check_word_count
from gentask.ge.layout.defects import Defect, DefectKind
from gentask.ge.layout.groups import group_attributes, why_no_contexts
from gentask.ge.layout.loaded_task import LoadedTask
from gentask.ge.layout.loader import load_layout, loaded_format
from gentask.ge.layout.servers import descriptor_defects, reads_descriptor
from gentask.ge.raw import UINT32_MAX
from gentask.ge.wording import listing

_MOST_SUB_TASKS = 2
_MOST_DYNAMIC_KERNELS = 2  # the node's own, and a MemSet before it


def load_tasks(context: Context, tasks: Iterable[KernelLaunchInfo]) -> list[LoadedTask]:
    """Each task with its words and its defects.

    A dynamic graph ignores formats. There a layout says only what the format asks for.
    """
    loaded, words, kernels = [], 0, 0
    is_dynamic = context.node.is_dynamic
    infos = list(tasks)
    for index, info in enumerate(infos):
        if _is_compiled_memset(infos, index):
            task = LoadedTask(index, info, info.kind, "")
        else:
            task = _with_words(context, index, info)
        words += len(task.layout.words) if task.layout else task.error.words if task.error else 0
        check_word_count(words)
        kernels += task.kind.is_kernel
        defects = (
            _in_dynamic_graph(task, kernels) if is_dynamic else _in_static_graph(context, task)
        )
        loaded.append(attrs.evolve(task, defects=tuple(defects)))
    return loaded


def _is_compiled_memset(infos: Sequence[KernelLaunchInfo], index: int) -> bool:
    """Whether this is the MemSet task of a real model.

    Its words are not loaded here: it takes only the tensors that it clears, and a case does not say
    which those are.
    """
    info = infos[index]
    if not info.kind.is_ai_core or info.args_format or not info.raw.kernel.args:
        return False
    return any(
        later.kind.is_ai_core or later.kind is TaskKind.FUSION for later in infos[index + 1 :]
    )


def _with_words(context: Context, index: int, info: KernelLaunchInfo) -> LoadedTask:
    if (text := loaded_format(info)) is None:
        return LoadedTask(index, info, info.kind)
    try:
        return LoadedTask(index, info, info.kind, text, load_layout(context, info))
    except LoadError as error:
        return LoadedTask(index, info, info.kind, text, error=error)


def _in_dynamic_graph(task: LoadedTask, kernels_so_far: int) -> Iterator[Defect]:
    if task.is_server:
        reason = "a dynamic graph refuses a KFC server, with error 145018"
    elif task.kind in (TaskKind.FUSION, TaskKind.CCU):
        reason = "a dynamic graph drops CCU and fusion tasks, and with them their kernel"
    elif task.kind.is_kernel and kernels_so_far > _MOST_DYNAMIC_KERNELS:
        reason = "a dynamic graph loads at most two kernels of a node: a MemSet, and its own"
    else:
        return
    yield Defect(DefectKind.DYNAMIC_GRAPH, reason)


def _in_static_graph(context: Context, task: LoadedTask) -> Iterator[Defect]:
    if task.stream_id == UINT32_MAX:
        reason = f"stream {task.stream_id} is the -1 of a stream that was never assigned"
        yield Defect(DefectKind.STREAM_ID, reason)
    yield from _format_defects(task)
    yield from (Defect(DefectKind.FUSION_SHAPE, reason) for reason in _wrong_fusion(task))
    for name in task.group_names:
        if reason := _wrong_group(context, name):
            yield Defect(DefectKind.GROUP_NAME, reason)
    if task.is_hccl_notify and (reason := why_no_contexts(context)):
        yield Defect(DefectKind.LOAD_FAILS, f"it gets no notify: {reason}")
    yield from server_defects(task)


def server_defects(task: LoadedTask) -> Iterator[Defect]:
    """The defects in a server's own words. They do not depend on the other tasks."""
    if task.is_server and task.layout and reads_descriptor(task.info.so_name, task.layout):
        yield from descriptor_defects(task.layout)


def _format_defects(task: LoadedTask) -> Iterator[Defect]:
    if task.error and task.error.stage is not Stage.SYNTAX:
        yield Defect(DefectKind.LOAD_FAILS, str(task.error))
    elif task.error and task.text:
        yield Defect(DefectKind.FORMAT_SYNTAX, str(task.error))
    elif task.layout and task.layout.cut_short:
        consequence = "GE ignores that in a fusion task, and loads no word from there on"
        reason = f"{task.layout.cut_short}; {consequence}"
        yield Defect(DefectKind.LOAD_FAILS, reason, shows_on_device=True)


def _wrong_fusion(task: LoadedTask) -> Iterator[str]:
    if task.kind is TaskKind.CCU:
        yield "GE loads a CCU task only inside a fusion task; fuse it with the kernel"
    if task.kind is not TaskKind.FUSION:
        return
    if not task.text:
        yield "its format is empty; fusing does not copy the kernel's, so set it"
    parts = sub_tasks(task.info.raw)
    kinds = [part.kind for part in parts]
    if None in kinds:
        yield "only CCU and AI Core tasks can be fused; GE cut the list short"
    elif len(kinds) > _MOST_SUB_TASKS or len(kinds) - kinds.count(TaskKind.CCU) != 1:
        found = listing(kinds) or "nothing"
        yield f"it fuses {found}; GE launches one kernel and at most one CCU task"
    for part in parts:
        if part.kind is TaskKind.CCU and len(part.groups) != 1:
            yield f"its CCU task has {len(part.groups)} groups; GE takes exactly 1"


def _wrong_group(context: Context, name: str) -> str:
    """Why no group can be found in the attribute of this name; empty if one can."""
    value, groups = context.raw.get_attr(name, str), group_attributes(context)
    if value is not None:
        return "" if value else f"it names the attribute {name!r}, whose value is empty"
    if owners := [group for group in groups if context.raw.values[group] == name]:
        return f"{name!r} is a group's value; give its name, {owners[0]!r}"
    known = f"the groups are {listing(map(repr, groups))}" if groups else "it has none"
    return f"{name!r} is not a string attribute of the node; {known}"
