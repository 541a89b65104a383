"""Function values, closures, generators and `*` in calls. `n` is 7."""

import functools
import itertools
import operator
from collections.abc import Callable

from gentask import ge


def _double(x):
    return x * 2


def _square(x):
    return x * x


def _refuse(x):
    raise ge.GenTaskError(f"not {x}", 9)


def _apply_twice(function: Callable[[int], int], value):
    return function(function(value))


def _adder(step):
    return lambda value: value + step


def _counted(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs) + len(function.__name__)

    return wrapper


@_counted
def _scaled(value, *, by=2):
    return value * by


@functools.cache
def _aligned(size):
    return (size + 31) // 32 * 32


def _total(first, *others, start=0):
    return start + first + sum(others)


def _chunks(total, size):
    offset = 0
    while offset < total:
        if offset + size > total:
            yield offset, total - offset
            return
        yield offset, size
        offset += size


def _noisy(log, items):
    for item in items:
        log.append(item)
        yield item
    yield from (-1, -2)


def _fill(items, count):
    for index in range(count):
        items.append(index)


def _nothing_yet():
    return []


STEPS = {"double": _double, "square": _square, "refuse": _refuse, "next": lambda x: x + 1}
PIPELINE = (_double, _square, abs)
TRIPLE = functools.partial(_scaled, by=3)
OPTIONS = {"by": 5}


def lambdas_are_specialised(context, n):
    names = ["bb", "a", "ccc"]
    return _apply_twice(lambda x: x + n, 1), _apply_twice(_double, n), max(names, key=len)


def tables_of_functions(context, n):
    value = n
    for step in PIPELINE:
        value = step(value)
    missing = STEPS.get("none")
    return value, [STEPS[name](n) for name in ("next", "square")], missing is None


def table_entry_fails(context, n):
    return STEPS["refuse" if n else "double"](n)


def absent_function_fails(context, n):
    return STEPS.get(str(n))(n)


def functions_are_chosen(context, n):
    step = _double if n > 9 else _square
    local = {"add": lambda x: x + n, "same": lambda x: x}
    return step(n), step is _square, local["add"](1), local["same"](1)


def nested_functions_see_later_values(context, n):
    def shifted(value, by=1):
        return (value + offset) << by

    def twice(value):
        return shifted(shifted(value))

    offset = 1
    first = shifted(n)
    offset = 10
    return first, twice(n), [shifted(offset) for offset in range(2)]


def nonlocal_variables(context, n):
    offset, names = 0, []

    def take(size):
        nonlocal offset
        start = offset
        offset += size
        names.append(str(start))
        return start

    return take(n), take(3), offset, take(offset) + offset, names


def closures_are_returned(context, n):
    adders = [_adder(step) for step in range(3)]
    bound = [lambda x, step=step: x * step for step in range(3)]
    return [add(n) for add in adders], [times(n) for times in bound]


def decorators_and_partials(context, n):
    local = functools.partial(_total, n, start=100)
    return _scaled(n), _scaled(n, by=4), TRIPLE(n), _scaled(n, **OPTIONS), _aligned(n), local(1)


def stars_in_calls(context, n):
    dims, pair = [n, 2, 3], (1, "a")
    rows = [[1, 2, 3], [4, 5, n]]
    both = (*pair, n)
    return (
        _total(*dims),
        _total(1, 2, *dims),
        divmod(*(n, 2)),
        max(*dims),
        list(zip(*rows, strict=True)),
        both,
    )


def too_many_arguments_fails(context, n):
    return _double(*[n] * n)


def bound_methods(context, n):
    counts, found = {"a": 2, "b": n}, []
    keep = found.append
    keep(n)
    return max(counts, key=counts.get), found, list(map(str.upper, counts))


def generators_are_lazy(context, n):
    log = []
    items = _noisy(log, range(1 << 60))
    first, second = next(items), next(items)
    for item in items:
        if item > 3:
            break
    return first, second, next(items), log, list(_chunks(n, 3)), list(_noisy([], [n]))


def iterators_are_used_up(context, n):
    pairs = zip(range(n), "abc", itertools.count(5))
    squares = (i * i for i in range(n) if i % 2)
    same = squares
    return next(pairs), list(pairs), list(pairs), 9 in same, list(squares), next(squares, None)


def generator_in_a_loop(context, n):
    totals = []
    for factor in range(3):
        scaled = (item * factor for item in range(n))
        totals.append(sum(scaled))
    return totals


def library_takes_function_values(context, n):
    pairs = sorted([(2, "b"), (n, "a")], key=operator.itemgetter(1))
    odd = filter(lambda x: x % 2, map(_square, range(1 << 50)))
    return pairs, list(itertools.islice(odd, 3)), functools.reduce(operator.mul, range(1, n))


def ranges_are_values(context, n):
    wide = range(1, (1 << 40) + n, 3)
    last = next(size for size in reversed(wide) if size % 5 == 0)
    return len(wide), wide[-2], last, n in wide, 8 in wide, bool(range(0)), list(range(n, 0, -3))


def callees_show_what_a_list_holds(context, n):
    items, names, rows = [], _nothing_yet(), [[] for _ in range(2)]
    _fill(items, 3)
    names.append("a")
    rows[1].append(n)
    return items, names, rows


def assignment_expressions(context, n):
    kept = [y for x in range(n) if (y := x * x) > 10]
    if n > 0 and (text := context.getenv("UNSET")) is None and (half := n // 2):
        return kept, text, half
    return kept, "", 0


def patterns(context, n):
    found = []
    for dims in ([], [n], [1, n], [2, 3, 4, 5]):
        match dims:
            case []:
                found.append(0)
            case [1, size] | [size]:
                found.append(size)
            case [first, *middle, last] if middle:
                found.append(first * last + len(middle))
    return found


def slices_with_steps(context, n):
    items = list(range(n))
    return items[::2], items[-2:0:-2], "abcdef"[::-2], (1, "a", None)[:2], items[9:-9:-n]


def types_are_known(context, n):
    import math

    text = context.getenv("UNSET")
    return isinstance(n, int), isinstance(text, str), isinstance([n], (tuple, set)), math.gcd(n, 21)


def _factors(number):
    for prime in range(2, number):
        if number % prime == 0:
            return [prime, *_factors(number // prime)]
    return [number]


def _visit(depth, seen=None):
    seen = [] if seen is None else seen
    if depth:
        _visit(depth - 1, seen)
        seen.append(depth)
    return seen


def _count_down(log, n):
    if n:
        log.append(n)
        _count_down(log, n - 1)


def functions_call_themselves(context, n):
    log = []
    _count_down(log, n)
    return _factors(n * 12), _visit(3), log
