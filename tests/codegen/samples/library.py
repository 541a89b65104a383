"""Each library function that the manual lists. `n` is 7."""

import bisect
import collections
import contextlib
import copy
import dataclasses
import enum
import functools
import itertools
import logging
import math
import operator
import os.path
import re
import struct
import typing
import zlib

from gentask import ge

SIZE = re.compile(r"(?P<count>\d+)\s*([km]?)b?", re.IGNORECASE)
PAIR = struct.Struct("<hH")
BYTES = {ge.DataType.INT4: 0.5, ge.DataType.FLOAT16: 2}


@dataclasses.dataclass(frozen=True, order=True)
class Version:
    major: int
    label: str


class Mode(str, enum.Enum):
    KFC = "kfc"
    CCU = "ccu"


@functools.cache
def _square(number):
    return number * number


def built_in_numbers(context, n):
    size = n * 2
    size = int(size * 1.25)
    whole = abs(-n), divmod(-n, 2), pow(n, n), pow(n, n, 5), 2**-n, round(n * 50, -2), [size]
    parsed = int(" -1_0 "), int("0x1f", 0), int("7f", base=16), float(f"{n}.5e-1"), ge.atoi("4x")
    real = round(n / 2), round(n / 3, 2), (n / 7).is_integer(), float(n), {n / 7: 1}[1]
    return whole, parsed, real, n.bit_length(), n.bit_count(), bool(n)


def built_in_text(context, n):
    shown = str([n, None]), repr("it's"), format(n / 3, "8.3f"), hex(-n), oct(n), bin(n)
    wide = ord("组"), chr(0x1F600 + n).encode().hex()
    return shown, wide, f"{n:>{n}}|{n * 1000:,}|{n / 8:.0%}|{'a':*^4}"


def templates(context, n):
    percent = "%s=%-3d|%#06x|%5.1f%%" % ("n", n, n, n / 3)  # noqa: UP031
    return percent, "{1}{0:>3}{key!r}{0}".format(n, None, key="k"), str({"a": (n,)})


def built_in_iteration(context, n):
    items = list(range(n))
    pairs = tuple(zip(reversed(items), enumerate(items), strict=True))
    kept = sorted(frozenset(map(abs, filter(None, items))) | set(dict(a=n).values()))  # noqa: C408
    return len(pairs), kept, next(iter(items)), any(items), all(items), dict.fromkeys("ab", n)


def built_in_types(context, n):
    facts = isinstance(n, int), callable(len), type(n) is int, hasattr(context, "op_id")
    return facts, getattr(context, "node_type"), typing.cast(int, n), copy.copy([n])  # noqa: B009


def records_as_containers(context, n):
    return dataclasses.asdict(Version(n, "a"))["major"], dataclasses.astuple(Version(n, "a"))


def ordering(context, n):
    words = ["bb", "a", "ccc", "dd"]
    words.sort(key=len, reverse=True)
    least = min(words, key=len), min([n][1:], default=-1), max(n, 2.5), max(1, n, key=operator.neg)
    versions = sorted([Version(n, "b"), Version(n, "a"), Version(1, "z")])
    places = bisect.bisect_left([1, n], n), bisect.bisect_right([1, n], n)
    totals = sum([0.1] * n), sum(range(n), 5), sum([[n], [1]], []), [n, 1] < [n, 1, 0]  # noqa: RUF017
    return words, least, [version.label for version in versions], places, totals


def math_of_ints(context, n):
    counts = math.comb(67, 33), math.perm(n, 2), math.factorial(n), math.isqrt(2**63 + n)
    return counts, math.prod([n, 2], start=3), math.gcd(*[n * 6, 21]), math.lcm(n, 6, 4)


def math_of_floats(context, n):
    x = n / 2
    whole = math.floor(-x), math.ceil(x), math.trunc(-x), int(math.exp(n)), round(math.log(n, 2))
    exact = math.sqrt(n), math.fabs(-n), math.copysign(n, -0.0), math.pow(x, 2), math.log2(n + 1)
    tests = math.isinf(math.inf), math.isfinite(x), math.isnan(x), math.isclose(x, 3.5)
    return whole, exact, tests, math.frexp(x), math.ldexp(x, -n)


def tests_of_text(context, n):
    def facts(t):
        kinds = t.isdigit(), t.isdecimal(), t.isnumeric(), t.isalpha(), t.isalnum(), t.isspace()
        cases = t.isidentifier(), t.islower(), t.isupper(), t.isascii()
        return kinds, cases, t.startswith(("1", "a")), t.endswith("B")

    return [facts(text) for text in (str(n), "aB", " ", "")]


def changed_text(context, n):
    text = f" ab-Cd {n}\n"
    cases = text.lower(), text.upper(), text.casefold(), text.title(), text[1:].capitalize()
    ends = text.strip(), text.lstrip(" a"), text.rstrip(), text.removeprefix(" ").removesuffix("\n")
    padded = "é".ljust(3), "é".rjust(3, "."), "é".center(n, "*"), f"-{n}".zfill(4)
    return f"{cases}{ends}" + "|".join([*padded, text.replace(" ", "_"), text.replace(" ", "", 1)])


