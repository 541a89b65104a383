"""Values of several types, variables that may have none, and `with`. `n` is 7."""

import contextlib
from collections import deque
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TypedDict

from gentask import ge


class Policy:
    def blocks(self, n):
        return n


class Capped(Policy):
    def __init__(self, cap):
        self.cap, self.seen = cap, []

    def blocks(self, n):
        self.seen.append(n)
        return min(n, self.cap) + len(self.seen)


@dataclass(frozen=True)
class Fixed:
    count: int

    def blocks(self, n):
        return self.count


class Plan(TypedDict):
    name: str
    blocks: int


class Section:
    def __init__(self, log, swallows=False):
        self.log, self.swallows = log, swallows

    def __enter__(self):
        self.log.append("enter")
        return len(self.log)

    def __exit__(self, kind, error, trace):
        self.log.append("ok" if kind is None else "failed")
        return self.swallows


@contextlib.contextmanager
def _noted(log, name):
    log.append(f"<{name}")
    try:
        yield name.upper()
    finally:
        log.append(f"{name}>")


@contextlib.contextmanager
def _committed(log):
    yield
    log.append("commit")


def _parse(text):
    return int(text) if text.isdigit() else text


def _give_up():
    raise ge.GenTaskError("no", 3)


def _leaves_early(log, n):
    for item in range(n):
        try:
            with Section(log):
                if item == 0:
                    continue
                if item == 2:
                    return len(log)
        except KeyError:
            log.append("never")
        finally:
            log.append(f"last {item}")
    return -1


def _cleanup_fails(log):
    try:
        try:
            return 1
        except IndexError:
            log.append("never")
        finally:
            log.append(log[99])
    except IndexError:
        return 2


def defaults_of_another_type(context, n):
    options, blocks = {"cores": "20"}, context.getenv("UNSET") or 8
    is_set = context.node_name and context.node_name.startswith("n")
    found = int(options.get("cores", 24)), int(options.get("other", 24)), int(blocks)
    return found, f"{blocks} {n if n > 9 else 'few'}", bool(is_set), n if n else _give_up()


def results_of_several_types(context, n):
    values = [_parse(text) for text in ("12", "x")]
    return [isinstance(value, int) for value in values], [value * 2 for value in values]


def rows_of_several_types(context, n):
    return [f"{name}={value}" for name, value in (("a", n), ("b", "x"), ("c", None))]


def objects_of_several_classes(context, n):
    if n > 3:  # noqa: SIM108
        policy = Capped(4)
    else:
        policy = Policy()
    others = [Fixed(2), Capped(1), Policy()]
    return policy.blocks(n), policy.blocks(n), [each.blocks(n) for each in others]


def dicts_of_settings(context, n):
    plan = {"name": "kfc", "blocks": n, "sizes": []}
    plan["sizes"].append(3)
    plan["blocks"] += 1
    typed, spot = Plan(name="a", blocks=n), SimpleNamespace(row=1, label="x")
    spot.row += typed["blocks"]
    return plan["name"], plan["blocks"], plan.get("sizes"), spot.row, getattr(spot, "label", "")


def variables_that_some_paths_assign(context, n):
    for index in range(n):
        if index * index > n:
            found = index
            break
    if n == 7:
        blocks = 24
    elif n == 8:
        blocks = 28
    return found, index, blocks


def unassigned_variable_fails(context, n):
    for item in range(n, 0):
        last = item
    return last


def context_managers(context, n):
    log = []
    with Section(log) as depth, _noted(log, "a") as name, _committed(log):
        log.append(f"{depth}{name}")
    with Section(log, swallows=True), _noted(log, "b"), _committed(log):
        log.append(log[99])
    return log


def jumps_run_the_last_block(context, n):
    log = []
    return _leaves_early(log, n), _cleanup_fails(log), log


def queues(context, n):
    waiting, recent = deque(range(3)), deque(maxlen=2)
    waiting.appendleft(n)
    waiting.rotate(-1)
    while len(waiting) > 1:
        recent.append(str(waiting.popleft()))
    return list(waiting), list(recent), recent[-1], "1" in recent, bool(waiting)


def _described(**fields):
    return [f"{name}={value}" for name, value in fields.items()], fields.get("rank", -1)


def _error_for(size):
    return ge.GenTaskError(f"{size} is wrong", 4) if size else ValueError("no size")


def types_depend_on_the_path(context, n):
    count = 0
    if n:
        count = True
    words = [n, n > 1]
    words.append(ge.DataType.INT8)
    first, *names = n, "a", "b"
    return count + 1, [int(word) for word in words], first + 1, names


def keywords_are_a_dict(context, n):
    settings = {"name": "a", "required": False}
    return (
        _described(rank=n, world=8),
        _described(),
        _described(on=True, rank=2),
        ge.StreamInfo(**settings).required,
    )


def sets_whose_order_does_not_show(context, n):
    for size in {1, 2, n}:
        if size > 9:
            raise ValueError(f"one of {', '.join({'a', 'b'})} is too large")
    return next(iter({n, 7})), {n}.pop()


def kinds_of_tasks(context, n):
    task = ge.KernelLaunchInfo.create_hcom_wait_task(context)
    return task.kind is ge.TaskKind.HCOM_WAIT, task.kind.name, task.kind.value, task.kind.is_kernel


def kept_exception_fails(context, n):
    last = None
    for size in (0, n):
        try:
            raise _error_for(size)
        except Exception as error:
            last = error if isinstance(error, ge.GenTaskError) else last
    raise last
