"""Each function of the prelude, run as Python, against the real one."""

import functools
import itertools
import math
import operator
import struct
import sys
from collections.abc import Iterator
from copy import deepcopy
from inspect import signature
from random import Random

import pytest

from gentask import ge
from gentask.codegen.prelude import (
    REPLACEMENTS,
    formats,
    native,
    numbers,
    packing,
    parsing,
    texts,
)

TRIES = 400


def text_of(*pieces, most=6):
    return lambda random: "".join(random.choices(pieces, k=random.randint(0, most)))


def one_of(*values):
    return lambda random: random.choice(values)


def list_of(item):
    return lambda random: [item(random) for _ in range(random.randint(0, 6))]


def small(random):
    return random.randint(-3, 8)


def wide(random):
    return random.choice([1, -1]) * random.getrandbits(random.randint(0, 64))


def real(random):
    any_bits = struct.unpack("<d", random.randbytes(8))[0]
    return random.choice(
        [
            0.0 if math.isnan(any_bits) else any_bits,
            2.0 ** random.randint(-1074, 1023),
            random.uniform(-1, 1) * 10 ** random.randint(-9, 18),
            random.randint(-4000, 4000) / 8,
            random.choice([0.0, -0.0, math.inf, -math.inf, 1e16, 1e22, 65519.9, 2.675]),
            small(random),
        ]
    )


def pair(random):
    return small(random), small(random)


text = text_of(*"aabZ_1-+ \t\n\r\x1c'\"\\\x7f", "é", "\u3000", "\u2028", "²", "ab")
part = text_of(*"aab ", "é", most=2)
digit_text = text_of(*"0019_-+ .eEaf\x1c", "0x", "0b", "0O", "inf", "٣", most=5)
path = text_of(*"a./")
ints = list_of(small)
predicate = one_of(lambda x: x % 2, lambda x: x < 4)
key = one_of(None, abs, lambda x: x % 3)
flag = one_of(False, True)
order = one_of("little", "big", "other")
bound = one_of(None, -9, -2, 0, 1, 2, 3, 9)
binary = one_of(operator.sub, max)
data = one_of(b"", b"\x80", b"\x01\xff", b"\xff\x01\x02")

# The ways to call each function: makers of arguments, then perhaps a dict of those of keywords.
CALLS = {
    "prod": [[ints], [list_of(real), {"start": small}]],
    "gcd lcm": [[], [small], [wide, wide], [small, small, small]],
    "isqrt bit_count": [[wide]],
    "factorial": [[small]],
    "comb perm": [[small, small], [one_of(60, 67), one_of(0, 1, 30, 33, 60)]],
    "isinf isfinite isnan fabs sqrt exp log2 frexp": [[real]],
    "is_integer": [[lambda random: float(real(random))]],
    "log": [[real], [real, real]],
    "ldexp": [[real, one_of(-1074, -60, -1, 0, 31, 1023)]],
    "copysign": [[real, real]],
    "isclose": [[real, real], [real, real, {"rel_tol": one_of(-1, 0.9), "abs_tol": small}]],
    "min max": [
        [ints, {"key": key}],
        [ints, {"key": key, "default": bound}],
        [small, small, small, {"key": key}],
    ],
    "sorted sort": [[ints, {"key": key, "reverse": flag}], [list_of(pair)]],
    "bisect_left bisect_right": [[ints, small]],
    """pow add sub mul truediv floordiv mod lshift rshift and_ or_ xor eq ne lt le gt
    ge""": [[small] * 2],
    "neg invert not_ truth": [[small]],
    "contains getitem repeat islice permutations combinations batched": [[ints, small]],
    "map": [[predicate, ints], [binary, ints, ints]],
    "starmap": [[binary, list_of(pair)]],
    "filter filterfalse": [[predicate, ints], [one_of(None), ints]],
    "takewhile dropwhile": [[predicate, ints]],
    "groupby": [[list_of(one_of(1, 2))], [ints, predicate]],
    "compress": [[ints, ints]],
    "reduce": [[binary, ints], [binary, ints, small]],
    "accumulate": [[ints], [ints, binary], [ints, {"initial": bound}]],
    "chain": [[ints], [ints, ints], [ints, ints, ints, ints]],
    "from_iterable": [[list_of(ints)]],
    "count": [[], [small, small]],
    "repeat cycle pairwise permutations": [[ints]],
    "islice": [[ints, bound, bound, bound]],
    "zip_longest": [[ints, ints], [ints, ints, {"fillvalue": small}]],
    "product": [[ints, ints], [ints, ints, ints], [ints, {"repeat": small}]],
    """isascii isdigit isdecimal isnumeric isalpha isalnum isidentifier isspace islower isupper
    lower casefold upper capitalize title strip lstrip rstrip split rsplit splitlines""": [
        [text],
        [part],
        [digit_text],
    ],
    """strip lstrip rstrip removeprefix removesuffix rfind rindex index partition rpartition split
    rsplit""": [[text, part]],
    "find index": [[text, part, small], [text, part, small, bound]],
    "split rsplit": [[text, part, small], [text, {"maxsplit": small}]],
    "replace": [[text, part, part, small]],
    "ljust rjust center": [[text, small], [text, small, part]],
    "basename dirname splitext join": [[path]],
    "join": [[path, path, path]],
    "zfill": [[digit_text, small]],
    "from_bytes": [[data, order, {"signed": flag}]],
    "to_bytes": [[wide, small, order, {"signed": flag}]],
    "hex crc32": [[data]],
    "crc32": [[data, wide]],
    "encode": [[text], [text, one_of("ascii", "utf8")]],
}


