"""Whatever judges: rules, node variants, the C++ comparison and the pytest plugin."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gentask.checks.exploration import variants
    from gentask.checks.findings import Finding
    from gentask.checks.reports import Report, Verdict, check_case, check_operator
    from gentask.checks.rules import RULES

__all__ = ["RULES", "Finding", "Report", "Verdict", "check_case", "check_operator", "variants"]

_HOMES = {"variants": "exploration", "Finding": "findings", "RULES": "rules"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Import on first use: pytest loads this package in every project, for the plugin."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'reports')}"), name)
