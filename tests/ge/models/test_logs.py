"""Cases from the debug log of a build."""

import json
import tracemalloc
from itertools import chain

import pytest

from gentask import ge
from gentask.ge.cases import FORMAT_VERSION
from gentask.ge.models import cases_in_log

from support import gentask, json_lines

PREFIX = "[DEBUG] OP({},python3):2026-01-02-03:04:05.678.901 [gentask_support.h:164]"
FIRST_PROCESS = PREFIX.format(1)
TASKS = {"stream": 0, "attached_streams": [1], "tasks": [{"hex": "00"}]}


def calc(prefix=FIRST_PROCESS, **keys):
    """The lines of one record, as case_log.h writes them but in shorter parts."""
    node = {"name": "n", "id": 5, "workspaces": [1], "attrs": {}, "shapes": {"x": [[2]]}} | keys
    text = json.dumps({"op": "Plain", "node": node, "env": {}})
    parts = [(start, text[start : start + 40]) for start in range(0, len(text), 40)]
    return [
        f"{prefix}gentask case {node['id']} bytes {at}-{at + len(part)} of {len(text)} |{part}|\n"
        for at, part in parts
    ]


def generate(*prefix, **keys):
    return calc(*prefix, **TASKS | keys)


def interleaved(*ranks):
    return list(chain.from_iterable(zip(*ranks, strict=True)))


@pytest.fixture
def log(tmp_path):
    return tmp_path / "build.log"


@pytest.fixture
def read(log):
    def read(*records, encoding="utf-8"):
        log.write_bytes("".join(chain(*records)).encode(encoding))
        return cases_in_log(log)

    return read


def summary(cases):
    nodes = [case["node"] for case in cases]
    return sorted((node["workspaces"][0], "tasks" in node) for node in nodes)


def test_a_case_has_what_calc_was_given_and_the_incoming_tasks(log):
    log.write_text("".join(calc(attrs={"a": 1}) + generate(attrs={"a": 2}, workspaces=[9]) * 2))
    node = {"name": "n", "id": 5, "workspaces": [1], "attrs": {"a": 1}, "shapes": {"x": [[2]]}}
    assert json_lines(gentask("cases", log)) == [
        {"format": FORMAT_VERSION, "id": "n", "op": "Plain", "node": node | TASKS, "env": {}}
    ]


@pytest.mark.parametrize(
    "prefix",
    [
        PREFIX,
        "[rank{0}]:" + PREFIX.format("{0}"),
        "[rank{}]:" + PREFIX.format(7),
        "[rank{}]: [DEBUG] ",
        "[default{}]:",
        "[1,{}]<stdout>:",
        "{}: " + PREFIX.format(7),
        "[INFO] GE(9,atc): no line break" + PREFIX,
    ],
)
def test_ranks_that_interleave_keep_their_own_nodes(read, prefix):
    ranks = [
        calc(prefix.format(rank), workspaces=[rank], attrs={"rank": rank})
        + generate(prefix.format(rank), workspaces=[9], attrs={"rank": rank}, stream=rank)
        for rank in range(3)
    ]
    cases = read(interleaved(*ranks))
    nodes = [case["node"] for case in cases]
    assert [(*n["workspaces"], n["attrs"]["rank"], n["stream"]) for n in nodes] == [
        (rank, rank, rank) for rank in range(3)
    ]
    assert len({case["id"] for case in cases}) == 3
    assert read(*reversed(ranks)) == cases[::-1]


@pytest.mark.parametrize("prefix", [PREFIX, "[DEBUG] "])
def test_identical_nodes_are_one_case(read, prefix):
    ranks = [calc(prefix.format(rank)) + generate(prefix.format(rank)) for rank in range(3)]
    assert [case["id"] for case in read(interleaved(*ranks))] == ["n"]


def test_a_time_before_each_line_is_not_a_process(read):
    lines = [f"[03:04:{n:02}] {line}" for n, line in enumerate(calc() + generate(workspaces=[9]))]
    assert summary(read(lines)) == [(1, True)]


