"""Finding the nodes on which an operator is worth trying."""

from gentask import ge
from gentask.checks.exploration.search import Exploration, Variant, explore

__all__ = ["Exploration", "Variant", "explore", "variants"]


def variants(op: ge.Operator) -> list[ge.Case]:
    """The nodes that matter to `op`, the simplest first. Finding them runs its callbacks."""
    return [variant.case for variant in explore(op).variants]
