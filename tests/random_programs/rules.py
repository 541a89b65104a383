"""How to make a value of each kind, and simple statements.

`<int>` is a value of that kind, `<var>` an int variable and `<listvar>` a variable of that kind.
`<x>` is a new int variable, and `<x:bool>` a value that may use it.
"""

CORE = {
    "int": [
        "«<var> + <int>»", "«<var> - <int>»", "«<small> - <var>»", "«<var> * <int>»",
        "«<var> // <int>»", "(<int> % <var>)", "«<var> << <small>»", "(<var> >> <small>)",
        "«<var> & <int>»", "«<var> | <int>»", "«<var> ^ <int>»", "«-<var>»", "«~<var>»",
        "«<var> ** 2»", "«<bool> + <int>»", "abs(<int>)", "len(<list>)", "len(<str>)",
        "<list>[<small>]", "PRIMES[<small>]", "TABLE.get(<str>, <int>)", "min(<int>, <int>)",
        "max(<int>, <int>, <int>)", "max(<list>)", "«sum(⟦<list>⟧)»", "<list>.count(<int>)",
        "<str>.find(<str>)", "<str>.count(<str>)", "ge.atoi(<str>)", "(<int> if <bool> else <int>)",
        "(<int> or <int>)", "(<int> and <int>)", "(<opt> or <int>)", "noted(out, <int>)",
        "noted(out, <int>)", "push(<listvar>, <int>)", "push(value=<int>, items=<listvar>)",
        "<listvar>.pop()", "<listvar>.pop(<small>)", "split(<int>)[0]", "int(<bool>)",
        "next((<x:int> for <x> in <list> if <x:bool>), <int>)", "«<opt> + <var>»",
        "sum(<x:bool> for <x> in <list>)", "count_if(<list>, lambda <x>: <x:bool>)",
        "count_if(<list>, is_odd)", "Pair(<int>, <str>).number", "<arg>.ir_index",
        "<arg>.custom_value", "refuse(<arg>, <small>)", "tasks[-1].stream_id", "len(tasks)",
        "PAIRS.get(<small>, Pair(0)).number", "<list>.index(<int>)", "<var>.bit_length()",
        "«divmod(<var>, <int>)[0]»",
    ],
    "bool": [
        "(<int> < <int>)", "(<int> >= <int>)", "(<int> == <int>)", "(<int> <= <int> != <int>)",
        "(<str> < <str>)", "(<str> == <str>)", "(<list> == <list>)", "(<opt> == <int>)",
        "(<opt> is None)", "(<opt> != <opt>)", "(not <bool>)", "(not <str>)", "(not <list>)",
        "(<bool> and <bool>)", "(<bool> or <bool>)", "(<bool> == <bool>)", "(<bool> ^ <bool>)",
        "bool(<opt>)", "bool(<int> and <str> or <list>)", "(<int> in <list>)", "(<opt> in PRIMES)",
        "(<str> in <str>)", "(<str> not in WORDS)", "(<str> in TABLE)", "(<opt> in (<int>, None))",
        "(<int> in {<int>, <int>, 3, 4})", "(<int> in range(<small>, <int>))", "noted(out, <bool>)",
        "<str>.startswith(<str>)", "<str>.endswith((<str>, <str>))", "(<arg> is <arg>)",
        "any(<x:bool> for <x> in <list>)", "all(<x:int> for <x> in <list> if <x:bool>)",
        "any(<list>)", "(<arg>.type == ArgDescType.WORKSPACE)", "((<int>, <str>) == split(<int>))",
    ],
    "str": [
        "(<str> + <str>)[:30]", "<str>[<small>]", "<str>[<small>:<opt>]", "(<str> * <small>)[:30]",
        "'{}'.join([<str>, <str>])[:30]", "shown(<list>)", "str(<opt>)", "hex(<int>)",
        "f'{<var>:#06x}{<var>:03}{<var>}'", "(<str> or <str>)", "(<str> if <opt> else <str>)",
        "<str>.replace(<str>, <str>)[:30]", "<str>.removeprefix(<str>)", "<str>.split('a')[-1]",
        "noted(out, <str>)", "split(<int>)[1]", "Pair(text=<str>, number=<int>).doubled()[:30]",
        "ArgsFormatSerializer.serialize([<arg>, <arg>])", "<arg>.type.name", "min(<str>, <str>)",
        "(context.getenv(<str>) or <str>)", "''.join(reversed(<str>))",
    ],
    "opt": [
        "(<int> if n > <int> else None)", "TABLE.get(<str>)", "pick(<int>, <opt>, third=<small>)",
        "pick(<int>, third=<int>, second=<int>)", "next((<x:int> for <x> in <list>), None)",
        "context.get_int_attr_val(<str>)", "(<opt> and <opt>)",
    ],
    "list": [
        "[<int>, <int>]", "[<int>, *<list>, <int>][:9]", "(<list> + <list>)[:9]", "list(FROZEN)",
        "<list>[<small>:]", "<list>[<opt>:<small>]", "(<list> * <small>)[:9]", "sorted(<list>)",
        "[<x:int> for <x> in <list> if <x:bool>]", "list(range(<small>, <small>, <small>))",
        "[<x:int> for _ in range(2) for <x> in reversed(<list>)][:9]", "<listvar>.copy()",
        "(<list> if <bool> else <list>)", "(<list> or <list>)", "list(TABLE.values())",
        "sorted({<x:int> for <x> in <list>})", "list({<x:int>: <x> for <x> in <list>}.values())",
        "[p for p, q in zip(<list>, PRIMES) if q > 2]", "<list>[::-1]",
    ],
    "arg": [
        "ArgDescInfo(ArgDescType.WORKSPACE, <small>, <bool>)", "(<arg> if <bool> else <arg>)",
        "ArgDescInfo.create_custom_value(abs(<int>))",
        "ArgsFormatSerializer.deserialize(<format>)[-1]",
    ],
}  # fmt: skip