SEQUENCES = {
    "a failed calc": ([calc()], [(1, False)]),
    "numbered again": ([calc(), generate(id=8, workspaces=[9])], [(1, True)]),
    "a failed calc, then an unknown shape": (
        [calc(), generate(workspaces=[2], shapes={"x": [[-1]]})],
        [(1, False), (2, True)],
    ),
    "a failed calc, then a good compile": (
        [calc(), calc(workspaces=[2]), generate(workspaces=[9])],
        [(1, False), (2, True)],
    ),
    "a failed calc in another process": (
        [calc(PREFIX.format(2)), generate(workspaces=[2])],
        [(1, False), (2, True)],
    ),
    "a used calc, then a compile without one": (
        [calc(), generate(workspaces=[9]), generate(workspaces=[2])],
        [(1, True), (2, True)],
    ),
    "compiled again": (
        [
            *(calc(attrs={"a": 9}), generate(attrs={"a": 9})),
            *(calc(attrs={"a": 0}, workspaces=[2]), generate(attrs={"a": 9})),
        ],
        [(1, True), (2, True)],
    ),
    "two graphs at once, by id": (
        [calc(), calc(id=6, workspaces=[2]), generate(), generate(id=6), generate()],
        [(1, True), (2, True)],
    ),
    "two graphs at once, by attributes": (
        [
            *(calc(attrs={"group": "a"}), calc(attrs={"group": "b"}, workspaces=[2])),
            *(generate(attrs={"group": "a"}), generate(attrs={"group": "b"})),
        ],
        [(1, True), (2, True)],
    ),
}


@pytest.mark.parametrize("name", SEQUENCES)
def test_each_generate_task_gets_its_own_calc(read, name):
    records, expected = SEQUENCES[name]
    assert summary(read(*records)) == expected


@pytest.mark.parametrize("ending", ["\r\n", "\r", " |\n", ""])
def test_any_line_ending_and_a_bom(read, ending):
    lines = [line.replace("\n", ending) for line in generate(name="a|b")]
    assert [case["id"] for case in read(lines, encoding="utf-8-sig")] == ["a|b"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize(
    "lines", [["开始\n", *calc()], ["[INFO] no nodes\n"]], ids=["nodes", "none"]
)
def test_utf16_is_named(read, encoding, bom, lines):
    with pytest.raises(ge.InputError, match=r"build\.log: the log is in UTF-16"):
        read(bom, lines, encoding=encoding)


def test_other_modules_may_write_any_bytes(read):
    assert len(read("\xff\xfe\0\0\xb0\n", calc(), encoding="latin-1")) == 1


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["nothing\n"], "log: no node is logged here"),
        (calc()[1:], "log:1: a line of this node is missing"),
        (calc()[:1] + calc()[2:], "log:2: a line of this node is missing"),
        ([calc()[0][:-9]], "log:1: a line of this node is missing or cut short"),
        (["\n", *calc()[:-1]], "log:2: the log ends in the middle of a node"),
        (["gentask case 1 bytes 0-2 of 2 |[]|"], "log:1: this is not a node"),
        (interleaved(calc("", name="a"), calc("", name="b")), "no process id tells"),
    ],
)
def test_a_damaged_log_says_where(read, lines, message):
    with pytest.raises(ge.InputError, match=message):
        read(lines)


def test_a_missing_file_and_a_folder(log):
    for path, cause in ((log, "No such file"), (log.parent, "Is a directory")):
        done = gentask("cases", path)
        assert done.returncode == 2
        assert f"{path.name}: cannot read it: {cause}" in done.stderr


def test_memory_stays_small(log):
    with log.open("w") as file:
        file.writelines(["x" * (20 << 20), *(calc() + generate()) * 1000])
    tracemalloc.start()
    try:
        cases = cases_in_log(log)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert summary(cases) == [(1, True)]
    assert peak < 1 << 20
