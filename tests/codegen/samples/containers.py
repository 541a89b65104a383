"""Dicts and sets that change. `n` is 7."""

from collections import Counter, OrderedDict, defaultdict
from typing import NamedTuple

from gentask import ge


class Key(NamedTuple):
    soc: str
    bits: int


BLOCKS = {Key("a", 16): 24, Key("b", 16): 28}
DEFAULTS = {"a": 1, "b": 2}
SETTINGS = {"name": "kfc", "blocks": 6, "sizes": [1, 2]}
SUPPORTED = {ge.DataType.FLOAT16, ge.DataType.BF16}
LONG = [index * index - 5 for index in range(3000)]
LONG_ROWS = {
    f"k{i}": (i % 2 == 0, list(range(i % 3)), None if i % 5 else Key("s", i)) for i in range(300)
}


def _options(text):
    result = {}
    for item in text.split(","):
        key, _, value = item.partition("=")
        result[key] = value
    return result


def dicts_change(context, n):
    counts = {}
    for item in range(n):
        counts[item % 3] = counts.get(item % 3, 0) + 1
    same = counts
    same[0] += 10
    del counts[1]
    counts[1] = counts.pop(2) + counts.pop(9, 100)
    return counts, len(same), 2 in counts, list(counts.items()), _options("a=1,b")


def dicts_are_merged(context, n):
    table = dict(DEFAULTS, c=n)
    table.update({"a": 5}, d=0)
    table |= {"e": 1}
    return (
        table,
        {**DEFAULTS, "b": n},
        DEFAULTS | {"z": 0},
        dict(zip("xy", range(n), strict=False)),
        DEFAULTS,
    )


def views_follow_their_dict(context, n):
    table = {"a": 1}
    keys, values = table.keys(), table.values()
    table["b"] = n
    return list(keys), sum(values), len(keys), "b" in keys, n in values, table == {"b": 7, "a": 1}


def growing_in_its_loop_fails(context, n):
    table = {1: 1}
    for key in table:
        table[key + n] = 1
    return table


def lists_inside_dicts(context, n):
    groups, sizes = {}, defaultdict(list)
    for item in range(n):
        groups.setdefault(item % 2, []).append(item)
        sizes[str(item % 3)].append(item)
    sizes["0"] += [9]
    return groups, dict(sizes), sizes["new"], len(sizes)


def counters(context, n):
    counts, totals = Counter("abracadabra"), defaultdict(int)
    counts.update(["z"] * n)
    for letter in "aab":
        totals[letter] += n
    ordered = OrderedDict(b=1)
    ordered["a"] = counts["missing"]
    return counts.most_common(2), counts.total(), len(counts), dict(totals), list(ordered.items())


def many_keys(context, n):
    table = {}
    for key in range(50_000):
        table[key * n] = key
        if key % 3:
            del table[key * n]
    return len(table), table[21], list(dict.fromkeys([3, n, 3]))


def sets_change(context, n):
    seen = set()
    for item in range(n):
        seen.add(item % 4)
    seen.discard(9)
    seen.remove(0)
    other = seen
    other |= {n}
    other -= {1}
    return sorted(seen), len(seen), 7 in seen, seen == {2, 3, 7}, bool(set())


def sets_are_combined(context, n):
    a, b = {1, 2, n}, frozenset([2, 3])
    parts = [sorted(each) for each in (a | b, a & b, a - b, a ^ b, a.union([9]))]
    facts = a <= b, {2} < b, a.isdisjoint([5]), all(x > 0 for x in a), sum(x * x for x in a)
    (only,) = a & b
    return parts, facts, only, len({context.get_input_desc(0).data_type} - SUPPORTED)


def absent_member_fails(context, n):
    {1, 2}.remove(n)
    return 0


def records_are_keys(context, n):
    found = [key.soc for key, blocks in BLOCKS.items() if blocks > 24]
    return found, BLOCKS[Key("a", n + 9)], Key("a", n) in BLOCKS, Key("a", 1) in [Key("a", 1)]


def settings_of_several_types(context, n):
    return SETTINGS["name"], SETTINGS["blocks"] + n, SETTINGS.get("sizes"), "x" in SETTINGS


def long_tables(context, n):
    is_even, items, key = LONG_ROWS[f"k{n + 3}"]
    return LONG[n], LONG[-1], len(LONG_ROWS), is_even, items, key.bits, LONG_ROWS["k8"][2] is None


def text_is_indexed_in_constant_time(context, n):
    count = 0
    for text in ("{ab}" * 20_000, "{组é}" * 20_000):
        for index in range(len(text)):
            count += text[index] == "{"
    return count


def methods_by_name(context, n):
    items, members = [n], {n, 1, 2}
    items.extend(sorted(members.intersection([1, n]).difference([1])))
    kept = items.copy()
    items.clear()
    return kept, items, members.issubset(range(9))


def none_as_the_only_key(context, n):
    table, members = {}, {None}
    table[None] = n
    members.add(None)
    assert None in table and None in members and len(members) == 1
    assert table.get(None) == table.pop(None) == 7 and None not in {n: 1}
    return table, len(members - {None})
