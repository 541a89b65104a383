"""What C++ could not match is refused at its place, with what to write instead."""

import textwrap

import pytest

from gentask import ge
from gentask.codegen import translate

from support import gentask

HEAD = """\
import collections, dataclasses, functools, math, os, re
from gentask import ge
from gentask.ge import recipes
SIZES = [1, 2]
NAMES = {"a", "b"}
SHARED = ge.ArgDescInfo(ge.ArgDescType.TILING)
def again(n): return again(n)
def grow(items=[]): items.append(1)
def first(a, b=0): return a
class Counter: calls = 0
COUNTER = Counter()
op = ge.Operator("Sample")
@op.generate_task
def callback(context, tasks):
    n = context.op_id
"""


def refusal(tmp_path, body, **options):
    file = tmp_path / "op.py"
    file.write_text(HEAD + textwrap.indent(body, "    ") + "\n", encoding="utf-8")
    with pytest.raises(ge.InputError) as raised:
        translate(ge.load_operators(file)[0], **options)
    return raised.value


# The code, the text over the carets, and a part of the message or the hint.
REFUSED = [
    ("x = range(n / 2)", "range(n / 2)", "Divide with //"),
    ("x = float('nan')", "float('nan')", "Use None"),
    ("x = 1 << 64", "1 << 64", "65 bits"),
    ("x = 'é' + 'a\\0'", "'a\\0'", "NUL"),
    ("x = 'a' + n", "'a' + n", "f-string"),
    ("x = '%d %d' % n", "'%d %d' % n", "2 fields for 1 values"),
    ("x = '%d' % 'a'", "'%d' % 'a'", "Use %s"),
    ("x = context.node_name % n", "context.node_name % n", "module constant"),
    ("x = '{0.real}'.format(n)", "'{0.real}'.format(n)", "in the argument"),
    ("x = f'{n:.2d}'", "f'{n:.2d}'", "does not suit"),
    ("x = f'{n:c}'", "f'{n:c}'", "'c' cannot"),
    ("x = str(NAMES)", "str(NAMES)", "sorted(...)"),
    ("x = max(NAMES, key=None)", "NAMES", "order of a set"),
    ("x = 'a'.swapcase()", "'a'.swapcase()", "What translates"),
    ("x = 'a'.strip(n)", "n", "str is needed"),
    ("x = math.isqrt()", "math.isqrt()", "It takes (n)"),
    ("x = context.npu_arch == 3510", "context.npu_arch == 3510", "quotes"),
    ("x = [1] == (1,)", "[1] == (1,)", "cannot be compared"),
    ("x = n is n", "n is n", "Use =="),
    ("x = [1, 'a']", "[1, 'a']", "mix int and str"),
    ("x = {1: 2}.values()[0]", "{1: 2}.values()[0]", "cannot be indexed"),
    ("x = {[n] for _ in tasks}", "{[n] for _ in tasks}", "Use a tuple"),
    ("x = os.environ['A']", "os.environ", "context.getenv"),
    ("x = os.getenv('A')", "os.getenv('A')", "context.getenv"),
    ("x = math.sin(n)", "math.sin(n)", "@ge.extern"),
    ("x = ge.ArgsFormat.parse('')", "ge.ArgsFormat.parse('')", "parse"),
    ("x = context.stream_idd", "context.stream_idd", "did you mean 'stream_id'"),
    ("x = context.stream_id()", "context.stream_id()", "Remove the parentheses"),
    ("x = missing", "missing", "not defined"),
    ("print(n)", "print(n)", "logging"),
    ("tasks[0].set_block_dim('8')", "'8'", "int is needed"),
    ("tasks[0].set_block_dim()", "tasks[0].set_block_dim()", "missing a required argument"),
    ("tasks[0].stream_id = 1", "tasks[0].stream_id", "set_stream_id"),
    ("SIZES.append(n)", "SIZES.append(n)", "many threads"),
    ("x = SIZES if n else [n]\nx[0] = 1", "x[0]", "constant"),
    ("x = [[1]]\ny = x\ny.append(SIZES)\nx[1].pop()", "x[1].pop()", "constant"),
    ("x = [[1]]\nx.append((1,))\ny = x[1] == [1]", "x[1] == [1]", "cannot be compared"),
    ("x = [1]\nwhile n:\n    x.pop()\n    x = SIZES", "x.pop()", "constant"),
    ("x = [x for x in SIZES for x in SIZES]", "x", "may be unassigned"),
    ("grow()", "items.append(1)", "constant"),
    ("tasks[0].set_block_dim(SHARED.ir_index)", "SHARED", "inside the function"),
    ("for x in NAMES: pass", "NAMES", "order of a set"),
    ("x = []\nx.append(x)", "def callback(context, tasks):", "inside itself"),
    ("a = ge.HcclCommParamDesc()\nb = a\na.version = 1", "a.version", "in use elsewhere"),
    ("a = ge.StreamInfo()\nb = []\nwhile n:\n    a.name = 'x'\n    b.append(a)",
     "a.name", "in use elsewhere"),
    ("context.attached_stream_infos[0].name = 'x'",
     "context.attached_stream_infos[0].name", "in use elsewhere"),
    ("again(n)", "def again(n): return again(n)", "a way to end"),
    ("tasks[::2] = []", "tasks[::2]", "step"),
    ("first(*SIZES)", "first(*SIZES)", "Unpack it into names"),
    ("first(**{context.node_name: 1})", "first(**{context.node_name: 1})", "Name each"),
    ("COUNTER.calls += 1", "COUNTER.calls", "many threads"),
    ("NAMES.add('c')", "NAMES.add('c')", "Change a copy: set(...)"),
    ("x = [name for name in NAMES]", "NAMES", "order of a set"),
    ("x = {tasks.pop().kind for _ in NAMES}", "{tasks.pop().kind for _ in NAMES}", "order of"),
    ("x = [n] in {(n,)}", "[n] in {(n,)}", "Use a tuple"),
    ("x = (i + n for i in SIZES)\nn = 0\nsum(x)", "x", "reads n, which has changed"),
    ("x = []\nfor i in SIZES: x.append(lambda: i)", "x", "reads i, which has changed"),
    ("x = [lambda: i for i in SIZES]", "[lambda: i for i in SIZES]", "i changes while"),
    ("for i in (n for _ in SIZES): n += i", "n", "the loop assigns n"),
    ("x = {i: lambda: i for i in SIZES}", "{i: lambda: i for i in SIZES}", "i changes while"),
    ("x = (lambda: i for i in SIZES)", "lambda: i", "i changes while"),
    ("x = n + (n := 1)", "n := 1", "line of its own"),
    ("def inner(m): return n + m\ninner(n := 1)", "n := 1", "line of its own"),
    ("x = [lambda m: n + m]\nx[0](n := 1)", "n := 1", "line of its own"),
    ("x = [0, 0]\nx[n := 1] = n", "n := 1", "line of its own"),
    ("x = next((i for i in SIZES if (n := i) > 5), n)", "n := i", "line of its own"),
    ("x = sum(i / 3 for i in {n, 1, 2})", "{n, 1, 2}", "order of a set"),
    ("x = sum({(n,), (1,)}, ())", "{(n,), (1,)}", "order of a set"),
    ("x = sorted({i} for i in {n, 1})", "{n, 1}", "order of a set"),
    ("x = iter(SIZES)\n{n}.isdisjoint(x)", "{n}.isdisjoint(x)", "may stop before the end"),
    ("{n}.issuperset(tasks.pop().block_dim for _ in SIZES)",
     "{n}.issuperset(tasks.pop().block_dim for _ in SIZES)", "may stop before the end"),
    ("x = {'a': 1, 'b': ''}\ny = x == x", "x == x", "cannot be compared"),
    ("x = collections.deque([n])\nx.size = 1", "x.size", "no attribute of a deque can be"),
    ("x = collections.deque([n])\nx.maxlen = 1", "x.maxlen", "no attribute of a deque can be"),
    ("collections.deque([n])._first", "collections.deque([n])._first", "translates: append,"),
    ("collections.deque().append(item=n)", "collections.deque().append(item=n)", "arguments"),
    ("x = re.match('a', 'a')\nx.string = ''", "x.string", "Match.string cannot be assigned"),
    ("x = re.compile('(a)(b)')\nx._names", "x._names", "_names on a Pattern cannot"),
    ("hasattr(re.compile('a'), '_names')", "hasattr(re.compile('a'), '_names')", "not known"),
    ("dataclasses.replace(re.compile('a'))", "dataclasses.replace(re.compile('a'))", "cannot be"),
    ("x = collections.deque([n]) + 1", "collections.deque([n]) + 1", "a deque and an int"),
    ("x = {'a': n, 'b': ''} + 1", "{'a': n, 'b': ''} + 1", "a dict[str, int | str] and an int"),
    ("x = {} + [set()]", "{} + [set()]", "a dict and a list[set]"),
    ("x = []\nx[0].size", "x[0].size", "an item of an empty container has no"),
    ("x = {**[(1, n)]}", "{**[(1, n)]}", "needs a dict"),
    ("x = len(n := str(n)) * (tasks[0].block_dim or 'a')",
     "len(n := str(n)) * (tasks[0].block_dim or 'a')", "does not take an int and an int | str"),
    ("x = [[n]][:][0]\nx.append(0.5)", "x", "needs everywhere: list[float]"),
    ("super().run()", "super().run()", "in a method"),
    ("x = '{!r:>99999999999999}'.format(n)", "'{!r:>99999999999999}'.format(n)", "does not suit"),
    ("def inner(): inner()\ninner()", "inner", "module level"),
    ("def inner():\n    try: yield 1\n    except: pass\ninner()", "yield 1", "afterwards"),
    ("try: SIZES[n]\nexcept IndexError as e: x = str(e)", "str(e)", "cannot be turned into text"),
    ("import helpers", "import helpers", "top of the file"),
    ("match n:\n    case {1: x}: pass", "{1: x}", "Use `if`"),
    ("if n: x = 1\nelse: x = 'a'\ny = x + 1", "x + 1", "a str and an int"),
    ("try: pass\nfinally: return", "return", "Move this after it"),
    ("with open('a'): pass", "open('a')", "open"),
    ("with context: pass", "context", "__enter__ and __exit__"),
    ("x = {'a': 1, 'b': ''}\nx['c'] = 1", "x['c']", "all its keys from the start"),
    ("tasks[0].set_block_dim(n or 'a')", "n or 'a'", "int is needed"),
    ("global SIZES\nSIZES = []", "global SIZES", "many threads"),
    ("raise KeyboardInterrupt", "raise KeyboardInterrupt", "GenTaskError"),
    ("return tasks", "@", "in place"),
    ("x = " + "-" * 70 + "n", "-" * 10 + "n", "nested over"),
]  # fmt: skip


