"""Writing whole functions."""

import ast
import re

from random_programs.expressions import Expressions

HANDLERS = ["ValueError", "LookupError", "(ArithmeticError, Refused)", "Exception", "TypeError"]


def names_in(nodes, context):
    names = (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def assigns_what_its_iterator_reads(text):
    """Whether this loop assigns a variable that a lambda or generator in its first line reads."""
    (loop,) = ast.parse("if True:\n" + text.translate(str.maketrans("«⟦»⟧", "(())"))).body[0].body
    if not isinstance(loop, ast.For):
        return False
    lazy = [part for part in ast.walk(loop.iter) if isinstance(part, ast.Lambda | ast.GeneratorExp)]
    return bool(names_in(lazy, ast.Load) & names_in([loop.target, *loop.body], ast.Store))


class Writer(Expressions):
    """Writes one function of `(context, tasks, out, n)`, where n is an int that a case sets."""

    def __init__(self, random, grammar):
        super().__init__(random, grammar, {"n": "int"}, is_program=True)
        self.lines = []
        compounds = [self.branch, self.loop, self.match, self.match_shape, self.narrow]
        compounds += self.sometimes, self.attempt, self.closure
        self.compounds = [write for write in compounds if grammar.allows(write.__name__)]

    def function(self, name):
        bound = ["n"]
        for kind in ("list", "opt", *self.random.sample(self.grammar.stored_kinds(), 2)):
            self.assign(bound, 1, kind, budget=self.random.randint(0, 1))
        self.block(bound, 1, self.random.randint(2, 5), in_loop=False)
        for variable in bound:
            show = self.grammar.show.get(self.kinds[variable], "str({})")
            self.emit(1, f"out.append({show.format(variable)})")
        return f"def {name}(context, tasks, out, n):\n" + "".join(self.lines)

    def emit(self, depth, line):
        self.lines.append("    " * depth + line + "\n")

    def assign(self, bound, depth, kind, name=None, budget=2):
        value = self.value(kind, bound, budget)
        name = name or self.new_name(kind)
        self.emit(depth, f"{name} = {value}")
        if name not in bound:
            bound.append(name)

    def block(self, bound, depth, size, *, in_loop):
        for _ in range(size):
            roll = self.random.random()
            if roll < 0.3:
                kinds = [*self.grammar.stored_kinds(), *["int", "str", "list"] * 2]
                self.assign(bound, depth, self.random.choice(kinds))
            elif roll < 0.72 or depth > 2:
                self.statement(bound, depth)
            else:
                self.random.choice(self.compounds)(bound, depth, in_loop)

    def statement(self, bound, depth):
        rule = self.random.choice(self.grammar.statements)
        for kind in re.findall("<([a-z]+)var>", rule):
            if not self.of_kind(bound, kind):
                self.assign(bound, depth, kind, budget=1)
        self.emit(depth, self.fill(rule, bound, 2))

    def nested(self, bound, depth, in_loop, shared=None):
        inner = list(bound)
        self.block(inner, depth + 1, self.random.choice([1, 1, 2]), in_loop=in_loop)
        if shared:
            self.assign(inner, depth + 1, self.kinds[shared], shared, budget=1)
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

    def sometimes(self, bound, depth, in_loop):
        """A variable that only one path assigns."""
        name = f"maybe{len(self.lines)}"
        self.emit(depth, self.fill(f"if n != <int>: {name} = <int>", bound, 1))
        self.emit(depth, f"out.append(str({name}))")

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

    def match_shape(self, bound, depth, in_loop):
        name = f"part{len(self.lines)}"
        self.kinds[name] = "int"
        subject, *patterns = self.random.choice(
            [
                ("<list>", "[{}]", "[_, {}, *_]", "[*_, {}, 2]"),
                ("Pair(<int>, <str>)", "Pair({}, 'a')", "Pair(text='' | 'ab', number={})"),
                ("<int>, <bool>", "{}, True", "(1 | 2) as {}, _"),
            ]
        )
        self.emit(depth, self.fill(f"match {subject}:", bound, 1))
        for pattern in self.random.sample(patterns, 2):
            self.emit(depth + 1, f"case {pattern.format(name)}:")
            self.nested([*bound, name], depth + 1, in_loop)

    def loop(self, bound, depth, in_loop):
        name, counter = self.new_name("int"), f"turn{len(self.lines)}"
        heads = [
            f"for {name} in <list>:",
            f"for {name} in <iter>:",
            f"for {name} in range(<small> % 4):",
            f"for _, {name} in enumerate(reversed(<list>), <small>):",
            f"for {name}, _ in PAIRS.values():",
            f"for _, {name} in <dict>.copy().items():",
            f"while {counter} < 3 and <bool>:",
        ]
        head = self.random.choice(self.grammar.allowed(heads))
        self.emit(depth, f"{counter} = 0")
        start = len(self.lines)
        self.emit(depth, self.fill(head, bound, 1))
        self.emit(depth + 1, f"{counter} += 1")
        self.emit(depth + 1, f"if {counter} > 6: break")
        self.nested(
            bound if head.startswith("while") or name in bound else [*bound, name], depth, True
        )
        if assigns_what_its_iterator_reads("".join(self.lines[start:])):  # which is refused
            self.lines[start] = re.sub(" in (.*):$", r" in list(\1):", self.lines[start])
        if self.random.random() < 0.3:
            self.emit(depth, "else:")
            self.nested(bound, depth, in_loop)

    def attempt(self, bound, depth, in_loop):
        self.emit(depth, "try:")
        self.nested(bound, depth, in_loop)
        for handler in self.random.sample(HANDLERS, self.random.randint(1, 2)):
            self.emit(depth, f"except {handler}:")
            self.emit(depth + 1, f"out.append('{handler}')")
            self.emit(
                depth + 1, self.fill(self.random.choice(["<int>", "if <bool>: raise"]), bound, 1)
            )
        if self.random.random() < 0.3:
            self.emit(depth, "else:")
            self.nested(bound, depth, in_loop)
        if self.random.random() < 0.4:
            self.emit(depth, "finally:")
            self.emit(depth + 1, "out.append('finally')")

    def closure(self, bound, depth, in_loop):
        """A nested function or generator. What it uses may change before it is called."""
        name, parameter = f"inner{len(self.lines)}", self.new_name("int")
        inner, is_generator = [*bound, parameter], self.random.random() < 0.4
        give = "yield" if is_generator else "return"
        self.emit(depth, f"def {name}({parameter}):")
        if parameter != "n" and self.random.random() < 0.3:
            self.emit(depth + 1, "nonlocal n")
            self.emit(depth + 1, self.fill("n = <int>", inner, 1))
        self.emit(depth + 1, self.fill(f"if <bool>: {give} <int>", inner, 1))
        self.emit(depth + 1, self.fill(f"{give} <int>", inner, 2))
        self.block(bound, depth, 1, in_loop=in_loop)
        show = "shown" if is_generator else "str"
        self.emit(depth, self.fill(f"out.append({show}({name}(<int>)))", bound, 1))