FLOATS = {
    "float": [
        "«<float> + <float>»", "«<float> - <int>»", "«<float> * <float>»", "«<int> * <float>»",
        "«<float> / <float>»", "(<int> / <int>)", "(<var> / <int>)", "«<float> // <float>»",
        "«<float> % <float>»", "«-<float>»", "abs(<float>)", "float(<int>)", "«<bool> * <float>»",
        "min(<float>, <int>)", "max(<float>, <float>, <float>)", "(<float> or <int>)",
        "(<float> if <bool> else <int>)", "round(<float>, <small> % 5)", "math.sqrt(<float>)",
        "SIZES.get(<str>, <float>)", "noted(out, <float>)", "float(⟦<str>⟧)",
        "sum(<x> / 7 for <x> in <list>)", "math.copysign(<float>, <float>)", "(2.0 ** <small>)",
        "struct.unpack('<f', struct.pack('<I', <int> % 2**30))[0]",
    ],
    "int": [
        "«int(<float>)»", "«round(<float>)»", "«math.ceil(<float>)»", "«math.floor(<float>)»",
        "«math.trunc(<float>)»", "ge.float_bits(<float>)", "math.ceil(⟦math.log2(<float>)⟧)",
        "int(⟦abs(<var>) ** 0.5⟧)", "struct.unpack('>q', struct.pack('>d', <float>))[0]",
    ],
    "bool": [
        "(<float> < <float>)", "(<float> == <int>)", "(<int> >= <float>)", "(not <float>)",
        "(<int> in [<float>, <float>])", "math.isclose(<float>, <float>)", "math.isinf(<float>)",
    ],
    "str": ["str(<float>)", "format(<float>, <floatspec>)[:30]", "('%6.2f' % <float>)[:30]"],
}  # fmt: skip

