"""How long the commands that need no running system take, on a small input and on one ten times as large."""

import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.cluster import COMMAND, environment
from benchmarks.speed.reviews import small_and_large, written
from benchmarks.tables import write_columns
from models.review import Review
from trainer.semeval import read_semeval

_GOLD = {"en": "mams-train.xml", "ru": "semeval16-restaurants-ru-train.xml"}


class Timing(NamedTuple):
    wall: float
    cpu: float


def timed(*arguments: object, **settings: object) -> Timing:
    before, start = os.times(), time.monotonic()
    subprocess.run([*COMMAND, *map(str, arguments)], env=environment(settings), stdout=subprocess.DEVNULL, check=True)
    return Timing(time.monotonic() - start, sum(os.times()[2:4]) - sum(before[2:4]))


def _column(lang: str, reviews: list[Review], gold: list[Review], scratch: Path) -> dict[str, str]:
    file, one = written(reviews, scratch / "reviews.jsonl"), written(reviews[:1], scratch / "one.jsonl")
    labelled = written(gold[: len(reviews) // 8], scratch / "gold.jsonl")
    model, tables = scratch / "model", ["--out", scratch / "opinions.xlsx", "--report", scratch / "report.html"]
    commands = {
        "`--help`": ["--help"],
        "`schema`": ["schema", "event"],
        "`prefetch`, all cached": ["prefetch"],
        "`analyze`, one review": ["analyze", one],
        "`analyze --model starter`": ["analyze", file, "--model", "starter"],
        "the same, to a workbook and a report": ["analyze", file, "--model", "starter", *tables],
        "`analyze`, learning from 2,000 on": ["analyze", file],
        "`train`": ["train", file, "--out", model],
        "`evaluate`, an eighth as many labelled reviews": ["evaluate", labelled, "--model", model],
        "`demo FILE`": ["demo", file],
    }
    return {title: f"{timed(*each, lang=lang).wall:.1f}" for title, each in commands.items()}


def measure(corpora: Path, scratch: Path) -> None:
    columns = {
        title: _column(lang, reviews, read_semeval(corpora.parent / "gold" / _GOLD[lang]), scratch)
        for title, (lang, reviews) in small_and_large(corpora).items()
    }
    write_columns("performance.md", "commands", "seconds", columns)
