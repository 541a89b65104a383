"""Rules on a KFC server: its workspace, its library, and whether there is one."""

from collections.abc import Iterator

from gentask import ge
from gentask.checks.rules.subject import Problem, Subject, error, warning
from gentask.ge.formats import CONTEXTS_ONLY
from gentask.ge.layout import (
    AbsentInput,
    BlockPointer,
    TensorAddress,
    TilingAddress,
    WorkspaceAddress,
    meaning_at,
    reads_descriptor,
)
from gentask.ge.products import VENDOR_SERVER_NAMES


def server_workspace(subject: Subject) -> Iterator[Problem]:
    for task, layout in subject.layouts(ge.TaskKind.AICPU_KFC):
        desc, words = layout.descriptor, layout.arguments
        if not (
            desc and desc.version != CONTEXTS_ONLY and reads_descriptor(task.info.so_name, layout)
        ):
            continue
        given_tensors = any(
            isinstance(w, TensorAddress | AbsentInput | BlockPointer) for w in words
        )
        if not (given_tensors and TilingAddress() in words and subject.context.workspace_bytes):
            continue
        index = words.index(TilingAddress()) - 1
        if not isinstance(words[index], WorkspaceAddress):
            wrong = f"word {index}, just before {{t}}, is {meaning_at(layout, index)}"
            yield warning(task, f"{wrong}; older tiling versions take it for the workspace")


def server_missing(subject: Subject) -> Iterator[Problem]:
    waits, records = (
        [task for task in subject.of_kind(kind) if task.is_hccl_notify]
        for kind in (ge.TaskKind.HCOM_WAIT, ge.TaskKind.HCOM_RECORD)
    )
    if waits and records and not subject.of_kind(ge.TaskKind.AICPU_KFC):
        reason = "there is a wait and a record, but no server for them to start"
        yield error(waits[0], f"{reason}; add the aicpu_kfc task behind the wait, or drop both")


def server_library(subject: Subject) -> Iterator[Problem]:
    right = subject.node.product.kfc_server
    for task in subject.of_kind(ge.TaskKind.AICPU_KFC):
        names = task.info.so_name, task.info.kernel_name
        if names != right:
            misplaced = any(
                n != r and n in VENDOR_SERVER_NAMES for n, r in zip(names, right, strict=True)
            )
            yield (error if misplaced or not all(names) else warning)(
                task,
                f"the server is {names[1]!r} in {names[0]!r}; "
                f"{subject.node.soc} has {right[1]!r} in {right[0]!r}",
            )
