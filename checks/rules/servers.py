"""Rules on a KFC server: its descriptor, its library, and whether there is one."""

from collections.abc import Iterator

from gentask import ge
from gentask.checks.rules.subject import Problem, Subject, Task, error, listing, warning
from gentask.ge.formats import CONTEXTS_ONLY, MOST_SERVER_CONTEXTS
from gentask.ge.layout import Layout, meaning

_SERVERS = {product.kfc_server for product in ge.PRODUCTS}
_VENDOR_NAMES = {name for server in _SERVERS for name in server}
_LAST_TILING_OFF = 127


def _servers(subject: Subject) -> Iterator[tuple[Task, Layout, ge.HcclCommParamDesc | None]]:
    """The servers that read a descriptor. A library of the user's own need not."""
    for task, layout in subject.layouts("aicpu_kfc"):
        desc = layout.descriptor
        if task.info.so_name in _VENDOR_NAMES or (desc and desc.version == 1):
            yield task, layout, desc


def _word_at(layout: Layout, index: int) -> str:
    if 0 <= index < len(layout.words):
        return meaning(layout, layout.words[index])
    return "past the last word"


def tiling_offset(subject: Subject) -> Iterator[Problem]:
    for task, layout, desc in _servers(subject):
        if desc is None or desc.version == CONTEXTS_ONLY:
            continue
        tilings = {word.index: word for word in layout.words if word.label == "tiling"}
        wrong = f"tiling_off is {desc.tiling_off}, which is {_word_at(layout, desc.tiling_off)}"
        if not tilings:
            yield error(task, f"{wrong}; it should be at {{t}}, which {task.text} lacks")
        elif desc.tiling_off not in tilings:
            right = min(tilings)
            beyond = f", but the field ends at {_LAST_TILING_OFF}" * (right > _LAST_TILING_OFF)
            yield error(task, f"{wrong}; it should be {right}, the word of {{t}}{beyond}")
        elif tilings[desc.tiling_off].name is None:
            yield error(task, f"{wrong}; the server refuses to run without tiling data")


def descriptor(subject: Subject) -> Iterator[Problem]:
    for task, layout, desc in _servers(subject):
        if desc is None:
            yield error(task, f"word 0 is {_word_at(layout, 0)}; it should be the descriptor")
            continue
        contexts = layout.contexts
        has_ffts = layout.contents[1:2] == ["ffts"] and desc.version != CONTEXTS_ONLY
        if desc.version != CONTEXTS_ONLY and desc.has_ffts != has_ffts:
            wrong = f"has_ffts is {desc.has_ffts}, but word 1 is {_word_at(layout, 1)}"
            yield error(task, f"{wrong}; it should be {int(has_ffts)}")
        if desc.group_num != len(contexts):
            wrong = f"group_num is {desc.group_num}; it should be {len(contexts)}"
            yield error(task, f"{wrong}, the number of contexts in {task.text}")
        elif any(word.index != place for place, word in enumerate(contexts, 1 + has_ffts)):
            found = listing(word.index for word in contexts)
            right = listing(range(1 + has_ffts, 1 + has_ffts + len(contexts)))
            yield error(task, f"the contexts are at words {found}; the server reads {right}")
        live = sum(word.name is not None for word in contexts)
        if contexts and not 1 <= live <= MOST_SERVER_CONTEXTS and desc.version != CONTEXTS_ONLY:
            yield error(
                task, f"{live} contexts are not null; a server takes 1 to {MOST_SERVER_CONTEXTS}"
            )


def server_workspace(subject: Subject) -> Iterator[Problem]:
    for task, layout, desc in _servers(subject):
        labels = [word.label for word in layout.arguments]
        given_tensors = any(label.startswith(("input:", "output:", "args+")) for label in labels)
        if not (desc and given_tensors and "tiling" in labels and subject.context.workspace_bytes):
            continue
        index = labels.index("tiling") - 1
        if desc.version != CONTEXTS_ONLY and not labels[index].startswith("workspace:"):
            wrong = f"word {index}, just before {{t}}, is {_word_at(layout, index)}"
            yield warning(task, f"{wrong}; older tiling versions take it for the workspace")


def server_missing(subject: Subject) -> Iterator[Problem]:
    waits = subject.of_kind("hcom_wait")
    if waits and subject.of_kind("hcom_record") and not subject.of_kind("aicpu_kfc"):
        reason = "there is a wait and a record, but no server for them to start"
        yield error(waits[0], f"{reason}; add the aicpu_kfc task behind the wait, or drop both")


def server_library(subject: Subject) -> Iterator[Problem]:
    right = subject.node.product.kfc_server
    for task in subject.of_kind("aicpu_kfc"):
        names = task.info.so_name, task.info.kernel_name
        if names != right:
            misplaced = any(
                n != r and n in _VENDOR_NAMES for n, r in zip(names, right, strict=True)
            )
            yield (error if misplaced or not all(names) else warning)(
                task,
                f"the server is {names[1]!r} in {names[0]!r}; "
                f"{subject.node.soc} has {right[1]!r} in {right[0]!r}",
            )