@pytest.mark.parametrize(("body", "marked", "advice"), REFUSED, ids=[case[0] for case in REFUSED])
def test_refused_at_its_place(tmp_path, body, marked, advice):
    error = refusal(tmp_path, body)
    place = error.location
    line = (tmp_path / "op.py").read_text(encoding="utf-8").splitlines()[place.line - 1]
    assert line[place.column :][: place.width] == marked
    assert advice in str(error)


@pytest.mark.parametrize(
    "call",
    ["recipes.fuse_with_ccu(context, tasks)", "ge.KernelLaunchInfo.create_ccu_task(context, [])"],
)
def test_a_call_that_the_release_lacks_is_refused_at_the_users_line(tmp_path, call):
    error = refusal(tmp_path, call, cann="8.5.0")
    assert (error.location.file, error.location.line) == (str(tmp_path / "op.py"), 16)
    assert "came with 9.0.0" in error.message
    assert translate(ge.load_operators(tmp_path / "op.py")[0], cann="9.0.0").files


def test_an_extern_callback_needs_the_parameters_that_ge_passes():
    op = ge.Operator("Sample")

    @op.calc_op_param
    @ge.extern(header="old.h")
    def calc(context: int) -> None: ...

    with pytest.raises(ge.InputError, match="GE cannot call calc"):
        translate(op)


def test_the_command_shows_line_caret_and_advice(tmp_path):
    refusal(tmp_path, "名 = n is n")
    done = gentask("generate", "op.py", "-o", "out", cwd=tmp_path)
    assert done.returncode == 2 and not (tmp_path / "out").exists()
    assert done.stderr.splitlines() == [
        "error: op.py:16: `is` cannot compare int with int",
        "    名 = n is n",
        "         ^^^^^^",
        "Use == instead.",
    ]
