"""How time and memory grow with the input: each figure is against a tenth of that input."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from measuring import MC2, MOST_GROWTH, ROOT, Figure, gentask, replaced, run

from gentask import ge

COMPARING = """
from gentask import ge
from gentask.ge import recipes

NAMES = [f"setting_{{number}}" for number in range({count})]
attributes = [ge.Attr("group", str), *(ge.Attr(name, int, default=0) for name in NAMES)]
op = ge.Operator("Comparing", [ge.Input("x")], [ge.Output("y")], attributes)
op.calc_op_param(recipes.request_kfc_stream)


@op.generate_task
def generate(context, tasks):
    flags = 0
{tests}
    recipes.insert_contexts(context, tasks)
    tasks[-1].set_args_format(f"{{tasks[-1].args_format}}{{{{#{{flags}}}}}}")
"""
TEST = """
    if context.get_int_attr_val("setting_{number}") == {number} + 2:
        flags |= 1 << {number}"""


def figures(scratch: Path) -> Iterator[Figure]:
    few, many = (comparing_operator(scratch, count) for count in (3, 30))
    yield from growth("check, 30 compared attributes", ["check"], few, many, 15, megabytes=200)
    yield from growth("check, 260 operators", ["check"], MC2, ten_copies(scratch))
    small, large = (model(scratch, nodes) for nodes in (1_000, 10_000))
    yield from growth("check, a model of 10,000 nodes and 4 GiB", ["check"], small, large)

    lines = succeeding_cases()
    few, many = scratch / "few.jsonl", scratch / "many.jsonl"
    few.write_text("".join(lines))
    many.write_text("".join(lines) * 10)
    command = ["run", MC2, "--json", "--cases"]
    yield from growth(f"run, {len(lines) * 10:,} cases", command, few, many)


def growth(
    work: str,
    command: Sequence[object],
    tenth: Path,
    whole: Path,
    times: float = MOST_GROWTH,
    megabytes: float = 300,
) -> Iterator[Figure]:
    small, large = gentask(*command, tenth, runs=2), gentask(*command, whole, runs=2)
    yield Figure.ratio(work, large.seconds, "a tenth", small.seconds, times)
    yield Figure(f"{work}: memory", large.megabytes, megabytes, "MB")


def comparing_operator(scratch: Path, count: int) -> Path:
    """An operator whose callback compares this many attributes, each in a branch of its own."""
    file = scratch / f"comparing_{count}.py"
    tests = "".join(TEST.format(number=number) for number in range(count))
    file.write_text(COMPARING.format(count=count, tests=tests))
    return file


def ten_copies(scratch: Path) -> Path:
    """A folder that has each MC2 operator ten times, under different names."""
    folder = shutil.copytree(MC2, scratch / "copies")
    for file in MC2.glob("*.py"):
        if "ge.Operator(" in (text := file.read_text()):
            for copy in range(1, 10):
                renamed = replaced(text, 'ge.Operator(\n    "', f'ge.Operator(\n    "Copy{copy}')
                (folder / f"{file.stem}_copy{copy}.py").write_text(renamed)
    return folder


def model(scratch: Path, nodes: int) -> Path:
    """A model whose 4 GiB of weights are a hole in the file.

    A child writes it, since the memory of this process counts in that of each later child.
    """
    file = scratch / f"{nodes}.om"
    run(sys.executable, ROOT / "tests" / "model_files.py", file, nodes, 4 << 30)
    return file


def succeeding_cases() -> list[str]:
    recorded = ge.read_cases(ROOT / "tests" / "vectors" / "mc2.jsonl", ge.load_operators(MC2))
    return [case.to_line({}) + "\n" for case in recorded.cases if case.run().status == 0]
