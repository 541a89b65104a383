"""Pairwise testing: a few rows in which every two levels of different factors occur together."""

import itertools
from collections.abc import Iterator, Sequence


def covering_rows(sizes: Sequence[int]) -> Iterator[list[int]]:
    """Rows that give each factor one level, chosen greedily. The first row is all zeros.

    `sizes` has the number of levels of each factor.
    """
    # Each level has a bit, so the levels that it has not met yet fit in one integer.
    starts = [0, *itertools.accumulate(sizes)]
    levels = [range(start, stop) for start, stop in itertools.pairwise(starts)]
    factor_of = [factor for factor, own in enumerate(levels) for _ in own]
    everything = (1 << starts[-1]) - 1
    unmet = [everything ^ ((1 << own.stop) - (1 << own.start)) for own in levels for _ in own]

    row = [own.start for own in levels]
    while True:
        yield [level - own.start for level, own in zip(row, levels, strict=True)]
        met = sum(1 << level for level in row)
        for level in row:
            unmet[level] &= ~met
        if not any(unmet):
            return
        # Each row starts from a pair that has not met, so the loop is sure to end.
        first = max(range(len(unmet)), key=lambda level: unmet[level].bit_count())
        second = unmet[first].bit_length() - 1
        chosen = {factor_of[first]: first, factor_of[second]: second}
        taken = 1 << first | 1 << second
        for factor, own in enumerate(levels):
            if factor not in chosen:
                gains = [((unmet[n] & taken).bit_count(), unmet[n].bit_count()) for n in own]
                chosen[factor] = own[gains.index(max(gains))]
                taken |= 1 << chosen[factor]
        row = [chosen[factor] for factor in range(len(levels))]
