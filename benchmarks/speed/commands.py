"""How long commands take from start to finish, on a small input and on one ten times as large."""

import os
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.speed.cluster import COMMAND, environment
from benchmarks.speed.reviews import unseen_reviews, written
from benchmarks.tables import write_table


class Timing(NamedTuple):
    wall: float
    cpu: float


def timed(*arguments: object) -> Timing:
    before, start = os.times(), time.monotonic()
    subprocess.run([*COMMAND, *map(str, arguments)], env=environment({}), stdout=subprocess.DEVNULL, check=True)
    return Timing(time.monotonic() - start, sum(os.times()[2:4]) - sum(before[2:4]))


def measure(corpora: Path, scratch: Path) -> None:
    reviews = unseen_reviews(corpora, 10_000)
    files = {count: written(reviews[:count], scratch / f"{count}.jsonl") for count in (1, 1_000, 10_000)}
    rows = [
        [title, f"{median(timed(*arguments).wall for _ in range(5)):.2f}"]
        for title, arguments in {"`--help`": ["--help"], "`analyze`, 1 review": ["analyze", files[1]]}.items()
    ]
    for count in (1_000, 10_000):
        commands = {
            "analyze --model starter": ["analyze", files[count], "--model", "starter"],
            "train": ["train", files[count], "--out", scratch / f"{count}.model"],
        }
        rows += [[f"`{title}`, {count:,} reviews", f"{timed(*each).wall:.1f}"] for title, each in commands.items()]
    write_table("performance.md", "commands", ["command", "seconds"], rows)