LIBRARY = {
    "int": [
        "math.prod(⟦<list>⟧)", "math.gcd(<int>, <int>)", "«math.lcm(<int>, <int>)»",
        "math.isqrt(<int>)", "«math.comb(<int> % 70, <small>)»", "«<var> ** (<int> % 7)»",
        "pow(<int>, <small> % 9, <small>)", "<var>.bit_count()", "«round(<var>, -1)»",
        "int(⟦<str>⟧)", "int(⟦<str>⟧, 16)", "ord(<str>)", "<str>.rfind(<str>)",
        "<str>.index(<str>)", "max(<list>, key=lambda <x>: <x:int>)",
        "min(<list>, key=abs, default=<int>)", "min(<int>, <int>, key=lambda <x>: <x:str>)",
        "functools.reduce(xor, ⟦<list>⟧)", "bisect.bisect(PRIMES, <int>)",
        "functools.reduce(lambda _, <x>: <x:int>, <list>, <int>)",
        "int.from_bytes(struct.pack('<hH', <int>, <small>), 'big')",
    ],
    "bool": [
        "⟦<str>⟧.isdigit()", "⟦<str>⟧.isalpha()", "<str>.isspace()", "⟦<str>⟧.isupper()",
        "((<int>, <str>) < (<int>, <str>))", "(<list> <= <list>)", "bool(re.match('a+b?$', <str>))",
        "(Pair(<int>) >= (<int>, <str>, 1))", "(tuple(<list>) > (<int>, <int>))",
    ],
    "str": [
        "<str>.strip()", "<str>.lstrip(<str>)", "⟦<str>⟧.lower()", "⟦<str>⟧.upper()",
        "<str>.partition(<str>)[2]", "<str>.rpartition(<str>)[0]", "'/'.join(<str>.split())",
        "<str>.rsplit(<str>, 1)[0]", "<str>.zfill(<small>)", "<str>.center(<small>, '*')",
        "<str>.replace(<str>, <str>, <small>)[:30]", "format(<int>, <intspec>)", "bin(<int>)",
        "format(<str>, <textspec>)", "('%s:%-4d|%#x' % (<str>, <int>, <int>))[:30]",
        "'{1}{0:>4}{k}'.format(<int>, <opt>, k=<bool>)", "repr(⟦<str>⟧)", "str(<list>)[:30]",
        "chr(<int> % 900 + 1)", "'-'.join(map(str, <list>))[:30]", "f'{<var>:0{n % 7}b}'",
        "NUMBER.sub(<str>[:0] + '#', <str>)", "'/'.join(re.findall('[^a ]+|a', <str>))[:30]",
        "str((<int>, <opt>, <bool>))[:30]", "<str>.encode().hex()[:30]",
    ],
    "opt": ["max(<list>, default=None)"],
    "list": [
        "sorted(<list>, key=lambda <x>: <x:int>, reverse=<bool>)",
        "sorted(<list>, key=lambda <x>: (<x:bool>, <x:str>))",
        "[q for _, q in sorted(zip(<list>, <list>))]",
    ],
    "iter": [
        "map(lambda <x>: <x:int>, <iter>)", "filter(lambda <x>: <x:bool>, <iter>)",
        "filter(None, <list>)", "map(max, <iter>, <list>)", "itertools.chain(<iter>, <list>)",
        "itertools.islice(<iter>, <small>)", "itertools.accumulate(⟦<list>[:]⟧)",
        "itertools.takewhile(lambda <x>: <x:bool>, <iter>)", "itertools.dropwhile(is_odd, <iter>)",
        "itertools.repeat(<int>, <small> % 4)", "itertools.islice(itertools.cycle(<list>), 5)",
        "(q for _, q in itertools.pairwise(<iter>))", "itertools.compress(<iter>, <list>)",
        "(p for p, _ in itertools.zip_longest(<iter>, <list>, fillvalue=<int>))",
        "(p for p, _ in itertools.product(<list>[:3], 'ab'))",
        "(len(list(run)) for _, run in itertools.groupby(<iter>, is_odd))",
        "(row[-1] for row in itertools.combinations(<list>[:4], 2))",
    ],
}  # fmt: skip

