"""Random programs in the translatable subset, written to meet the places where C++ differs.

Integer arithmetic stands between « and ». The text that is translated has parentheses there; the
text that Python runs fails there past 64 bits, which is the one stated difference.
"""

import re

PRELUDE = """
from dataclasses import dataclass
from enum import Enum
from typing import Callable, NamedTuple

from gentask import ge
from gentask.ge import ArgDescInfo, ArgDescType, ArgsFormatSerializer, KernelLaunchInfo

BIG = 2**63 - 1
PRIMES = (2, 3, 5, 7)
FROZEN = [4, -1, 0]
WORDS = {"a", "", "é"}
TABLE = {"a": 1, "": -2, "??/": 3}


class Colour(Enum):
    RED = 1
    NULL = 2


class Pair(NamedTuple):
    number: int
    text: str = "none"

    def doubled(self) -> str:
        return self.text * 2


@dataclass
class Box:
    size: int | None
    colour: Colour = Colour.RED


PAIRS = {1: Pair(1, "one"), -1: Pair(-1)}


@ge.bitfields
class Bits:
    low: int = ge.bits(5)
    _gap: int = ge.padding(3)
    signed: int = ge.bits(20, signed=True)
    high: int = ge.bits(36)


def within_64_bits(value):
    if not -(2**63) <= value < 2**64:
        raise OverflowError
    return value


def noted(out, value):
    out.append(f"<{value}>")
    return value


def push(items: list[int], value: int) -> int:
    if len(items) < 9:
        items.insert(0, value)
    return len(items)


def pick(first, second=None, *, third: int = 7):
    if second is None:
        return first
    return second if second > third else None


def split(number: int) -> tuple[int, str]:
    return number // 3, f"{number % 3}"


def count_if(items, test: Callable[[int], bool]) -> int:
    return sum(1 for item in items if test(item))


def is_odd(number: int) -> bool:
    return number % 2 == 1


def refuse(arg: ArgDescInfo, value: int) -> int:
    arg.set_custom_value(value)
    return value


def shown(items):
    return ",".join(str(item) for item in items)
"""

NAMES = """a b x new default errno int_ template this auto stdin linux EOF NULL OP _x __y__ x_2 item
items value values first operand line ge_ std gentask Int Str List Range Concat None_ kBig 变量 é
signed union typename not_eq assert_ unix result broken index delete operator Bits_ move""".split()  # noqa: SIM905
EDGES = [2**31 - 1, 2**31, -(2**31), 2**32, 2**63 - 1, 2**63, -(2**63), 2**64 - 1, 255, -128, 64]
TEXTS = [
    "",
    "a",
    "ab",
    "aab",
    "é",
    "组a",
    "??/",
    '"',
    "\\",
    "\n",
    "\x7f1",
    "%s",
    "*/",
    "😀",
    " 12x",
    "-3",
    "{}",
]
FORMATS = [
    "{i0*}{ws1*}",
    "{#.32b7}{event_addr3*}",
    "{hi.hcom0*}{o_desc2}",
    "{t",
    "{hi.hcom1*}",
    "{#5}",
]

