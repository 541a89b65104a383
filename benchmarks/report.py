"""Measure each speed goal, and print it beside its target and baseline."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import projects
import search
import streams
from tabulate import tabulate

from gentask import ge

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "all_gather_matmul.py"
MC2 = ROOT / "examples" / "mc2"
CASES = ROOT / "tests" / "vectors" / "mc2.jsonl"
GENTASK = sys.executable, "-m", "gentask.cli"

# Recorded with real GE, which this benchmark cannot run.
COMPILE_SECONDS = 1.2
GE_MICROSECONDS = {12: 6.2, 120: 51.0}


class Figure(NamedTuple):
    work: str
    measured: float
    target: float
    unit: str
    baseline: str = ""


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def gentask(*arguments: object, runs: int = 7, release: Path | None = None) -> Usage:
    """The best wall time of a whole process, with its peak memory."""
    usages = []
    env = os.environ | ({"PYTHONPATH": str(release)} if release else {})
    for _ in range(runs):
        start = time.perf_counter()
        command = [str(part) for part in (*GENTASK, *arguments)]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=env)
        _, status, resources = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        usages.append(Usage(time.perf_counter() - start, resources.ru_maxrss / 1024))
    return min(usages)


def commands(scratch: Path) -> Iterator[Figure]:
    baseline = f"compiling it at -O2: {COMPILE_SECONDS} s"
    yield Figure("check, 1 operator", gentask("check", EXAMPLE).seconds, 0.3, "s", baseline)
    yield Figure("check, 26 operators", gentask("check", MC2, runs=3).seconds, 3, "s")
    fresh = min(gentask("generate", MC2, "-o", scratch / f"out{n}", runs=1) for n in range(3))
    yield Figure("generate, 26 operators", fresh.seconds, 1, "s")


def searching(scratch: Path) -> Iterator[Figure]:
    release = search.first_release(scratch)
    pairs = [
        [gentask("check", EXAMPLE, runs=1, release=each) for each in (release, None)]
        for _ in range(9)
    ]
    before, now = (min(usages).seconds for usages in zip(*pairs, strict=True))
    yield Figure("check, 1 operator", now / before, 1.5, "times", f"release 0.1.0: {before:.2f} s")
    few, many = (gentask("check", search.comparing(scratch, n), runs=2) for n in (3, 30))
    work = "check, 30 compared attributes"
    yield Figure(work, many.seconds / few.seconds, 15, "times", f"3 of them: {few.seconds:.2f} s")
    yield Figure(f"{work}: memory", many.megabytes, 200, "MB")


def verification(scratch: Path) -> Iterator[Figure]:
    os.environ["GENTASK_CACHE"] = str(scratch / "cache")
    os.environ.pop("ASCEND_HOME_PATH", None)
    source = shutil.copytree(MC2, scratch / "edited")
    yield Figure("verify, 26 operators, cold", gentask("verify", source, runs=1).seconds, 60, "s")
    file = source / "moe_distribute_dispatch_v2.py"
    file.write_text(file.read_text().replace("fullmesh_v2", "fullmesh_v3"))
    yield Figure("verify, after editing 1", gentask("verify", source, runs=1).seconds, 5, "s")


def round_trips() -> Iterator[Figure]:
    """No text is seen twice: each has a custom value of its own, as a server's format has."""
    serializer = ge.ArgsFormatSerializer
    for slots, baseline in GE_MICROSECONDS.items():
        inputs = "".join(f"{{i{index}*}}" for index in range(slots - 5))
        times = []
        for batch in range(9):
            values = range((slots + batch) * 1000, (slots + batch + 1) * 1000)
            texts = [f"{{#{v}}}{{hi.hcom0*}}{inputs}{{o0*}}{{ws*}}{{t}}" for v in values]
            start = time.perf_counter()
            for text in texts:
                serializer.serialize(serializer.deserialize(text))
            times.append((time.perf_counter() - start) / len(texts) * 1e6)
        work = f"deserialize + serialize, {slots} slots"
        yield Figure(work, min(times), 3 * baseline, "µs", f"real GE in C++: {baseline} µs")


def scaling(scratch: Path) -> Iterator[Figure]:
    many = scratch / "many"
    many.mkdir()
    for file in MC2.glob("*.py"):
        text = file.read_text()
        for copy in range(10 if "ge.Operator(" in text else 1):
            renamed = text.replace('ge.Operator(\n    "', f'ge.Operator(\n    "Copy{copy}')
            (many / f"{file.stem}{copy or ''}.py").write_text(renamed)
    yield from _growth("check, 260 operators", ("check", MC2), ("check", many))

    cases = scratch / "cases.jsonl"
    succeeding = [
        case.to_line({}) + "\n"
        for case in ge.read_cases(CASES, ge.load_operators(MC2)).cases
        if case.run().status == 0
    ]
    cases.write_text("".join(succeeding))
    more = scratch / "more.jsonl"
    more.write_text("".join(succeeding) * 10)
    run = "run", MC2, "--json", "--cases"
    yield from _growth(f"run, {len(succeeding) * 10:,} cases", (*run, cases), (*run, more))


def compiled_models(scratch: Path) -> Iterator[Figure]:
    """The weights are a hole in the file. A child writes it, so that this process stays small."""
    files = {count: scratch / f"{count}.om" for count in (1_000, 10_000)}
    for count, file in files.items():
        writer = ROOT / "tests" / "model_files.py"
        subprocess.run([sys.executable, writer, file, str(count), str(4 << 30)], check=True)
    work = "check, a model of 10,000 nodes and 4 GiB"
    yield from _growth(work, ("check", files[1_000]), ("check", files[10_000]))


def _growth(work: str, tenth: tuple[object, ...], whole: tuple[object, ...]) -> Iterator[Figure]:
    small, large = gentask(*tenth, runs=2), gentask(*whole, runs=2)
    baseline = f"a tenth of them: {small.seconds:.2f} s"
    yield Figure(work, large.seconds / small.seconds, 11, "times", baseline)
    yield Figure(f"{work}: memory", large.megabytes, 300, "MB")


def stream_model() -> Iterator[Figure]:
    small, large = streams.measure()
    yield Figure("dry run, 10,000 tasks on 8 streams", small, 0.5, "s")
    yield Figure("dry run, 100,000 tasks", large / small, 11, "times", f"a tenth: {small:.3f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # Children report at least their parent's memory, so they go first.
        figures = [*commands(scratch), *searching(scratch), *verification(scratch)]
        figures += [*scaling(scratch), *compiled_models(scratch)]
        figures += (Figure(*row) for row in projects.measure(scratch))
    rows = [
        (
            work,
            f"{value:.3g} {unit}",
            f"{target:.3g} {unit}",
            "" if value <= target else "MISSED",
            base,
        )
        for work, value, target, unit, base in [*figures, *round_trips(), *stream_model()]
    ]
    print(tabulate(rows, ("work", "measured", "target", "", "baseline")))


if __name__ == "__main__":
    main()
