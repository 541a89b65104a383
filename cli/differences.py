"""How `verify` shows the differences: one paragraph for each cause."""

from collections.abc import Sequence
from typing import NamedTuple

from gentask.checks.baseline import Baseline, Entry
from gentask.checks.cpp import Cause, Comparison, Difference, Kind, causes_of
from gentask.cli.accepting import Settlement
from gentask.ge.wording import listing, plural

_KINDS = {
    Kind.FAULT: "a fault in the C++",
    Kind.BEHAVIOUR: "changed behaviour",
    Kind.SPELLING: "spelling only; the same words load",
}


class _Sighting(NamedTuple):
    """One difference in one case."""

    number: int  # of the comparison
    cause: Cause
    difference: Difference


class Differences:
    """The differences that the comparisons found, and which of them the baseline accepts."""

    def __init__(self, comparisons: Sequence[Comparison]) -> None:
        self._comparisons = comparisons
        self._by_case = [
            [_Sighting(index, *pair) for pair in causes_of(comparison)]
            for index, comparison in enumerate(comparisons)
        ]
        self._accepted: set[_Sighting] = set()

    def settle(self, baseline: Baseline, *, accept: bool, is_complete: bool) -> Settlement:
        """Apply the baseline. Only a run that `is_complete` can tell that an entry is mended."""

        def entry_of(sighting: _Sighting) -> Entry:
            op, found = self._comparisons[sighting.number].case.op, sighting.difference
            # The entry names the change too, so another change of the same field counts as new.
            message = f"{found.subject}: {found.change}"
            return baseline.entry(op.type, sighting.cause.kind.value, op.location, message)

        entries = {sighting: entry_of(sighting) for own in self._by_case for sighting in own}
        types = {comparison.case.op.type for comparison in self._comparisons}
        settlement = Settlement.of(
            baseline,
            baseline.differences,
            set(entries.values()),
            lambda entry: is_complete and entry.op in types,
            noun="difference",
            accept=accept,
        )
        self._accepted = {each for each, entry in entries.items() if entry in settlement.known}
        return settlement

    def groups(self) -> dict[Cause, list[_Sighting]]:
        """The differences that are not accepted, by cause. The most serious cause is first."""
        found: dict[Cause, list[_Sighting]] = {}
        for sighting in (
            each for own in self._by_case for each in own if each not in self._accepted
        ):
            found.setdefault(sighting.cause, []).append(sighting)
        return dict(sorted(found.items(), key=lambda item: list(Kind).index(item[0].kind)))

    def accepted_cases(self) -> int:
        """The number of cases that differ only in accepted ways."""
        return sum(bool(own) and self._accepted.issuperset(own) for own in self._by_case)

    def to_json(self, index: int) -> dict[str, object]:
        own = [s.cause.to_json() | {"accepted": s in self._accepted} for s in self._by_case[index]]
        return {"causes": own} if own else {}

    def print_text(self) -> None:
        for cause, sightings in self.groups().items():
            print(f"{cause.op_type}, {plural(len(sightings), 'case')}: {_KINDS[cause.kind]}")
            simplest = min(
                sightings, key=lambda each: len(self._comparisons[each.number].case.node.to_json())
            )
            case = self._comparisons[simplest.number].case
            print(f"{case.name} on {case.node.soc}: {simplest.difference.text}")
            for side, rules in ("C++", cause.cpp_breaks), ("Python", cause.python_breaks):
                if rules:
                    print(f"  Only the {side} breaks {listing(rules)} there.")
            print("" if case.location else f"  case: {case.to_line({})}\n")
