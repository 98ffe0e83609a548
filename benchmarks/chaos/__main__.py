import argparse
import sys
import tempfile
from pathlib import Path

from aspectstream.commands.demo import SAMPLE
from benchmarks.chaos.faults import schedule
from benchmarks.chaos.trial import trial
from benchmarks.chaos.workload import workload

parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos", description="Exits 1 if anything is amiss.")
parser.add_argument("file", nargs="?", type=Path, default=SAMPLE, help="reviews, repeated if too few; the sample")
parser.add_argument("--reviews", type=int, default=20_000)
parser.add_argument("--faults", type=int, default=24)
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

with tempfile.TemporaryDirectory(prefix="aspectstream-chaos-") as folder:
    problems = trial(
        Path(folder),
        workload(arguments.file, arguments.reviews, arguments.seed),
        schedule(arguments.faults, arguments.seed),
        arguments.seed,
    )
print("\n".join(f"FAILED: {problem}" for problem in problems) or "PASSED")
sys.exit(bool(problems))