# How to make a value of each type. A name in angle brackets is a value of that type.
RULES = {
    "int": [
        "«<var> + <int>»", "«<var> - <int>»", "«<small> - <var>»", "«<var> * <int>»",
        "«<var> // <int>»", "(<int> % <var>)", "«<var> << <small>»", "(<var> >> <small>)",
        "«<var> & <int>»", "«<var> | <int>»", "«<var> ^ <int>»", "«-<var>»", "«~<var>»",
        "«<var> ** 2»", "«<bool> + <int>»", "abs(<int>)", "len(<list>)", "len(<str>)",
        "<list>[<small>]", "PRIMES[<small>]", "TABLE.get(<str>, <int>)", "min(<int>, <int>)",
        "max(<int>, <int>, <int>)", "max(<list>)", "«sum(<list>)»", "<list>.count(<int>)",
        "<str>.find(<str>)", "<str>.count(<str>)", "ge.atoi(<str>)", "(<int> if <bool> else <int>)",
        "(<int> or <int>)", "(<int> and <int>)", "(<opt> or <int>)", "noted(out, <int>)",
        "noted(out, <int>)", "push(<listvar>, <int>)", "push(value=<int>, items=<listvar>)",
        "<listvar>.pop()", "<listvar>.pop(<small>)", "split(<int>)[0]", "int(<bool>)",
        "next((<x:int> for <x> in <list> if <x:bool>), <int>)", "«<opt> + <var>»",
        "sum(<x:bool> for <x> in <list>)", "count_if(<list>, lambda <x>: <x:bool>)",
        "count_if(<list>, is_odd)", "Bits(<small> % 32, signed=<small>, high=<int>).pack()",
        "Bits.unpack(<int> % 2**63).signed", "Pair(<int>, <str>).number", "<arg>.ir_index",
        "<arg>.custom_value", "refuse(<arg>, <small>)", "tasks[-1].stream_id", "len(tasks)",
        "PAIRS.get(<small>, Pair(0)).number",
    ],
    "bool": [
        "(<int> < <int>)", "(<int> >= <int>)", "(<int> == <int>)", "(<int> <= <int> != <int>)",
        "(<str> < <str>)", "(<str> == <str>)", "(<list> == <list>)", "(<opt> == <int>)",
        "(<opt> is None)", "(<opt> != <opt>)", "(not <bool>)", "(not <str>)", "(not <list>)",
        "(<bool> and <bool>)", "(<bool> or <bool>)", "(<bool> == <bool>)", "(<bool> ^ <bool>)",
        "bool(<opt>)", "bool(<int> and <str> or <list>)", "(<int> in <list>)", "(<opt> in PRIMES)",
        "(<str> in <str>)", "(<str> not in WORDS)", "(<str> in TABLE)", "(<opt> in (<int>, None))",
        "(<int> in {<int>, <int>, 3, 4})", "(<int> in range(<small>, <int>))", "noted(out, <bool>)",
        "<str>.startswith(<str>)", "<str>.endswith((<str>, <str>))", "(<arg> is <arg>)",
        "any(<x:bool> for <x> in <list>)", "all(<x:int> for <x> in <list> if <x:bool>)",
        "any(<list>)", "(<arg>.type == ArgDescType.WORKSPACE)", "((<int>, <str>) == split(<int>))",
        "(Box(<opt>).colour is Colour.NULL)",
    ],
    "str": [
        "(<str> + <str>)[:30]", "<str>[<small>]", "<str>[<small>:<opt>]", "(<str> * <small>)[:30]",
        "'{}'.join([<str>, <str>])[:30]", "shown(<list>)", "str(<opt>)", "hex(<int>)",
        "f'{<var>:#06x}{<var>:03}{<var>}'", "(<str> or <str>)", "(<str> if <opt> else <str>)",
        "<str>.replace(<str>, <str>)[:30]", "<str>.removeprefix(<str>)", "<str>.split('a')[-1]",
        "noted(out, <str>)", "split(<int>)[1]", "Pair(text=<str>, number=<int>).doubled()[:30]",
        "ArgsFormatSerializer.serialize([<arg>, <arg>])", "<arg>.type.name", "min(<str>, <str>)",
        "(context.getenv(<str>) or <str>)", "''.join(reversed(<str>))",
    ],
    "opt": [
        "(<int> if n > <int> else None)", "TABLE.get(<str>)", "pick(<int>, <opt>, third=<small>)",
        "pick(<int>, third=<int>, second=<int>)", "next((<x:int> for <x> in <list>), None)",
        "context.get_int_attr_val(<str>)", "Box(<opt>).size", "(<opt> and <opt>)",
    ],
    "list": [
        "[<int>, <int>]", "[<int>, *<list>, <int>][:9]", "(<list> + <list>)[:9]", "list(FROZEN)",
        "<list>[<small>:]", "<list>[<opt>:<small>]", "(<list> * <small>)[:9]", "sorted(<list>)",
        "[<x:int> for <x> in <list> if <x:bool>]", "list(range(<small>, <small>, <small>))",
        "[<x:int> for _ in range(2) for <x> in reversed(<list>)][:9]", "<listvar>.copy()",
        "(<list> if <bool> else <list>)", "(<list> or <list>)", "list(TABLE.values())",
        "sorted({<x:int> for <x> in <list>})", "list({<x:int>: <x> for <x> in <list>}.values())",
        "[p for p, q in zip(<list>, PRIMES) if q > 2]",
    ],
    "arg": [
        "ArgDescInfo(ArgDescType.WORKSPACE, <small>, <bool>)", "(<arg> if <bool> else <arg>)",
        "ArgDescInfo.create_custom_value(abs(<int>))",
        "ArgsFormatSerializer.deserialize(<format>)[-1]",
    ],
}  # fmt: skip
STATEMENTS = [
    "out.append(str(<int>))", "out.append(<str>)", "out.append(str(<bool>))",
    "out.append(shown(<list>))", "<listvar>[<small>] = <int>", "del <listvar>[<small>:<small>]",
    "<listvar>[<small>] //= abs(<small>)", "<listvar>.reverse()", "<arg>.set_ir_index(<small>)",
    "if len(out) < 30 and max(len(<all>), 0) < 9: <listvar>.append(<int>)",
    "if len(out) < 30 and max(len(<all>), 0) < 9: <listvar>.insert(<int>, <int>)",
    "if len(out) < 30 and max(len(<all>), 0) < 9: <listvar>[<small>:<opt>] = <list>",
    "if len(out) < 30 and max(len(<all>), 0) < 9: <listvar> += <list>",
    "<listvar>[0], <listvar>[-1] = <int>, <int>", "<var>, <var> = <var>, <int>",
    "<var>, _ = split(<int>)", "<var> %= <int>", "<var> = <var> = <int>", "<int>",
    "assert <bool> or <bool> or <bool>, <str>", "tasks[-1].set_block_dim(<small>)",
    "tasks.insert(<small>, KernelLaunchInfo.create_hcom_wait_task(context, <str>))",
    "bits = Bits(); bits.signed = <int>; bits.low += 3; out.append(str(bits.pack()))",
    "box = Box(None); box.size = <opt>; out.append(str(box.size))",
]  # fmt: skip


