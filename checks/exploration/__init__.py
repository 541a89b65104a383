"""Finding the nodes on which an operator is worth trying."""

from gentask.checks.exploration.comparisons import Constant
from gentask.checks.exploration.coverage import Coverage, unreached_lines
from gentask.checks.exploration.nodes import SOC, Choices, case_for, oddness
from gentask.checks.exploration.search import Exploration, Variant, explore, variants
from gentask.checks.exploration.traces import Comparison, Relation, Trace, Watcher
from gentask.checks.exploration.values import constants_in_cpp

__all__ = [
    "SOC",
    "Choices",
    "Comparison",
    "Constant",
    "Coverage",
    "Exploration",
    "Relation",
    "Trace",
    "Variant",
    "Watcher",
    "case_for",
    "constants_in_cpp",
    "explore",
    "oddness",
    "unreached_lines",
    "variants",
]
