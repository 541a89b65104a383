"""Many programs in one module, so that one compile serves them all."""

import inspect
import shutil
import warnings
from random import Random

import attrs

from gentask import ge
from gentask.checks import cpp
from gentask.codegen import translate

from random_programs import texts
from random_programs.classes import write_classes
from random_programs.grammar import Grammar
from random_programs.programs import Writer
from support import MORE_WARNINGS

INPUTS = (0, 2, -5, 2**63 - 1)
FAILED = 0xFFFFFFFF


@attrs.frozen
class Report:
    programs: int = 0  # that ran on both sides
    runs: int = 0
    passes: int = 0  # the runs that gave a result, and no bad status
    excused: int = 0  # the runs in which only the C++ failed, and was allowed to
    findings: tuple[str, ...] = ()  # disagreements, refusals, and C++ that does not compile

    def __add__(self, other):
        pairs = zip(
            attrs.astuple(self, recurse=False), attrs.astuple(other, recurse=False), strict=True
        )
        return Report(*(mine + theirs for mine, theirs in pairs))

    def __str__(self):
        return (
            f"{self.programs} programs, {self.runs} runs ({self.passes} with a result, "
            f"{self.excused} beyond the C++), {len(self.findings)} findings"
        )


def run_batch(seed, size, folder, *, skip=None):
    """The same seed gives the same classes and programs."""
    random, grammar = Random(seed), Grammar(skip)
    classes = write_classes(random, grammar)
    functions = {n: Writer(random, grammar).function(f"program_{n}") for n in range(size)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        return Batch(seed, folder, classes, grammar.allows("attempt")).run(functions)


@attrs.frozen
class Batch:
    seed: int
    folder: object
    classes: str
    catches: bool

    def run(self, functions):
        """Run the programs. If they do not build, halve them until those at fault are found."""
        try:
            files = translate(self.load("translated", functions, "((", texts.TRANSLATED)).files
            program = cpp.build(files, options=self.options())
        except Exception as error:
            if culprit := self.function_at(error, functions):
                others = {n: text for n, text in functions.items() if text is not culprit}
                return self.finding(error, culprit) + self.run(others)
            if len(functions) < 2 or getattr(error, "location", None):
                return self.finding(error, "".join(functions.values())[:3000])
            entries, half = list(functions.items()), len(functions) // 2
            return self.run(dict(entries[:half])) + self.run(dict(entries[half:]))
        op = self.load("watched", functions, ("must_fit(", "may_fail("), texts.WATCHED)
        with program:
            reports = [self.compare(program, op, *entry) for entry in functions.items()]
        return sum(reports, Report())

    def options(self):
        # The two compilers evaluate arguments in opposite orders. g++ and sanitizers are slow.
        compiler, standard = ("clang++", "c++17") if self.seed % 10 else ("g++", "c++11")
        flags = [*MORE_WARNINGS, *(["-fno-sanitize=all", "-g0"] if self.seed % 10 != 1 else [])]
        return cpp.Options(compiler=shutil.which(compiler), standard=standard, flags=flags)

    def load(self, name, functions, openers, ending):
        calls = [f"    if program == {n}: program_{n}(context, tasks, out, n)" for n in functions]
        attempt = texts.ATTEMPT if self.catches else f"    {texts.CALL}"
        operator = texts.OPERATOR.format(calls="\n".join(calls) or "    pass", attempt=attempt)
        text = "\n\n".join([texts.HEAD, self.classes, *functions.values(), operator, ending])
        marks = {"«": openers[0], "⟦": openers[1], "»": ")", "⟧": ")"}
        path = self.folder / f"{name}_{min(functions, default=0)}_{len(functions)}.py"
        path.write_text(text.translate(str.maketrans(marks)), encoding="utf-8")
        return ge.load_operators(path)[0]

    def function_at(self, error, functions):
        if location := getattr(error, "location", None):
            with open(location.file, encoding="utf-8") as file:  # noqa: PTH123
                heads = [line for line in list(file)[: location.line] if line[0].strip()]
            return next((f for f in functions.values() if heads and f.startswith(heads[-1])), None)
        return None

    def compare(self, program, op, number, function):
        excuses = inspect.unwrap(op.generate_task_callback).__globals__["EXCUSES"]
        report = Report(programs=1)
        for n in INPUTS:
            excuses.clear()
            case = ge.Case.of(op, ge.Node(attrs={"program": number, "a": n}), {"a": "set"})
            both = cpp.compare(program, case)
            has_failed = (
                both.cpp.status == FAILED and type(both.cpp.failure.exception) is ge.GenTaskError
            )
            is_excused = not both.agrees and has_failed and bool(excuses)
            report += Report(0, 1, both.agrees and both.python.status == 0, is_excused)
            if not (both.agrees or is_excused or report.findings):
                report += self.finding(f"n = {n}: {both.difference}", function)
        return report

    def finding(self, what, function):
        text = f"seed {self.seed}: {what if isinstance(what, str | ge.Error) else repr(what)}"
        return Report(findings=(f"{text}\n{function}",))
