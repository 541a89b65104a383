"""Places where Python and C++ disagree. Each function returns text, or fails.

`n` is 7, from an attribute, so that nothing is settled before the callback runs.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from typing import ClassVar, NamedTuple, NoReturn

from gentask import ge
from gentask.ge import ArgDescInfo, ArgDescType, ArgsFormatSerializer, KernelLaunchInfo

logger = logging.getLogger(__name__)


class Mode(str, Enum):
    KFC = "ai_cpu"
    CCU = "ccu"

    @property
    def is_ccu(self) -> bool:
        return self is Mode.CCU


class Version(IntEnum):
    OLD = 1
    NEW = 7


class UnsupportedError(ge.GenTaskError):
    pass


class Server(NamedTuple):
    library: str
    blocks: int = 6


@dataclass(frozen=True)
class Plan:
    groups: tuple[str, ...]
    server: Server | None = None
    SPARE: ClassVar[int] = 2

    @property
    def count(self) -> int:
        return len(self.groups)

    def _packed_size(self) -> int:
        return self.count + self.SPARE


class _size(NamedTuple):
    size: int


@ge.bitfields
class Route:
    rank: int = ge.bits(12)
    _reserved: int = ge.padding(3)
    delta: int = ge.bits(20, signed=True)


PLANS = {"one": Plan(("group",)), "two": Plan(("ep", "tp"), Server("lib.so"))}
NAMES = {"short": ("a",), "long": ("a", "b", "c")}
SOCS = frozenset({"b", "a"})
STREAM = ge.StreamInfo("shared", "key")
OVERRIDES: dict[str, int] = {}
SIZES = [2, 1]
LOWEST = -(2**63)


def shown(items):
    return ",".join(str(item) for item in items)


def noted(log: list[int], value: int) -> int:
    log.append(value)
    return value


def first_where(items: Sequence[int], test: Callable[[int], bool], default: int = -1) -> int:
    for index, item in enumerate(items):
        if test(item):
            return index
    return default


def give_up(why: str) -> NoReturn:
    raise UnsupportedError(why, status=5)


def extended(items: Sequence[int], extra=None, keep: Callable[[int], bool] | None = None):
    items = list(items)
    if extra is None:
        extra = []
    extra.append(0)
    items += extra
    return [item for item in items if keep is None or keep(item)]


def GetSizeByDataType(data_type):
    return 99


def floor_division(context, tasks, n):
    return f"{-n // 2} {n // -2} {(LOWEST + n - 7) // -1}"


def division_by_zero(context, tasks, n):
    return str(1 // (n - 7))


def floor_modulo(context, tasks, n):
    return f"{-n % 2} {n % -2} {LOWEST % (n - 8)}"


def no_unsigned_wrap(context, tasks, n):
    return f"{len(tasks) - 2} {len(tasks) > -1} {tasks[0].stream_id - 1}"


def wide_shifts(context, tasks, n):
    return f"{1 << n + 56} {-n >> 200} {(n - 7) << 200} {(1 << 64) - 1 - n:#x}"


def overflow(context, tasks, n):
    return str((n << 62) % 5)


def field_too_narrow(context, tasks, n):
    return str(Route(rank=n << 10).pack())


def padding_stays_zero(context, tasks, n):
    route = Route.unpack((1 << 64) - 1)
    route.rank -= n
    return f"{route.pack():x} {route.delta}"


def aliased_lists(context, tasks, n):
    a = [n]
    b = a
    rows = [a] * 2
    b += [1]
    rows[1].append(2)
    return shown(a + rows[0])


def aliased_arguments(context, tasks, n):
    word = ArgDescInfo(ArgDescType.CUSTOM_VALUE)
    args = [word, word]
    for arg in args:
        arg.set_custom_value(arg.custom_value + n)
    return ArgsFormatSerializer.serialize(args)


def task_survives_growth(context, tasks, n):
    core = tasks[-1]
    for _ in range(n * 5):
        tasks.insert(0, KernelLaunchInfo.create_hcom_wait_task(context))
    core.set_block_dim(n)
    return f"{tasks[-1].block_dim} {tasks.index(core)} {core.copy() is core}"


def list_grows_in_its_loop(context, tasks, n):
    items = [n]
    for item in items:
        if item > 4:
            items.append(item - 1)
    return shown(items)


def evaluation_order(context, tasks, n):
    log: list[int] = []
    total = noted(log, 1) + noted(log, 2) * len(log)
    Server(blocks=noted(log, 3), library=str(noted(log, 4)))
    if 0 < noted(log, 5) < 3 < noted(log, 99) or noted(log, 6) > 0 or noted(log, 99):
        log[noted(log, 0)] = noted(log, n)
    return f"{total}:{shown(log)}"


def negative_indices(context, tasks, n):
    items = [1, 2, 3]
    items.insert(-n, 0)
    items.insert(n, 4)
    return f"{items[-1]} {shown(items[-n:-3])} {'é组x'[-2]}"


def index_out_of_range(context, tasks, n):
    return str([1, 2][-n])


def truthiness(context, tasks, n):
    empty = context.getenv("EMPTY")
    return f"{empty or 'unset'} {not empty} {empty is None} {0 or n} {n and 0} {bool(tasks)}"


def none_is_used(context, tasks, n):
    return str(context.get_int_attr_val("absent") + n)


def temporaries_live_long_enough(context, tasks, n):
    text = ArgsFormatSerializer.serialize([ArgDescInfo(ArgDescType.TILING)] * n)
    for character in (text[:3], n)[0]:
        text = text.removeprefix(character)
    return text


def names_outlive_blocks(context, tasks, n):
    last = best = None
    if n > 0:
        best = 0
        size = 1
    else:
        size = 2
    for last in range(n):
        if best is None or last % 4 > best:
            best = last % 4
    else:
        size += 10
    squares = [last * last for last in range(3)]
    return f"{size} {last} {best} {squares[-1]}"


def reserved_words(context, tasks, n):
    new, default, errno, __x__, NULL, 长度, Int = range(n)
    return shown([new, default, errno, __x__, NULL, 长度, Int])


def string_escapes(context, tasks, n):
    """A docstring that ends a comment */ and in a backslash \\"""
    text = '??/ \x7f1 "\\ é\n%s'  # and a trigraph ??/
    return f"{text}{len(text)}"


def tables(context, tasks, n):
    library, blocks = PLANS["two"].server
    counts = [f"{name}{plan.count}" for name, plan in PLANS.items()]
    return f"{library}{blocks} {shown(counts)} {NAMES['long'][n - 5]} {shown(sorted(SOCS))}"


def new_sets_and_dicts(context, tasks, n):
    last = {item % 2: item for item in range(n)}
    sizes = {len(names) for names in NAMES.values()}
    return f"{shown(last.values())} {shown(sorted(sizes))} {len({n, 7, 1})} {len(set('aab'))}"


def records_compare_by_fields(context, tasks, n):
    same = Route.unpack(Route(rank=n).pack()) == Route(n)
    return f"{same} {Server('a', n) != Server('a')} {Server('a')[-1]}"


def lambda_in_brackets(context, tasks, n):
    return "ab"[next(item for item in range(n) if item)]


def failure_inside_a_skippable_list(context, tasks, n):
    text = str(n)
    if n < 0 or text.endswith((text + text, text[3])) or n > 0:
        return text
    return ""


def missing_key(context, tasks, n):
    return str(PLANS[str(n)].count)


def control_flow(context, tasks, n):
    mode = Mode.KFC
    while True:
        n -= 1
        match n:
            case 6 | 5:
                continue
            case 4 if mode is Mode.KFC:
                mode = Mode.CCU
            case _:
                break
    if (found := first_where([1, n, 9], lambda item: item == n)) > 0:
        return f"{mode.name} {mode.value} {found}"
    return "none"


def formats_lose_nothing(context, tasks, n):
    text = "{ws0*}{ws1}{#.32b7}{.32b}{tiling_context.tiling_key}{event_addr1x9*}{i_instance0*}"
    return ArgsFormatSerializer.serialize(ArgsFormatSerializer.deserialize(text))


def format_would_be_renumbered(context, tasks, n):
    return str(len(ArgsFormatSerializer.deserialize("{i_instance*}")))


def ge_refuses_with_its_status(context, tasks, n):
    ArgDescInfo(ArgDescType.TILING).set_custom_value(n)
    return "unreached"


def server_cannot_be_fused(context, tasks, n):
    server = KernelLaunchInfo.create_aicpu_kfc_task(context, "a", "b")
    loaded = KernelLaunchInfo.load_from_data(context, server.serialize())
    return KernelLaunchInfo.create_fusion_task(context, [loaded]).kind


def resources(context, tasks, n):
    info = ge.StreamInfo(depend_value_input_indices=[n])
    info.name = "own"
    context.set_attached_stream_infos([STREAM, info])
    context.set_sync_res_infos([ge.SyncResInfo(ge.SyncResType.SYNC_RES_NOTIFY, "sync")])
    context.set_workspace_bytes([*context.workspace_bytes, n])
    context.set_int_attr_val("count", n)
    context.set_list_str("names", context.groups)
    own, sync = context.attached_stream_infos[1], context.sync_res_infos[0]
    return f"{own.name} {own.required} {own.depend_value_input_indices[0]} {sync.type.name}"


def tensors(context, tasks, n):
    info, shape = context.compute_node_info, context.get_input_shape(2).storage_shape
    desc, port = context.get_dynamic_input_desc(2, 1), info.get_input_instance_info(2)
    absent = context.get_optional_input_desc(1) is None and context.get_output_shape(-1) is None
    sizes = [info.inputs_num, port.instance_start, shape.shape_size, shape.get_dim(1)]
    return f"{shown(sizes)} {desc.data_type.name} {absent} {context.is_const_input('x')}"


def attributes_by_position(context, tasks, n):
    attrs = context.attrs
    rows = attrs.get_list_list_int(4)
    numbers = [attrs.get_int(1), sum(attrs.get_list_int(3)), rows[1][0]]
    return f"{shown(numbers)} {attrs.get_bool(2)} {attrs.get_str(9)}"


def attribute_of_another_type(context, tasks, n):
    return str(context.attrs.get_int(0))


def literals_in_text(context, tasks, n):
    return f"{1 if n else 2} {len((noted([0], 1), n))}"


def nothing_to_warn_of(context, tasks, n):
    route = Route.unpack(n)
    route.rank = 1
    n -= n
    n = _size(n).size
    return f"{(n, None) == (0, None)} {GetSizeByDataType(ge.DataType.INT8)}"


def lists_show_their_items_late(context, tasks, n):
    seen, runs = [], []
    for size in (n, n, 1, n):
        if size not in seen:
            seen.append(size)
        if not runs or runs[-1] != size:
            runs.append(size)
    slots = [None] * 2
    slots[1] = n
    rows = [[size] for size in seen]
    rows.append(SIZES)
    return f"{shown(seen)} {shown(runs)} {shown(slots)} {rows.index([2, 1])}"


def parameters_are_rebound(context, tasks, n):
    return f"{shown(extended(SIZES))} {shown(extended((n, 1), keep=lambda size: size > 1))}"


def empty_table(context, tasks, n):
    more = [size + 1 for _, size in OVERRIDES.items()]
    return f"{OVERRIDES.get('a', n)} {'a' in OVERRIDES} {len(more)}"


def helper_always_fails(context, tasks, n):
    if n > 7:
        size = 1
    else:
        give_up("too small")
    return str(size)


def enums_with_a_base(context, tasks, n):
    version, mode = Version(n), Mode("ccu")
    numbers = [Route(rank=version).pack(), version + 1, *[int(each) for each in Version]]
    facts = [n == version, version > Version.OLD, context.getenv("EMPTY") == mode, mode.is_ccu]
    return f"{shown(numbers)} {shown(facts)}"


def no_such_member(context, tasks, n):
    return Version(n + 1).name


def records_are_remade(context, tasks, n):
    plan = replace(PLANS["one"], server=Server("a")._replace(blocks=n))
    desc = context.get_optional_input_desc(1)
    return f"{plan.server.blocks} {plan._packed_size()} {desc and desc.data_type.name}"


def sorting_and_unpacking(context, tasks, n):
    first, *middle, last = [n, *SIZES, *divmod(-n, 2)]
    middle.sort()
    ends = [first, last, max(middle[n:], default=n.bit_length())]
    thirds = [third for _, _, third in [(1, 2, 3)] for _ in SIZES]
    return shown(middle[::-1] + sorted(ends, reverse=True) + thirds)


def assignment_in_a_test(context, tasks, n):
    while (n := n - 1) > 2:
        # Only even numbers up to four.
        match n % 2, n > 4:
            case (0, True) | (1, _):
                continue  # with the next one
        return str(n)
    return "none"


def logs(context, tasks, n):
    logger.warning("n is %d (%#x), 100%% of %r", n, n, "seven")
    logging.error(f"%s {n}")
    logger.error("%s %s", Version(n), [SIZES])
    return "logged"


op = ge.Operator(
    "Traps",
    inputs=[ge.Input("x"), ge.Input("bias", kind="optional"), ge.Input("ws", kind="dynamic")],
    outputs=[ge.Output("y")],
    attrs=[
        ge.Attr("trap", str),
        ge.Attr("n", int, default=7),
        ge.Attr("flag", bool, default=True),
        ge.Attr("sizes", list[int], default=[1, 2]),
        ge.Attr("rows", list[list[int]], default=[[], [5]]),
    ],
)


def stop_inside_any(context, tasks, n):
    items = iter([0])
    try:
        return str(any(next(items) for _ in range(n)))
    except Exception:
        return "caught"
