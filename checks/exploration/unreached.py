"""Reporting the branches of Python callbacks that no variant took, though a real node might."""

import itertools
import re
from collections.abc import Iterable

import attrs

from gentask.checks.exploration.corpus import Corpus
from gentask.checks.exploration.runs import Goal
from gentask.checks.exploration.search import Search
from gentask.checks.exploration.traces import Importance, Mark, Relation, Site, influences
from gentask.ge.api import Aspect, Read
from gentask.ge.errors import Location
from gentask.ge.products import PRODUCTS
from gentask.ge.wording import listing

_NAMES = {
    Aspect.FAMILY: "the SoC",
    Aspect.SOC: "the SoC",
    Aspect.MODE: "the execute mode",
    Aspect.ATTR: "the attribute {}",
    Aspect.ENV: "the variable {}",
    Aspect.INPUT_COUNT: "the tensors on {}",
    Aspect.OUTPUT_COUNT: "the tensors on {}",
    Aspect.SHAPE: "the shape of {}",
    Aspect.DTYPE: "the data type of {}",
    Aspect.FORMAT: "the format of {}",
    Aspect.CONST: "whether {} is constant",
    Aspect.WORKSPACES: "the workspaces",
    Aspect.STREAM: "the stream",
    Aspect.REQUESTS: "the requested resources",
    Aspect.NAME: "the node's name",
    Aspect.ID: "the node's id",
    Aspect.TASKS: "the incoming tasks",
}


@attrs.frozen
class Unreached:
    """A place where the callbacks may do something that nothing has looked at."""

    location: Location
    reason: str

    def __str__(self) -> str:
        return f"{self.location}: {self.reason}"


def unreached_branches(corpus: Corpus, search: Search) -> list[Unreached]:
    found: dict[Location, Unreached] = {}
    for goal, state in search.goals.items():
        site = goal.question.site
        if not isinstance(site, Site) or state.is_met or state.failing:
            continue
        if corpus.importance(goal) is not Importance.HIGH:
            continue
        if (advice := _soc_spelling(corpus, goal)) or state.is_open:
            reason = _reason(corpus, goal, site) + advice
            found.setdefault(site.location, Unreached(site.location, reason))
    return sorted(found.values(), key=lambda each: (each.location.file, each.location.line))


def without_source(functions: Iterable[Location]) -> list[Unreached]:
    """A report for each function that could not be rewritten to be watched."""
    reason = (
        "the branches of this function cannot be followed, since its file is missing or has "
        "changed since it was imported"
    )
    return [Unreached(location, reason) for location in functions]


def _reason(corpus: Corpus, goal: Goal, site: Site) -> str:
    source = corpus.sources[goal.question]
    comparison = corpus.runs_asking(goal.question)[0].answers(goal.question)[0]
    what = site.outcomes[goal.holds != site.is_negated].format(site.text, comparison.right)
    if Mark.OUTSIDE in source:
        return f"no node {what}, since that depends on something outside the node"
    names = dict.fromkeys(_name(influence.read) for influence in influences(source))
    return f"no node was found that {what}; it depends on {listing(names, 4)}"


def _soc_spelling(corpus: Corpus, goal: Goal) -> str:
    """Advice if the goal needs a known SoC, under a name that this property never gives.

    Such a branch is impossible too, but by mistake, and not because it is for another SoC.
    """
    source = corpus.sources[goal.question]
    aspects = {influence.read.aspect for influence in influences(source)}
    is_changed = any(isinstance(origin, Mark) for origin in source)
    if is_changed or not goal.holds or aspects not in ({Aspect.FAMILY}, {Aspect.SOC}):
        return ""
    comparison = corpus.runs_asking(goal.question)[0].answers(goal.question)[0]
    if comparison.relation not in (Relation.EQUAL, Relation.IN):
        return ""
    sides: tuple[object, ...] = comparison.left, comparison.right
    if comparison.relation is Relation.IN:
        sides = (sides[0], *sides[1]) if isinstance(sides[1], tuple) else ()
    is_full = Aspect.SOC in aspects
    names = [side for side in sides if isinstance(side, str) and not _is_given(side, is_full)]
    for name, product in itertools.product(names, reversed(PRODUCTS)):
        # In this order, Ascend910B means a family before it means an older chip.
        if name.lower() in map(str.lower, (product.short_soc_version, *product.socs)):
            right = product.example_soc if is_full else product.short_soc_version
            return f", which reads as {right!r}, never as {name!r}"
    return ""


def _is_given(name: str, is_full: bool) -> bool:
    """Whether GE gives this name on some SoC, as its full or as its short name."""
    patterns = (each.soc_pattern if is_full else each.short_soc_version for each in PRODUCTS)
    return any(re.fullmatch(pattern, name) for pattern in patterns)


def _name(read: Read) -> str:
    return _NAMES[read.aspect].format(read.name)
