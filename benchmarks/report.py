"""Measure each speed goal. Each time is divided by a baseline that is measured in the same run."""

import argparse
import tempfile
from pathlib import Path

import commands
import projects
import scaling
import streams
from measuring import HAND_WRITTEN, Compile, Figure, compile_hand_written
from tabulate import tabulate

from gentask.checks.cpp import installed_toolkit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops_nn", nargs="?", type=checkout, help="a checkout of ops-nn")
    parser.add_argument("ops_transformer", nargs="?", type=checkout, help="one of ops-transformer")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        baseline = measure_baseline(scratch)
        figures = [
            *commands.figures(scratch, baseline),
            *scaling.figures(scratch),
            *projects.figures(scratch, baseline, given.ops_nn, given.ops_transformer),
            *streams.figures(),  # last, since it makes this process large
        ]
    print(tabulate(map(row, figures), ("work", "measured", "target", "", "from")))


def checkout(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {text}")
    return Path(text)


def measure_baseline(scratch: Path) -> Compile:
    toolkit = installed_toolkit()
    seconds = min(compile_hand_written(toolkit, scratch) for _ in range(7)).seconds
    headers = f"GE's real headers, from {toolkit}" if toolkit else "the stand-in's headers"
    print(f"The compile: {HAND_WRITTEN.name} at -O2 takes {seconds:.2f} s with {headers}.")
    if not toolkit:
        print("Its ratios have targets only if $ASCEND_HOME_PATH has GE's real headers.")
    print(flush=True)
    return Compile(seconds, has_real_headers=bool(toolkit))


def row(figure: Figure) -> tuple[str, ...]:
    work, value, target, unit, sides = figure
    if target is None:
        return work, f"{value:.3g} {unit}", "", "", sides
    verdict = "MISSED" if value > target else ""
    return work, f"{value:.3g} {unit}", f"{target:.3g} {unit}", verdict, sides


if __name__ == "__main__":
    main()
