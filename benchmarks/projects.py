"""`gentask check` on whole repositories, in CPU time.

Usage: projects.py [OPS_NN OPS_TRANSFORMER]. Without those two checkouts, it makes trees of its own.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from gentask import templates

ROOT = Path(__file__).parent.parent
GENTASK = Path(sys.executable).with_name("gentask")
HAND_WRITTEN = ROOT / "tests" / "checks" / "cpp" / "gather.cpp"
EXAMPLE = ROOT / "examples" / "all_gather_matmul.py"


def cpu_seconds(*command: object, cache: Path | None = None) -> tuple[float, bytes]:
    """Of the command and all its children, with what it prints."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, env = used(), os.environ | ({"GENTASK_CACHE": str(cache)} if cache else {})
    done = subprocess.run([*map(str, command)], stdout=subprocess.PIPE, env=env)
    if done.returncode not in (0, 1):
        raise subprocess.CalledProcessError(done.returncode, done.args)
    return used() - before, done.stdout


def check(folder: Path, cache: Path) -> tuple[float, int]:
    """The time, and the number of operators."""
    seconds, output = cpu_seconds(GENTASK, "check", folder, "--json", cache=cache)
    return seconds, len(output.splitlines())


def made_up(folder: Path, count: int, *, callbacks: bool = False) -> Path:
    """Copies of AllGatherMatmul under other names, each with both prototypes and a kernel."""
    seed = folder / ".seed"
    emit = "--layout", "ops-transformer", "--emit", "regop,opdef"
    cpu_seconds(GENTASK, "generate", EXAMPLE, "-o", seed, *emit)
    texts = {path.relative_to(seed): path.read_text() for path in seed.glob("*/op_*/all_*")}
    names = "x1 x2 bias y gather_out workspace tiling".replace(" ", ", GM_ADDR ")
    kernel = f"__global__ __aicore__ void all_gather_matmul(GM_ADDR {names}) {{}}"
    texts[Path("all_gather_matmul/op_kernel/all_gather_matmul.cpp")] = kernel
    if callbacks:
        texts[Path("all_gather_matmul/op_graph/gen_task.cpp")] = HAND_WRITTEN.read_text()
    for number in range(count):
        for path, text in texts.items():
            file = folder / str(path).replace("all_gather_matmul", f"op{number}")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text.replace("AllGatherMatmul", f"Op{number}"))
    return folder


def measure(
    scratch: Path, plain: Path | None = None, with_callbacks: Path | None = None
) -> Iterator[tuple[str, float, float, str, str]]:
    """The work, its figure and target, their unit, and the baseline."""
    tenth, _ = check(made_up(scratch / "tenth", 70), scratch / "a")
    whole, count = check(made_up(scratch / "whole", 700), scratch / "b")
    yield "check of 700 operators in a tree", whole / tenth, 11, "times", f"70: {tenth:.2f} s"

    if plain:
        whole, count = check(plain, scratch / "c")
    headers = templates.FOLDER / "standin" / "include"
    compiler = shutil.which("g++") or "c++"
    one, _ = cpu_seconds(compiler, "-O2", "-c", "-I", headers, HAND_WRITTEN, "-o", scratch / "o")
    baseline = f"{whole / count * 1000:.1f} ms each; compiling one callback: {one:.2f} s"
    yield f"check, for each of {count} operators", whole / count / one, 1 / 50, "times", baseline

    tree = with_callbacks or made_up(scratch / "callbacks", 4, callbacks=True)
    (first, _), (second, _) = check(tree, scratch / "d"), check(tree, scratch / "d")
    yield (
        "check of C++ callbacks, again",
        second / first,
        1 / 5,
        "times",
        f"at first: {first:.0f} s",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for row in measure(Path(folder), *map(Path, sys.argv[1:])):
            print(*row, sep=" | ", flush=True)
