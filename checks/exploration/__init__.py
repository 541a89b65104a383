"""Finding the nodes on which an operator is worth trying. docs/search.md explains how."""

from gentask.checks.exploration.exploration import Exploration, Variant, explore, variants
from gentask.checks.exploration.fates import Fate
from gentask.checks.exploration.nodes import case_for, named, oddness
from gentask.checks.exploration.traces import Comparison, Relation, Trace, Watcher
from gentask.checks.exploration.unreached import Unreached
from gentask.checks.exploration.variables import Choices

__all__ = [
    "Choices",
    "Comparison",
    "Exploration",
    "Fate",
    "Relation",
    "Trace",
    "Unreached",
    "Variant",
    "Watcher",
    "case_for",
    "explore",
    "named",
    "oddness",
    "variants",
]
