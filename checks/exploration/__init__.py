"""The search for the nodes on which an operator is worth trying. See docs/search.md."""

from gentask.checks.exploration.exploration import Exploration, Variant, explore, variants
from gentask.checks.exploration.fates import Fate
from gentask.checks.exploration.nodes import case_for, oddness
from gentask.checks.exploration.traces import Relation, Trace, TracedComparison, Watcher
from gentask.checks.exploration.unreached import Unreached
from gentask.checks.exploration.variables import Choices

__all__ = [
    "Choices",
    "Exploration",
    "Fate",
    "Relation",
    "Trace",
    "TracedComparison",
    "Unreached",
    "Variant",
    "Watcher",
    "case_for",
    "explore",
    "oddness",
    "variants",
]