# Function values, iterators as values, and dicts and sets that change.
VALUES = {
    "int": [
        "STEPS[<str>](<int>)", "(halved if <bool> else last_digit)(<int>)",
        "remainder_of(<int>)(<int>)", "largest(<int>, <int>, <int>)", "largest(<int>, *<list>)",
        "Pair(*split(<int>)).number", "next(<iter>, <int>)", "<dict>[<str>]", "len(<set>)",
        "<dictvar>.pop(<str>, <int>)", "<dictvar>.setdefault(<str>, <int>)",
        "option(<str>, a=<int>, ab=<int>)", "len(str(<dict>.get(<str>, <str>)))",
        "remainder(out, <int>, divisor=<int>)", "(<int> % SETTINGS['size'])", "len(range(<small>))",
        "(lambda <x>, *, k=2: <x:int> % k)(<int>)", "max(PAIRS.values(), key=itemgetter(1)).number",
        "collections.Counter(<list>)[<int>]", "functools.partial(largest, <int>)(<int>)",
    ],
    "bool": ["(<int> in <set>)", "(<set> <= <set>)", "(<dict> == <dict>)", "(<str> in <dict>)"],
    "str": [
        "''.join(<dict>)[:30]", "<str>[::<small>]", "kind_of(<opt>)", "kind_of(<str> or <int>)",
        "str(<int> if <bool> else <str>)",
        "str(collections.Counter(<list>).most_common(2))[:30]", "str(<rows>)[:30]",
    ],
    "opt": ["<dict>.get(<str>)"],
    "list": [
        "list(<iter>)[:9]", "list(<iter>)[:9]", "[*<iter>][:9]", "sorted(<set>)[:9]",
        "<list>[<opt>:<opt>:<small>]", "<rows>[<small>]", "list(<dict>.values())[:9]",
    ],
    "rows": ["[<list>, <list>]", "[list(row) for row in zip(*<rows>)]", "([<listvar>] * 2)"],
    "iter": [
        "(<x:int> for <x> in <list> if <x:bool> or n == 1)", "countdown(out, <int>)",
        "iter(<list>)",
        "reversed(<list>)", "(p for p, _ in enumerate(<iter>, <small>))",
        "(q for _, q, _ in zip(<iter>, <list>, PRIMES))", "both(out, <iter>, <list>)",
    ],
    "dict": [
        "{<str>: <int>, <str>: <int>}", "dict(TABLE)", "<dict>.copy()", "(<dict> | <dict>)",
        "{<x:str>: <x> for <x> in <list>}", "dict(zip('abc', <list>))", "{**<dict>, 'a': <int>}",
    ],
    "set": [
        "{<int>, <int>}", "set(<list>)", "(<set> | <set>)", "(<set> & <set>)", "(<set> - <set>)",
    ],
}  # fmt: skip

GROUPS = CORE, FLOATS, LIBRARY, VALUES

_ROOM = "if len(out) < 30 and len(<all>) < 9: "
STATEMENTS = [
    "out.append(str(<int>))", "out.append(<str>)", "out.append(str(<bool>))",
    "out.append(shown(<list>))", "<listvar>[<small>] = <int>", "del <listvar>[<small>:<small>]",
    "<listvar>[<small>] //= abs(<small>)", "<listvar>.reverse()", "<arg>.set_ir_index(<small>)",
    _ROOM + "<listvar>.append(<int>)", _ROOM + "<listvar>.insert(<int>, <int>)",
    _ROOM + "<listvar>[<small>:<opt>] = <list>", _ROOM + "<listvar> += <list>",
    "<listvar>[0], <listvar>[-1] = <int>, <int>", "<var>, <var> = <var>, <int>",
    "<var>, _ = split(<int>)", "<var> %= <int>", "<var> = <var> = <int>", "<int>",
    "assert <bool> or <bool> or <bool>, <str>", "tasks[-1].set_block_dim(<small>)",
    "tasks.insert(<small>, KernelLaunchInfo.create_hcom_wait_task(context, <str>))",
    "<var>, *rest = <list>; out.append(shown(rest))", "<listvar>.remove(<int>)",
    "if (found := <opt>) is not None: out.append(str(found))",
    "logging.debug('%s and %d', <str>, <int>)", "if <bool> and <bool>: raise Refused(<str>)",
    "out.append(str(<float>))", "<listvar>.sort(key=lambda <x>: <x:int>)",
    "<dictvar>[<str>] = <int>", "<dictvar>[<str>] %= <int>", "del <dictvar>[<str>]",
    "<dictvar>.update(<dict>)", "<setvar>.add(<int>)", "<setvar>.discard(<int>)",
    "<setvar> ^= <set>", "lazy = <iter>; out.append(str(next(lazy, None))); <int>; list(lazy)",
    "groups = collections.defaultdict(list); groups[<int>].append(1); out.append(str(len(groups)))",
    "with contextlib.suppress(LookupError): out.append(str(<int>))", "<rows>[-1].reverse()",
    "if found_text := NUMBER.search(<str>): out.append(f'{found_text[1]}{found_text.span(2)}')",
    "(<var>, _), _ = split(<int>), <str>", "out.append(str((walrus := <int>) % 5 + walrus % 7))",
    "with section(out, <str>) as depth: out.append(str(<int> % depth))",
    "plan = {'size': <int>, 'name': <str>}; plan['size'] %= 7; out.append(str(plan['size']))",
    "queue = collections.deque(<list>); queue.appendleft(<int>); out.append(str(queue.pop()))",
]  # fmt: skip

# How a variable of each kind goes into the result.
SHOW = {
    "list": "shown({})",
    "rows": "str({})",
    "arg": "str({}.ir_index)",
    "dict": "shown({0}) + shown({0}.values())",
    "set": "shown(sorted({}))",
}