def parts_of_text(context, n):
    text = f"a=b={n} c\nd"
    found = text.find("="), text.find("=", 2), text.rfind("="), text.index("c"), text.rindex("b")
    cut = text.partition("="), text.rpartition("="), text.split(), text.split("=", 1)
    return found, cut, text.rsplit("=", 1), text.splitlines(), text.count("=")


def paths(context, n):
    path = os.path.join("/opt", f"lib{n}.so")  # noqa: PTH118
    return os.path.basename(path), os.path.dirname(path), os.path.splitext(path)  # noqa: PTH119, PTH120, PTH122


def patterns(context, n):
    found = SIZE.fullmatch(f"{n} KB")
    if found is None or re.match("x", "a") or not re.search(r"\bb", "a b"):
        return "wrong"
    where = found.group("count"), found[2], found.groups(), found.span(), found.start(), found.end()
    tokens = re.findall(r"\{[^}]*\}", "{i0*}{t}"), re.findall("(a)(b?)", "aab")
    ends = [each.end() for each in re.finditer("a+", "aaba")]
    return str((where, tokens, ends, re.sub("[0-9]", "#", f"a{n}"), re.split("[,;]", "a,b;c")))


def bits_and_bytes(context, n):
    data = struct.pack("<efxb", n / 3, n / 3, -n)
    word = int.from_bytes(PAIR.pack(-n, n), "little")
    checks = zlib.crc32(context.node_name.encode()), struct.calcsize("bq"), ge.float_bits(n / 10)
    return data.hex(), struct.unpack("<efxb", data), word.to_bytes(5, "big").hex(), checks


def sizes_of_data_types(context, n):
    known = [ge.DataType.BF16, ge.DataType.INT4, ge.DataType.FLOAT6_E2M3, ge.DataType.COMPLEX128]
    assert [dtype.bits for dtype in known] == [16, 4, 6, 128]
    return context.get_input_desc(0).data_type.bits, [n * size for size in BYTES.values()]


def size_of_a_string_fails(context, n):
    return ge.DataType.STRING.bits


def operators(context, n):
    sums = operator.add(n, 2), operator.sub(n, 2), operator.mul(n, 2), operator.truediv(n, 2)
    rests = operator.floordiv(n, 2), operator.mod(n, 2), operator.pow(n, 2), operator.neg(n)
    shifts = operator.lshift(n, 2), operator.rshift(n, 2), operator.invert(n)
    masks = operator.and_(n, 2), operator.or_(n, 8), operator.xor(n, 2)
    tests = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
    truths = operator.not_(n), operator.truth(n), operator.contains([n], 7)
    parts = operator.getitem([n], 0), operator.itemgetter(1)("ab")
    name = operator.attrgetter("node_type")(context)
    return sums, rests, shifts, masks, [test(n, 7) for test in tests], truths, parts, name


def folding(context, n):
    tripled = functools.partial(operator.mul, 3)
    return functools.reduce(max, [1, n]), functools.reduce(operator.mul, [], n), tripled(_square(n))


def endless_iterators(context, n):
    counted = itertools.takewhile(lambda number: number < 20, itertools.count(n, 5))
    cycled = itertools.islice(itertools.cycle("ab"), 1, n, 2)
    return list(counted), list(cycled), list(zip(itertools.repeat(n), itertools.repeat("a", 2)))


def iterators_over_items(context, n):
    items = [n, 0, 3]
    joined = *itertools.chain(items, (1,), range(2)), *itertools.chain.from_iterable([items] * 2)
    kept = *itertools.compress(items, items), *itertools.filterfalse(None, items)
    totals = *itertools.accumulate(items), *itertools.accumulate(items, max, initial=1)
    pairs = *itertools.starmap(min, itertools.pairwise(items)), *itertools.dropwhile(bool, items)
    return joined, kept, totals, pairs, list(itertools.zip_longest(items, "a"))


def groups(context, n):
    runs = [(key, list(run)) for key, run in itertools.groupby([1, 3, 2, n], lambda x: x % 2)]
    return runs, [key for key, _ in itertools.groupby("aab")]


def members_as_their_values(context, n):
    mode, dtype = Mode("kfc" if n else "ccu"), context.get_input_desc(0).data_type
    is_match = isinstance(re.match("k", mode.value), re.Match)
    return mode.strip("k"), dtype.bit_length(), f"{mode:>12}|{dtype:#x}|{dtype:<3}", is_match


def combinations(context, n):
    items = [n, 0, 3]
    rows = list(itertools.product(items, "ab")), list(itertools.product((0, n), repeat=2))
    return rows, list(itertools.permutations(items, 2)), list(itertools.combinations(items, 2))


def other_containers(context, n):
    counts, groups = collections.Counter("aba"), collections.defaultdict(list)
    groups[n].append(counts.most_common(1))
    with contextlib.suppress(KeyError):
        collections.OrderedDict(a=n).pop("b")
    return groups[n], counts.total(), collections.deque([n]).popleft()


def logs(context, n):
    logging.debug("%s", {n})
    logging.getLogger(__name__).debug("%s", n)
    logging.info("%.2f of %r", math.log(n), Version(n, "é"))
    logging.warning(f"{n**0.3}")
    logging.error("%d" % n)  # noqa: UP031
    logging.critical("%d", context.get_int_attr_val("missing") or 0)
    logging.exception("no exception")
    return n
