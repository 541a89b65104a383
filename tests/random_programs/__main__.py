"""A long run: `cd tests; python -m random_programs --programs 20000`."""

import argparse
import sys
import tempfile
from pathlib import Path

from random_programs import Report, run_batch

parser = argparse.ArgumentParser(description="Compare random programs in Python and in C++.")
parser.add_argument("--programs", type=int, default=1000)
parser.add_argument("--batch-size", type=int, default=200, help="programs for each compile")
parser.add_argument("--seed", type=int, default=1, help="of the first batch; each adds one")
parser.add_argument("--skip", help="leave out the rules that match this regular expression")
parser.add_argument("--keep", type=Path, help="a folder for the sources of the batches")
options = parser.parse_args()

total = Report()
with tempfile.TemporaryDirectory() as scratch:
    for seed in range(options.seed, options.seed + options.programs // options.batch_size):
        folder = (options.keep or Path(scratch)) / str(seed)
        folder.mkdir(parents=True, exist_ok=True)
        report = run_batch(seed, options.batch_size, folder, skip=options.skip)
        total += report
        print(*report.findings, f"after seed {seed}: {total}", sep="\n\n", flush=True)
sys.exit(bool(total.findings))
