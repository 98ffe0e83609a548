"""The commands that ask a worker about its models, or to edit one or change which serves."""

import logging
import sys
from pathlib import Path
from urllib.parse import quote

import msgspec
from rich.table import Table

from aspectstream.client.http import Worker
from aspectstream.display.console import PlainConsole, printable
from aspectstream.errors import CommandError
from models.catalog import AspectEdits, ModelInfo, ThemeEdits
from streams.stats import Stats
from trainer.declaration_rules import declarations_in

log = logging.getLogger(__name__)


def list_models(worker: Worker) -> None:
    stats = worker.get("/stats", Stats)
    table = Table("version", "state", "after", "method", "reviews", "labels", "aspects", box=None, pad_edge=False)
    for info in worker.get("/models", list[ModelInfo]):
        states = {"serving": stats.models, "pinned": stats.pinned}
        state = ", ".join(name for name, versions in states.items() if info.version in versions.values())
        sizes = (f"{size:,}" for size in (info.reviews, info.labels, len(info.active)))
        table.add_row(*map(printable, (info.version, state, info.previous or "", info.method, *sizes)))
    PlainConsole().print(table)


def show_model(worker: Worker, version: str) -> None:
    info = worker.get(f"/models/{quote(version, safe='')}", ModelInfo)
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(info)) + b"\n")


def edit(worker: Worker, file: Path) -> None:
    edits = _read_edits(file)
    if version := worker.post("/aspects", edits)["version"]:
        log.info("Published %s.", version)
    if not version or declarations_in(edits) != AspectEdits():
        log.info("The trainer takes it from here. `status` shows the outcome.")
        _warn_if_no_trainer(worker)


def preview(worker: Worker, file: Path) -> None:
    edits = _read_edits(file)
    asked = [({"aspect": name}, AspectEdits(declare={name: own})) for name, own in edits.declare.items()]
    asked += [
        ({"theme": name}, AspectEdits(themes=ThemeEdits(declare={name: own})))
        for name, own in edits.themes.declare.items()
    ]
    if not asked:
        raise CommandError(f"{file} declares no aspect and no theme, so there is nothing to preview.")
    for subject, one in asked:
        caught = worker.post("/declarations/preview", one)
        sys.stdout.buffer.write(msgspec.json.encode(subject | caught) + b"\n")
        sys.stdout.buffer.flush()


def _read_edits(file: Path) -> AspectEdits:
    from trainer.options import read_toml

    return read_toml(file, AspectEdits)


def pin(worker: Worker, version: str) -> None:
    _report_pinned(worker.post(f"/models/{quote(version, safe='')}/pin")["pinned"])


def roll_back(worker: Worker) -> None:
    _report_pinned(worker.post("/models/rollback")["pinned"])


def _report_pinned(version: str) -> None:
    log.info("%s is pinned: it serves until `models unpin`. `rescore` applies it to earlier reviews.", version)


def unpin(worker: Worker) -> None:
    worker.post("/models/unpin")
    log.info("Retraining goes on.")


def retrain(worker: Worker) -> None:
    requested = worker.post("/retrain")["requested"]
    log.info("Asked to retrain on the reviews in %s. `status` shows the outcome.", ", ".join(requested))
    _warn_if_no_trainer(worker)


def _warn_if_no_trainer(worker: Worker) -> None:
    if worker.get("/stats", Stats).trainer.state == "absent":
        log.warning("No trainer is running, so the request waits for one.")


def rescore(worker: Worker) -> None:
    log.info("Reviews queued: %s. `status` shows how many are left.", f"{worker.post('/rescore')['queued']:,}")
