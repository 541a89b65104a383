"""Random classes. Each adds a kind of value to the grammar, and the ways to use it."""

from random_programs.expressions import Expressions

HINTS = {"int": "int", "str": "str", "bool": "bool", "opt": "int | None", "float": "float"}
DEFAULTS = {"int": "-4", "str": "'é'", "bool": "True", "opt": "None", "float": "0.25"}
FIELD_NAMES = ["size", "new", "default", "errno", "line", "Int", "first", "这", "signed", "at"]
MEMBER_NAMES = ["RED", "NULL", "EOF", "OP", "kBig", "auto", "Fast", "A_B"]
RECORD_STYLES = {
    "@dataclasses.dataclass\nclass {}:": "dataclasses.replace(<{}>, ",
    "@dataclasses.dataclass(frozen=True)\nclass {}:": "dataclasses.replace(<{}>, ",
    "@attrs.frozen\nclass {}:": "attrs.evolve(<{}>, ",
    "class {}(NamedTuple):": "<{}>._replace(",
}


def write_classes(random, grammar):
    hints = {kind: hint for kind, hint in HINTS.items() if grammar.allows(f"<{kind}>")}
    texts = [write_enum(random, grammar, f"enum{number}", hints) for number in range(2)]
    texts += [write_flags(random, grammar), write_bit_fields(random, grammar)]
    texts += [write_record(random, grammar, f"record{number}", hints) for number in range(3)]
    texts.append(write_object(random, grammar))
    return "\n\n".join(texts)


def method(random, grammar, head, body, kinds):
    """`body` may use the variables in `kinds`. It calls only classes that are written already."""
    text = Expressions(random, grammar, dict(kinds), is_program=False).fill(body, list(kinds), 2)
    return "".join(f"    {line}\n" for line in head.splitlines()) + f"        {text}\n"


def write_enum(random, grammar, kind, hints):
    name, members = kind.title(), random.sample(MEMBER_NAMES, 3)
    base, held = random.choice(
        [
            ("enum.Enum", "int"),
            ("enum.IntEnum", "int"),
            ("enum.Enum", "str"),
            ("str, enum.Enum", "str"),
        ]
    )
    pool = [0, 1, 2, -3, 2**40] if held == "int" else ["", "a", "ab", "é"]
    values = random.choices(pool, k=3)  # a repeated value makes an alias
    text = f"class {name}({base}):\n"
    text += "".join(f"    {m} = {v!r}\n" for m, v in zip(members, values, strict=True))
    text += method(
        random, grammar, "@property\ndef weight(self):", "return <int>", {"self.value": held}
    )
    hints[kind] = name
    grammar.leaves[kind] = [f"{name}.{member}" for member in members]
    grammar.show[kind] = "{}.name"
    grammar.add(kind, f"{name}(<{held}>)", f"(<{kind}> if <bool> else <{kind}>)")
    grammar.add(kind, f"list({name})[<small>]")
    grammar.add(held, f"<{kind}>.value")
    grammar.add("int", f"<{kind}>.weight")
    grammar.add("str", f"<{kind}>.name", f"format(<{kind}>)")
    grammar.add("bool", f"(<{kind}> is <{kind}>)", f"(<{kind}> in (<{kind}>, <{kind}>))")
    grammar.add("bool", f"bool(<{kind}>)")
    if base == "enum.IntEnum":
        grammar.add("bool", f"(<{kind}> < <int>)")
        grammar.add(kind, f"max(<{kind}>, <{kind}>)")
    return text


def write_flags(random, grammar):
    members = random.sample(MEMBER_NAMES, 3)
    text = "class Flags(enum.IntFlag):\n"
    for member, bit in zip(members, random.sample(range(6), 3), strict=True):
        text += f"    {member} = {1 << bit}\n"
    grammar.leaves["flags"] = ["Flags(0)", *(f"Flags.{member}" for member in members)]
    grammar.show["flags"] = "str(int({}))"
    grammar.add("flags", "(<flags> | <flags>)", "(<flags> & <flags>)", "(<flags> ^ <flags>)")
    grammar.add("int", "int(<flags>)", "<flags>.value")
    grammar.add("bool", "(<flags> in <flags>)", "bool(<flags>)", "(<flags> == <flags>)")
    return text


def write_bit_fields(random, grammar):
    low, middle, high = random.sample(FIELD_NAMES, 3)
    widths = [random.randint(2, 16) for _ in range(3)]
    text = f"""@ge.bitfields
class Bits:
    {low}: int = ge.bits({widths[0]})
    _gap: int = ge.padding({widths[1]})
    {middle}: int = ge.bits({widths[2]}, signed=True)
    {high}: int = ge.bits({random.choice([16, 64 - sum(widths)])})
"""
    grammar.add("int", f"Bits(<small> % 4, {middle}=<small>, {high}=<int>).pack()")
    grammar.add("int", f"Bits.unpack(<int> % 2**63).{middle}")
    grammar.statements.append(
        f"bits = Bits(); bits.{middle} = <int>; bits.{low} += 3; out.append(str(bits.pack()))"
    )
    return text


