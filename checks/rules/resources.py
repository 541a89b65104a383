"""Rules on what tasks need from the SoC and from CalcOpParam: the CCU, streams and events."""

from collections.abc import Callable, Iterator
from functools import cache

from gentask import ge
from gentask.checks.rules.subject import Problem, Subject, arguments_of, error, warning
from gentask.ge import recipes
from gentask.ge.api import sub_tasks
from gentask.ge.layout import EventAddress, LoadedTask
from gentask.ge.products import PRODUCTS
from gentask.ge.wording import listing

_Recipe = Callable[[ge.Context], None]
_SAME_CHOICE = "make the same choice in both callbacks"


def ccu_unavailable(subject: Subject) -> Iterator[Problem]:
    if subject.node.product.has_ccu:
        return
    # GE compiles no node for a SoC that the operator does not declare.
    report = error if subject.op.definition.declares(subject.node.soc) else warning
    for task in filter(_uses_ccu, subject.tasks):
        able = listing(product.short_soc_version for product in PRODUCTS if product.has_ccu)
        yield report(task, f"{subject.node.soc} has no CCU; make a CCU task only on {able}")


def stream_kind(subject: Subject) -> Iterator[Problem]:
    streams = [stream for stream in subject.context.raw.streams if stream.is_valid]
    for task in subject.of_kind(ge.TaskKind.AICPU_KFC):
        for stream in streams:
            if stream.stream_id == task.stream_id and _is_from(recipes.request_ccu_stream, stream):
                wrong = f"the AI CPU server is on the CCU's stream, {stream.name!r}"
                yield warning(task, f"{wrong}; {_SAME_CHOICE}")
    # A fusion runs on the main stream, and HCCL gets the attached one for its CCU part.
    if streams and all(_is_from(recipes.request_kfc_stream, stream) for stream in streams):
        for task in filter(_uses_ccu, subject.tasks):
            wrong = f"the CCU task gets the AI CPU server's stream, {streams[0].name!r}"
            yield warning(task, f"{wrong}; {_SAME_CHOICE}")


def event_id(subject: Subject) -> Iterator[Problem]:
    context = subject.context
    resources = context.raw.sync_resources
    if not (context.knows_requests or resources):
        return  # the case does not say which events the node got
    granted = {info.sync_res_id: info.type for info in resources if info.is_valid}
    events = [number for number in granted if granted[number] is ge.SyncResType.SYNC_RES_EVENT]
    for task, layout in subject.layouts():
        for word in layout.arguments:
            if not isinstance(word, EventAddress) or word.event_id in events:
                continue
            if any(word in arguments_of(kernel) for kernel in subject.incoming_kernels):
                continue
            wrong = "is a notify" if word.event_id in granted else "the node did not get"
            right = (
                f"use a sync_res_id of its events: {listing(events)}"
                if events
                else "request an event in calc_op_param, and use its sync_res_id"
            )
            yield error(task, f"{word.slot} loads event {word.event_id}, which {wrong}; {right}")


def _uses_ccu(task: LoadedTask) -> bool:
    return any(part.kind is ge.TaskKind.CCU for part in sub_tasks(task.info.raw))


def _is_from(recipe: _Recipe, stream: ge.StreamInfo) -> bool:
    """Whether it has the name or the reuse key of the stream that this recipe requests."""
    usual = _requested_by(recipe)
    return stream.name == usual.name or stream.reuse_key == usual.reuse_key


@cache
def _requested_by(recipe: _Recipe) -> ge.StreamInfo:
    context = ge.Context(ge.Operator("Any"))
    recipe(context)
    return context.raw.streams[0]
