"""The prelude's matcher against `re`, on random patterns."""

import re
from random import Random

import pytest

from gentask import ge
from gentask.codegen.lowering.pattern_steps import as_record
from gentask.codegen.prelude import native

CHARACTERS = [*"aab.{}é ", r"\d", r"\W", r"\s", r"\.", "[ab]", "[^a]", "[]a-c]", r"[^\d}]", r"\x41"]
REPEATS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{,2}", "{1,}", "{1,3}?", "{0}", *[""] * 12]
TRIES = 800


def random_pattern(random, depth=2):
    def atom():
        roll = random.random()
        if roll < 0.1:
            return random.choice(["^", "$", r"\b", r"\A", r"\Z"])
        if roll < 0.4 and depth:
            opening = random.choice(["(", "(", "(?:"])
            return f"{opening}{random_pattern(random, depth - 1)}){random.choice(REPEATS)}"
        return random.choice(CHARACTERS) + random.choice(REPEATS)

    choices = ["".join(atom() for _ in range(random.randint(0, 3))) for _ in range(2)]
    return "|".join(choices) if random.random() < 0.3 else choices[0]


def results(pattern, text):
    matches = [pattern.match(text), pattern.fullmatch(text), *pattern.finditer(text)]
    return (
        [found and (found.span(), found[0], found.groups()) for found in matches],
        pattern.findall(text),
        pattern.sub("-", text, 2),
        pattern.sub(lambda found: found.group() * 2, text),
        pattern.split(text) if not pattern.pattern.count("(") else None,
    )


def test_the_matcher_finds_what_re_finds():
    random, compared = Random(0), 0
    for _ in range(TRIES):
        compiled = re.compile(random_pattern(random), random.choice([0, 0, re.I, re.S | re.A]))
        for _ in range(5):
            text = "".join(random.choices("aaabbA1. }\né", k=random.randint(0, 6)))
            try:
                assert results(as_record(compiled), text) == results(compiled, text), (
                    compiled,
                    text,
                )
                compared += 1
            except (ge.InputError, native.BeyondCpp):
                pass
    assert compared > TRIES * 3


@pytest.mark.parametrize("pattern", ["(?=a)", r"(a)\1", "(?i)a", "(a*)*", "[é]", "a{999}", r"\B"])
def test_what_the_matcher_lacks_is_refused(pattern):
    with pytest.raises(ge.InputError, match="cannot be translated"):
        as_record(re.compile(pattern))