def write_record(random, grammar, kind, hints):
    name, style = kind.title(), random.choice(list(RECORD_STYLES))
    fields = {field: random.choice(list(hints)) for field in random.sample(FIELD_NAMES, 3)}
    (first, first_kind), _, (last, last_kind) = fields.items()
    own = {f"self.{field}": held for field, held in fields.items()}
    text = style.format(name) + "\n"
    for field, held in fields.items():
        default = f" = {DEFAULTS[held]}" if field == last and held in DEFAULTS else ""
        text += f"    {field}: {hints[held]}{default}\n"
    holes = [f"<{held}>" for held in fields.values()]
    result = random.choice(["int", "str", "bool"])
    text += method(random, grammar, "def mix(self, n):", f"return <{result}>", own | {"n": "int"})
    text += method(random, grammar, "@property\ndef total(self):", "return <int>", own)
    if grammar.allows("classmethod"):
        made = f"return cls({', '.join(holes)})"
        text += method(random, grammar, "@classmethod\ndef of(cls, n):", made, {"n": "int"})
    if "dataclass" in style and random.random() < 0.5 and grammar.allows("__post_init__"):
        check = "if <bool> and <bool> and <bool>: raise Refused('bad')"
        text += method(random, grammar, "def __post_init__(self):", check, own)

    plain = Expressions(random, grammar, {}, is_program=False)
    grammar.leaves[kind] = [plain.fill(f"{name}({', '.join(holes)})", [], 0) for _ in range(3)]
    grammar.show[kind] = grammar.show.get(first_kind, "str({})").replace("{}", f"{{}}.{first}")
    named = [f"{field}=<{held}>" for field, held in reversed(fields.items())]
    grammar.add(kind, f"{name}({', '.join(holes)})", f"{name}({', '.join(named)})")
    if grammar.allows("classmethod"):
        grammar.add(kind, f"{name}.of(<int>)")
    if last_kind in DEFAULTS:
        grammar.add(kind, f"{name}({', '.join(holes[:2])})")
    grammar.add(kind, f"{RECORD_STYLES[style].format(kind)}{first}=<{first_kind}>)")
    for field, held in fields.items():
        grammar.add(held, f"<{kind}>.{field}")
    grammar.add(result, f"<{kind}>.mix(<int>)")
    grammar.add("int", f"<{kind}>.total")
    grammar.add("bool", f"(<{kind}> == <{kind}>)")
    if style.startswith("@dataclasses.dataclass\n"):
        shown = grammar.show[kind].format(kind)
        grammar.statements.append(
            f"{kind} = {name}({', '.join(holes)}); {kind}.{first} = {holes[0]}; out.append({shown})"
        )
    else:
        hints[kind] = name
        grammar.add("int", f"len({{<{kind}>, <{kind}>}})")
    return text


def write_object(random, grammar):
    """A plain class and its base. Its objects change, and may have several names."""
    count, items = random.sample(FIELD_NAMES, 2)
    own = {f"self.{count}": "int", f"self.{items}": "list", "n": "int"}
    text = "class Base:\n    LIMIT = 9\n"
    start = f"self.{count}, self.{items} = <int>, list(<list>)"
    text += method(random, grammar, "def __init__(self, n):", start, {"n": "int"})
    text += method(
        random, grammar, "def step(self, n):", f"self.{count} = <int>; return <int>", own
    )
    text += method(random, grammar, "@staticmethod\ndef plain(n):", "return <str>", {"n": "int"})
    text += "\n\nclass Thing(Base):\n"
    grow = f"self.{items} = [<int>, *self.{items}][: self.LIMIT]; return super().step(<int>)"
    text += method(random, grammar, "def step(self, n):", grow, own)
    specials = [
        ("__len__(self)", f"return len(self.{items})", "int", "len(<thing>)"),
        ("__bool__(self)", "return <bool>", "bool", "(not <thing>)"),
        ("__getitem__(self, n)", "return <int>", "int", "<thing>[<int>]"),
        ("__contains__(self, n)", "return <bool>", "bool", "(<int> in <thing>)"),
        ("__call__(self, n)", "return <str>", "str", "<thing>(<int>)"),
        ("__str__(self)", "return <str>", "str", "str(<thing>)"),
        ("__add__(self, n)", "return <int>", "int", "(<thing> + <int>)"),
        ("__iter__(self)", "yield <int>; yield from <list>", "iter", "iter(<thing>)"),
    ]
    written = random.sample(specials, 4)
    for head, body, _, _ in written:
        text += method(random, grammar, f"def {head}:", body, own)
    for _, _, kind, rule in written:
        grammar.add(kind, rule)
    grammar.leaves["thing"] = ["Thing(n)", "Thing(-2)"]
    grammar.show["thing"] = f"str({{}}.{count})"
    grammar.add("thing", "Thing(<int>)", "(<thing> if <bool> else <thing>)")
    grammar.add("int", "<thing>.step(<int>)", f"<thing>.{count}")
    grammar.add("str", "<thing>.plain(<int>)")
    grammar.add("bool", "(<thing> is <thing>)")
    grammar.add("list", f"<thing>.{items}")
    grammar.statements += [f"<thing>.{count} = <int>", f"<thing>.{count} %= <int>"]
    return text
