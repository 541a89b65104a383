"""Running one case in Python and in C++, and comparing the results."""

from collections.abc import Sequence
from typing import Any

import attrs

from gentask import ge
from gentask.checks.cpp.differences import Difference, differences
from gentask.checks.cpp.program import Program
from gentask.checks.cpp.services import LogLine
from gentask.checks.faults import BadLogLine


@attrs.frozen
class Comparison:
    """One case on both sides. Two failures with the same status agree. A fault never agrees."""

    case: ge.Case
    python: ge.Result
    cpp: ge.Result
    log: Sequence[LogLine]  # of the C++
    differences: Sequence[Difference]
    judged: ge.Result  # `cpp`, or the result when a bad log line is ignored

    @property
    def difference(self) -> str:
        """The first difference that is more than spelling, else the first; or an empty text."""
        ordered = sorted(self.differences, key=lambda each: each.is_spelling)
        return ordered[0].text if ordered else ""

    @property
    def agrees(self) -> bool:
        return not self.difference

    def to_json(self) -> dict[str, Any]:
        """The C++ side's results, and the verdict."""
        return self.cpp.to_json() | {"agrees": self.agrees, "difference": self.difference or None}


def compare(program: Program, case: ge.Case, python: ge.Result | None = None) -> Comparison:
    """Run the case on both sides. `python` is that side's result, if it is known already."""
    cpp, python = program.run(case), python or case.run()
    found = list(differences(python, cpp))
    judged = cpp
    if cpp.failure and isinstance(cpp.failure.exception, BadLogLine):
        with program.past_bad_log_lines():
            judged = program.run(case)
        found += differences(python, judged)
    return Comparison(case, python, cpp, program.log(cpp), found, judged)
