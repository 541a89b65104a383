"""Floats give Python's bits in C++, also where the compiler is free to fuse and to fold."""

import math
import struct
from random import Random

import pytest

from gentask import ge
from gentask.checks import cpp
from gentask.codegen import translate

# x, y and z are floats, and a and b ints.
EXACT = [
    "x * y + z", "x * y - z * x", "x + y - x", "x / y", "x / 10", "x // y", "x % y", "-x", "abs(x)",
    "a / b", "a * x", "float(a)", "a < x", "a == float(a)", "float(b) >= b", "min(a, x)",
    "(a if a < b else x) // 2", "math.sqrt(abs(x))", "round(x, 2)", "math.copysign(z, x)",
    "[int(v) for v in (x, y) if abs(v) < 2**63]", "[round(v) for v in (x, y) if abs(v) < 2**63]",
    "[math.ceil(v) - math.floor(v) for v in (x, y) if abs(v) < 2**63]",
    "ge.float_bits(x % 1e30)", "struct.pack('<ed', x % 60000, y).hex()", "float(str(x))",
    "f'{x:.3e} {y:12,.2f} {z:g}'", "sum([x, y, z, 1])", "2.0 ** (a % 2000 - 1074)",
    "math.ceil(math.log2(b % 2**40 + 1))", "int((b % 10**4) ** 0.5)",
    "ge.float_bits((b % 512 + 1) ** -0.5)", "math.floor(math.log(b % 10**6 + 2) * 100)",
]  # fmt: skip
# Python has an answer for each, but not the same one on every machine, or none that fits.
BEYOND = [
    "math.inf - math.inf * x", "int(1e20 * x)", "(a - 2) ** (a - 5)", "(-x) ** 0.5",
    "[math.log(k * x) for k in range(2, 99)]",
    "(math.log(5 * x) - 1.6094379124341005) * math.inf < 0",  # the last bit decides if this is NaN
]  # fmt: skip
ROWS = 60

MODULE = """
import math
import struct
from gentask import ge

op = ge.Operator("Floats", attrs=[ge.Attr("words", list[int])])

def result(which, x, y, z, a, b):
{calls}
    return ""

@op.generate_task
def run(context, tasks):
    which, words, results = context.get_int_attr_val("which"), context.attrs.get_list_int(0), []
    for row in range(0, len(words), 5):
        x, y, z = [struct.unpack("<d", struct.pack("<q", w))[0] for w in words[row : row + 3]]
        results.append(result(which, x, y, z, words[row + 3], words[row + 4]))
    context.set_list_str("results", results)
"""

pytestmark = pytest.mark.xdist_group("floats")


def bits(number):
    return struct.unpack("<q", struct.pack("<d", number))[0]


def random_words(random):
    def real():
        size = random.choice([random.random(), random.randint(1, 99) / 2, 1.0])
        return random.choice([1, -1]) * math.ldexp(
            size, random.choice([0, random.randint(-70, 70)])
        )

    def whole():
        return random.choice([1, -1]) * (random.getrandbits(random.choice([4, 54, 63])) or 1)

    return [bits(real()), bits(real()), bits(real()), whole(), whole()]


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    codes = EXACT + BEYOND
    calls = [f"    if which == {i}:\n        return str({code})" for i, code in enumerate(codes)]
    file = tmp_path_factory.mktemp("floats") / "floats.py"
    file.write_text(MODULE.format(calls="\n".join(calls)), encoding="utf-8")
    (op,) = ge.load_operators(file)
    flags = ["-O2", "-march=native", "-ffp-contract=fast", "-fno-sanitize=all"]
    with cpp.build(translate(op).files, options=cpp.Options(flags=flags)) as program:

        def run(code, words):
            node = ge.Node(attrs={"which": codes.index(code), "words": words})
            return cpp.compare(program, ge.Case.of(op, node))

        yield run


@pytest.mark.parametrize("code", EXACT)
def test_both_sides_give_the_same_bits(compare, code):
    random = Random(code)
    comparison = compare(code, [word for _ in range(ROWS) for word in random_words(random)])
    assert comparison.python.status == 0, comparison.python.failure
    assert comparison.agrees, comparison.difference


@pytest.mark.parametrize("code", BEYOND)
def test_the_cpp_fails_and_gives_no_other_answer(compare, code):
    comparison = compare(code, [*[bits(1.0)] * 3, 4, 4])
    assert (comparison.python.status, comparison.cpp.status) == (0, 0xFFFFFFFF)
