"""How long the commands that need no running system take, on a small input and on one ten times as large."""

import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.cluster import COMMAND, environment
from benchmarks.speed.reviews import small_and_large, written
from benchmarks.tables import write_columns
from models.cache import cache_dir
from models.review import Review
from trainer.semeval import read_semeval

_GOLD = {"en": "mams-train.xml", "ru": "semeval16-restaurants-ru-train.xml"}
_BUILT = ("loops-", "reader-", "int8-", "vectors-", "edits-")  # the cache's folders that are not downloads


class Timing(NamedTuple):
    wall: float
    cpu: float


def timed(*arguments: object, **settings: object) -> Timing:
    before, start = os.times(), time.monotonic()
    subprocess.run([*COMMAND, *map(str, arguments)], env=environment(settings), stdout=subprocess.DEVNULL, check=True)
    return Timing(time.monotonic() - start, sum(os.times()[2:4]) - sum(before[2:4]))


def _seconds(commands: dict[str, list[object]], **settings: object) -> dict[str, str]:
    return {title: f"{timed(*each, **settings).wall:.1f}" for title, each in commands.items()}


def _starting(lang: str, review: Review, scratch: Path) -> dict[str, str]:
    analyze = ["analyze", written([review], scratch / "one.jsonl")]
    (fresh := scratch / f"cache-{lang}").mkdir()
    for download in cache_dir().iterdir():
        if not download.name.startswith(_BUILT):
            (fresh / download.name).symlink_to(download)
    timed("prefetch", lang=lang)
    commands = {"`--help`": ["--help"], "`schema`": ["schema", "event"], "`prefetch`, all cached": ["prefetch"]}
    first_use = _seconds({"the same at first use, without the downloads": analyze}, lang=lang, cache_dir=fresh)
    return _seconds(commands | {"`analyze`, one review": analyze}, lang=lang) | first_use


def _working(lang: str, reviews: list[Review], gold: list[Review], scratch: Path) -> dict[str, str]:
    file = written(reviews, scratch / "reviews.jsonl")
    labelled = written(gold[: len(reviews) // 8], scratch / "gold.jsonl")
    model, tables = scratch / "model", ["--out", scratch / "opinions.xlsx", "--report", scratch / "report.html"]
    commands = {
        "`analyze --model starter`": ["analyze", file, "--model", "starter"],
        "the same, to a workbook and a report": ["analyze", file, "--model", "starter", *tables],
        "`analyze`, which first trains a model": ["analyze", file],
        "`train`": ["train", file, "--out", model],
        "`evaluate`, an eighth as many labelled reviews": ["evaluate", labelled, "--model", model],
        "`demo FILE`": ["demo", file],
    }
    return _seconds(commands, lang=lang)


def measure(corpora: Path, scratch: Path) -> None:
    inputs = small_and_large(corpora)
    starting = {lang: _starting(lang, reviews[0], scratch) for lang, reviews in dict(inputs.values()).items()}
    write_columns("performance.md", "starting", "seconds", starting)
    working = {
        title: _working(lang, reviews, read_semeval(corpora.parent / "gold" / _GOLD[lang]), scratch)
        for title, (lang, reviews) in inputs.items()
    }
    write_columns("performance.md", "commands", "seconds", working)