def calls_of(function):
    if function is pow:
        return [[wide, one_of(0, 1, 5, 99), small]]
    if function is math.pow:
        return [[real, small], [small, one_of(0.5, -1.5, math.inf)]]
    return [
        c for names, calls in CALLS.items() if function.__name__ in names.split() for c in calls
    ]


def opened(item):
    """Of a group, only the start is read."""
    is_group = isinstance(item, tuple) and item and isinstance(item[-1], Iterator)
    return (item[0], *itertools.islice(item[1], 2)) if is_group else item


def outcome(function, arguments, keywords):
    """The result and the arguments afterwards, or the class of the exception."""
    arguments = deepcopy(arguments)
    try:
        result = function(*arguments, **keywords)
        if isinstance(result, Iterator):
            result = list(map(opened, itertools.islice(result, 150)))
    except Exception as error:
        return type(error)
    return repr((result, arguments))


def assert_same(real_function, replacement, makers, tries=TRIES):
    """Returns how often both gave a value."""
    random, values = Random(0), 0
    named = makers[-1] if makers and isinstance(makers[-1], dict) else {}
    for _ in range(tries):
        arguments = [make(random) for make in makers if make is not named]
        keywords = {name: make(random) for name, make in named.items()}
        expected = outcome(real_function, arguments, keywords)
        try:
            assert outcome(replacement, arguments, keywords) == expected, (arguments, keywords)
        except native.BeyondCpp:
            continue
        values += isinstance(expected, str)
    return values


def accepts(replacement, makers):
    named = makers[-1] if makers and isinstance(makers[-1], dict) else {}
    try:
        signature(replacement).bind(*(make for make in makers if make is not named), **named)
    except TypeError:
        return False
    return True


@pytest.mark.parametrize("function", REPLACEMENTS, ids=lambda function: function.__qualname__)
def test_each_replacement_does_what_the_real_function_does(function):
    untried = set(REPLACEMENTS[function])
    for makers in calls_of(function):
        replacement = next(r for r in REPLACEMENTS[function] if accepts(r, makers))
        if assert_same(function, replacement, makers, TRIES // 2) > 5:
            untried.discard(replacement)
    assert not untried


@pytest.mark.parametrize(
    ("function", "replacement", "makers"),
    [
        (sum, numbers.sum_, [ints, small]),
        (sum, numbers.sum_floats, [list_of(one_of(0.1, 1e16, -1e16, 3, 2**60 + 1, -0.0)), real]),
        (round, numbers.round_int, [one_of(5, 15, 25, -25, 149, 150, 250, -251), small]),
        (round, numbers.round_float, [real, small]),
        (int, parsing.parse_int, [digit_text]),
        (int, parsing.parse_int, [digit_text, one_of(0, 0, 1, 2, 8, 16, 36)]),
        (float, parsing.parse_float, [digit_text]),
        (float, parsing.parse_float, [lambda random: repr(real(random))]),
        (repr, formats.float_text, [real]),
        (repr, formats.quoted, [text]),
        (ge.float_bits, packing.float_bits, [real]),
    ],
)
def test_the_pieces_that_lowering_chooses_by_type(function, replacement, makers):
    assert assert_same(function, replacement, makers, 10 * TRIES) > 100


@pytest.mark.parametrize("code", ["e", "f", "d"])
def test_floats_pack_and_unpack_as_in_struct(code):
    size = struct.calcsize(code)
    pack = functools.partial(struct.pack, f">{code}")
    assert assert_same(pack, lambda x: bytes(packing.pack_float(x, size, False)), [real]) > 100
    assert assert_same(
        lambda data: struct.unpack(f"<{code}", data)[0],
        lambda data: packing.unpack_float(list(data), True),
        [lambda random: random.randbytes(size)],
    )


def test_a_format_lays_out_floats_as_python_does():
    def real_format(number, kind, precision, plus, separator, fill, align, width):
        places = f".{precision}" if precision >= 0 else ""
        return format(number, f"{fill}{align}{plus}{width or ''}{separator}{places}{kind}")

    makers = [real, one_of("", *"efgEFG%"), one_of(-1, -1, 0, 1, 3, 17), one_of("", "+", " ")]
    makers += [one_of("", ",", "_"), one_of(*"0 é"), one_of(*"<>^="), one_of(0, 7, 8, 12)]
    assert assert_same(real_format, formats.format_float, makers, 10 * TRIES) > 100


def test_the_tables_of_spaces_and_line_breaks_are_whole():
    characters = list(map(chr, range(sys.maxunicode + 1)))
    assert set(texts.SPACES) == set(filter(str.isspace, characters))
    assert set(texts.LINE_BREAKS) == {c for c in characters[:0x3000] if c.splitlines() == [""]}


@pytest.mark.parametrize("function", [texts.lower, texts.isdigit, parsing.parse_int])
def test_where_unicodes_tables_matter_there_is_no_answer(function):
    with pytest.raises(native.BeyondCpp):
        function("٣")
