"""Rules on where tasks run, and in what company."""

from collections.abc import Iterator

from gentask.checks.rules.subject import Problem, Subject, error, listing
from gentask.ge.compiler import MOST_SUB_TASKS, sub_tasks
from gentask.ge.layout import attached_streams
from gentask.ge.raw import UINT32_MAX


def stream_id(subject: Subject) -> Iterator[Problem]:
    main, attached = max(subject.node.stream, 0), attached_streams(subject.context)
    if attached:
        other = f"the attached stream, {listing(attached)}"
    else:
        other = "an attached stream, which calc_op_param must request and GE must assign"
    for task in subject.tasks:
        stream = task.info.stream_id
        is_server = task.kind == "aicpu_kfc"
        right = other if is_server else f"the main stream, {main}"
        if stream == UINT32_MAX:
            wrong = f"stream {stream} is the -1 of a stream that was never assigned"
        elif is_server and (stream == main or not attached):
            wrong = f"on the main stream, {main}, the server and the kernel wait for each other"
        elif task is subject.kernel and stream in attached and stream != main:
            wrong = f"on stream {stream} the kernel does not wait for its inputs"
        elif attached and stream != main and stream not in attached:  # with none, GE overrules it
            hint = ", where a new task is until set_stream_id is called," * (stream == 0)
            wrong = f"stream {stream}{hint} is not one of the node's"
        else:
            continue
        either = "" if is_server or task.is_kernel else f", or {other}"
        yield error(task, f"{wrong}; use {right}{either}")


def sync_pairing(subject: Subject) -> Iterator[Problem]:
    if subject.of_kind("hcom_wait"):
        from gentask.kernels import simulate

        run = simulate(subject.context, [task.info for task in subject.tasks])
        for index, message in run.unfreed_waits:
            task = subject.tasks[index]
            yield error(task, message.replace(f"task {index} ({task.kind})", "the wait", 1))


def fusion_shape(subject: Subject) -> Iterator[Problem]:
    for task in subject.of_kind("ccu"):
        yield error(task, "GE loads a CCU task only inside a fusion task; fuse it with the kernel")
    for task in subject.of_kind("fusion"):
        parts = sub_tasks(task.info)
        kinds = [part.kind for part in parts]
        if not task.text:
            yield error(task, "its format is empty; fusing does not copy the kernel's, so set it")
        if "invalid" in kinds:
            yield error(task, "only CCU and AI Core tasks can be fused; GE cut the list short")
        elif len(parts) > MOST_SUB_TASKS or sum(kind != "ccu" for kind in kinds) != 1:
            found = listing(kinds) or "nothing"
            yield error(task, f"it fuses {found}; GE launches one kernel and at most one CCU task")
        for part in parts:
            if part.kind == "ccu" and len(part.groups) != 1:
                yield error(task, f"its CCU task has {len(part.groups)} groups; GE takes exactly 1")
