"""Rules on where tasks run, and in what order."""

from collections.abc import Iterator

from gentask import ge
from gentask.checks.rules.subject import Problem, Subject, error
from gentask.ge.layout import attached_streams
from gentask.ge.raw import UINT32_MAX
from gentask.ge.wording import listing
from gentask.kernels import simulate_loaded


def stream_id(subject: Subject) -> Iterator[Problem]:
    main, attached = max(subject.node.stream, 0), attached_streams(subject.context)
    if attached:
        other = f"the attached stream, {listing(attached)}"
    else:
        other = "an attached stream, which calc_op_param must request and GE must assign"
    # The compiler runs the copy of a split kernel on a stream of its own.
    compilers = {t.stream_id for t in subject.incoming_kernels if t.kind.is_vector_copy}
    for task in subject.tasks:
        stream, is_server = task.stream_id, task.is_server
        is_compilers = task.kind.is_vector_copy or (task.kind.is_notify and not task.is_hccl_notify)
        right = other if is_server else f"the main stream, {main}"
        # The loader has already reported a stream of UINT32_MAX as a defect.
        if stream == UINT32_MAX or (is_compilers and stream in compilers):
            continue
        if is_server and (stream == main or not attached):
            wrong = f"on the main stream, {main}, the server and the kernel wait for each other"
        elif subject.is_own_kernel(task) and stream in attached and stream != main:
            wrong = f"on stream {stream} the kernel does not wait for its inputs"
        elif attached and stream != main and stream not in attached:  # else GE moves it to main
            hint = ", where a new task is until set_stream_id is called," * (stream == 0)
            wrong = f"stream {stream}{hint} is not one of the node's"
        else:
            continue
        either = "" if is_server or task.kind.is_kernel else f", or {other}"
        yield error(task, f"{wrong}; use {right}{either}")


def sync_pairing(subject: Subject) -> Iterator[Problem]:
    if subject.of_kind(ge.TaskKind.HCOM_WAIT):
        run = simulate_loaded(subject.context, subject.tasks)
        for index, _ in run.unfreed_waits:
            yield error(subject.tasks[index], f"the wait {run.tasks[index].trouble}")