class Writer:
    """Writes one function of `(context, tasks, out, n)`, where n is an int that a case sets."""

    def __init__(self, random):
        self.random = random
        self.names = random.sample(NAMES, 14)
        self.kinds = {"n": "int"}  # a name keeps its type, so that most programs translate
        self.lines = []

    def function(self, name):
        bound = ["n"]
        for kind in ("list", "list", "arg", "str", "opt"):
            self.assign(bound, 1, kind)
        self.block(bound, 1, self.random.randint(3, 7), in_loop=False)
        for variable in bound:
            show = {"list": "shown({})", "arg": "str({}.ir_index)"}.get(
                self.kinds[variable], "str({})"
            )
            self.emit(1, f"out.append({show.format(variable)})")
        return f"def {name}(context, tasks, out, n):\n" + "".join(self.lines)

    def emit(self, depth, line):
        self.lines.append("    " * depth + line + "\n")

    def of_kind(self, bound, kind):
        return [name for name in bound if self.kinds[name] == kind]

    def new_name(self, kind):
        usable = [name for name in self.names if self.kinds.get(name, kind) == kind]
        name = self.random.choice(usable or [f"spare_{kind}"])
        self.kinds[name] = kind
        return name

    def assign(self, bound, depth, kind, name=None):
        value = self.value(kind, bound, self.random.randint(0, 2))
        name = name or self.new_name(kind)
        self.emit(depth, f"{name} = {value}")
        if name not in bound:
            bound.append(name)

    def value(self, kind, bound, budget):
        choose = self.random.choice
        if kind in ("var", "listvar"):
            return choose(self.of_kind(bound, "int" if kind == "var" else "list") or ["[1, 2]"])
        if kind == "all":
            return " + ".join(self.of_kind(bound, "list"))
        if kind == "format":
            return repr(choose(FORMATS[:3] * 5 + FORMATS))
        if kind == "small":
            return str(choose([0, 0, 1, 1, 1, -1, -1, 2, -2, 3, choose([-5, 5, 63, 64])]))
        if budget > 0 and self.random.random() < 0.8:
            return self.fill(choose(RULES[kind]), bound, budget - 1)
        if (names := self.of_kind(bound, kind)) and self.random.random() < 0.65:
            return choose(names)
        number = choose([1, 2, 3, 5, 7, -1, -3, -7, 10, 0, 100, choose([*EDGES, "BIG"])])
        return {
            "int": f"({number})",
            "bool": choose(["True", "False", "(n > 0)"]),
            "str": repr(choose(TEXTS)),
            "opt": choose(["TABLE.get('a')", "TABLE.get('z')", "TABLE.get('')"]),
            "list": f"[n, {number}, 2]",
            "arg": "ArgDescInfo.create_custom_value(9)",
        }[kind]

    def fill(self, rule, bound, budget):
        inner = self.new_name("int") if "<x>" in rule else None

        def part(match):
            if match[2] == "x":
                return inner
            return self.value(match[2], [*bound, inner] if match[1] else bound, budget)

        return re.sub(r"<(x:)?([a-z]+)>", part, rule)

    def block(self, bound, depth, size, *, in_loop):
        for _ in range(size):
            roll = self.random.random()
            if roll < 0.3:
                self.assign(bound, depth, self.random.choice([*RULES, "int"]))
            elif roll < 0.7 or depth > 2:
                self.emit(depth, self.fill(self.random.choice(STATEMENTS), bound, 2))
            else:
                compound = self.random.choice([self.branch, self.loop, self.match, self.narrow])
                compound(bound, depth, in_loop)

    def nested(self, bound, depth, in_loop, shared=None):
        inner = list(bound)
        self.block(inner, depth + 1, self.random.randint(1, 2), in_loop=in_loop)
        if shared:
            self.assign(inner, depth + 1, self.kinds[shared], shared)
        if self.random.random() < 0.3:
            exits = (
                ["break", "continue"] if in_loop else ["return", "raise ge.GenTaskError('no', 7)"]
            )
            self.emit(depth + 1, f"if {self.value('bool', inner, 1)}: {self.random.choice(exits)}")

    def branch(self, bound, depth, in_loop):
        shared = self.new_name(self.random.choice(["int", "str", "list", "opt"]))
        for head in ["if <bool>:", *self.random.choice([[], ["elif <opt>:"]]), "else:"]:
            self.emit(depth, self.fill(head, bound, 2))
            self.nested(bound, depth, in_loop, shared)
        if shared not in bound:
            bound.append(shared)

    def narrow(self, bound, depth, in_loop):
        name = self.random.choice(self.of_kind(bound, "opt"))
        self.emit(depth, self.fill(f"if {name} is not None and «{name} + n» > <int>:", bound, 1))
        self.emit(depth + 1, f"out.append(str([{name}, 1][0]))")
        self.nested(bound, depth, in_loop)

    def match(self, bound, depth, in_loop):
        self.emit(depth, self.fill("match <opt>:", bound, 1))
        for pattern in self.random.sample(["1 | -2", "None", "0 if <bool>", "_ if <bool>"], 2):
            self.emit(depth + 1, self.fill(f"case {pattern}:", bound, 1))
            self.nested(bound, depth + 1, in_loop)

    def loop(self, bound, depth, in_loop):
        name, counter = self.new_name("int"), f"turn{len(self.lines)}"
        head = self.random.choice(
            [
                f"for {name} in <list>:",
                f"for {name} in range(<small> % 4):",
                f"for _, {name} in enumerate(reversed(<list>), <small>):",
                f"for {name}, _ in PAIRS.values():",
                f"while {counter} < 3 and <bool>:",
            ]
        )
        self.emit(depth, f"{counter} = 0")
        self.emit(depth, self.fill(head, bound, 1))
        self.emit(depth + 1, f"{counter} += 1")
        self.emit(depth + 1, f"if {counter} > 6: break")
        self.nested(
            bound if head.startswith("while") or name in bound else [*bound, name], depth, True
        )
        if self.random.random() < 0.3:
            self.emit(depth, "else:")
            self.nested(bound, depth, in_loop)


def module(functions, *, for_python):
    """An operator that runs the function whose number is in the attribute `program`."""
    calls = "".join(
        f"    if program == {number}:\n        program_{number}(context, tasks, out, n)\n"
        for number in functions
    )
    text = "\n\n".join([PRELUDE, *functions.values(), OPERATOR.format(calls=calls)])
    return text.replace("«", "within_64_bits(" if for_python else "(").replace("»", ")")


OPERATOR = """
op = ge.Operator("Random", attrs=[ge.Attr("program", int), ge.Attr("a", int)])

@op.generate_task
def run(context, tasks):
    out: list[str] = []
    kernel = tasks[0]
    program, n = context.get_int_attr_val("program"), context.get_int_attr_val("a") or 0
{calls}
    kernel.set_args_format("|".join(out))
"""
