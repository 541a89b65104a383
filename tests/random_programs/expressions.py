"""Writing values by the rules."""

import re

from random_programs import leaves

SPECS = {
    "intspec": leaves.INT_SPECS,
    "floatspec": leaves.FLOAT_SPECS,
    "textspec": leaves.TEXT_SPECS,
    "format": leaves.FORMATS[:3] * 5 + leaves.FORMATS,
}
STAND_INS = {"int": "n", "list": "[1, 2]", "dict": "{'a': 1}", "set": "{1, 2}"}
ONLY_IN_PROGRAMS = re.compile(r"\b(out|tasks|context)\b")


class Expressions:
    """`bound` is always the list of the variables that a value may use."""

    def __init__(self, random, grammar, kinds, *, is_program):
        self.random, self.grammar, self.is_program = random, grammar, is_program
        self.names = random.sample(leaves.NAMES, 16)
        self.kinds = kinds  # a name keeps its kind, so that programs translate

    def of_kind(self, bound, kind):
        return [name for name in bound if self.kinds[name] == kind]

    def new_name(self, kind):
        usable = [name for name in self.names if self.kinds.get(name, kind) == kind]
        name = self.random.choice(usable or [f"spare_{kind}"])
        self.kinds[name] = kind
        return name

    def fill(self, rule, bound, budget):
        inner = self.new_name("int") if "<x>" in rule else None

        def part(match):
            if match[2] == "x":
                return inner
            return self.value(match[2], [*bound, inner] if match[1] else bound, budget)

        return re.sub(r"<(x:)?([a-z]+[0-9]*)>", part, rule)

    def value(self, kind, bound, budget):
        choose = self.random.choice
        if kind.endswith("var"):
            kind = kind.removesuffix("var") or "int"
            return choose(self.of_kind(bound, kind) or [STAND_INS[kind]])
        if kind == "all":
            return " + ".join(self.of_kind(bound, "list"))
        if kind in SPECS:
            return repr(choose(SPECS[kind]))
        if kind == "small":
            return str(choose([0, 0, 1, 1, 1, -1, -1, 2, -2, 3, choose([-5, 5, 63, 64])]))
        if budget > 0 and self.random.random() < 0.8 and self.grammar.rules.get(kind):
            rule = choose(self.grammar.rules[kind])
            if self.is_program or not ONLY_IN_PROGRAMS.search(rule):
                return self.fill(rule, bound, budget - 1)
        if (names := self.of_kind(bound, kind)) and self.random.random() < 0.65:
            return choose(names)
        if kind in self.grammar.leaves:
            return choose(self.grammar.leaves[kind])
        return self.leaf(kind)

    def leaf(self, kind):
        choose = self.random.choice
        number = choose([1, 2, 3, 5, 7, -1, -3, -7, 10, 0, 100, choose([*leaves.EDGES, "BIG"])])
        return {
            "int": f"({number})",
            "bool": choose(["True", "False", "(n > 0)"]),
            "float": choose([f"({choose(leaves.FLOATS)})", "(n / 4)"]),
            "str": repr(choose(leaves.TEXTS)),
            "opt": choose(["TABLE.get('a')", "TABLE.get('z')", "TABLE.get('')"]),
            "list": f"[n, {number}, 2]",
            "rows": f"[[n, {number}], [2, 1]]",
            "iter": f"iter([n, {number}, 2])",
            "dict": f"{{'a': n, '': {number}}}",
            "set": f"{{n, {number}}}",
            "arg": "ArgDescInfo.create_custom_value(9)",
        }[kind]
