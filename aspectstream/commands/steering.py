"""What the operator's commands ask of a worker, and how they report its answer."""

import logging
import sys
from collections.abc import Sequence
from urllib.parse import quote, urlencode

import msgspec
from rich.table import Table

from aspectstream.client.http import Worker
from aspectstream.display.console import PlainConsole, printable
from aspectstream.errors import CommandError
from aspectstream.local.valkey import saved_url
from models.catalog import ModelInfo
from streams.settings import Settings
from streams.state.store import Keys, connect
from streams.stats import Stats
from streams.worker.dead_letters import LetterReport

log = logging.getLogger(__name__)


def list_models(worker: Worker) -> None:
    stats = worker.get("/stats", Stats)
    table = Table("version", "state", "after", "method", "reviews", "labels", "aspects", box=None, pad_edge=False)
    for info in worker.get("/models", list[ModelInfo]):
        states = {"serving": stats.models, "pinned": stats.pinned}
        state = ", ".join(name for name, versions in states.items() if info.version in versions.values())
        sizes = (f"{size:,}" for size in (info.reviews, info.labels, len(info.aspects)))
        table.add_row(*map(printable, (info.version, state, info.previous or "", info.method, *sizes)))
    PlainConsole().print(table)


def show_model(worker: Worker, version: str) -> None:
    info = worker.get(f"/models/{quote(version, safe='')}", ModelInfo)
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(info)) + b"\n")


def pin(worker: Worker, version: str) -> None:
    _report_pinned(worker.post(f"/models/{quote(version, safe='')}/pin")["pinned"])


def roll_back(worker: Worker, lang: str | None) -> None:
    _report_pinned(worker.post(_query("/models/rollback", lang=lang))["pinned"])


def _report_pinned(version: str) -> None:
    log.info("%s is pinned: it serves until `models unpin`. `rescore` applies it to earlier reviews.", version)


def unpin(worker: Worker, lang: str | None) -> None:
    log.info("Retraining of %s goes on.", worker.post(_query("/models/unpin", lang=lang))["lang"])


def retrain(worker: Worker, lang: str | None) -> None:
    requested = worker.post(_query("/retrain", lang=lang))["requested"]
    log.info("Asked to retrain %s. `status` shows the outcome.", ", ".join(requested))
    if worker.get("/stats", Stats).trainer.state == "absent":
        log.warning("No trainer is running, so the request waits for one.")


def rescore(worker: Worker) -> None:
    log.info("Reviews queued: %s. `status` shows how many are left.", f"{worker.post('/rescore')['queued']:,}")


def list_dead_letters(worker: Worker, positions: Sequence[str]) -> None:
    for letter in worker.lines(_query("/dead-letters", position=positions), LetterReport):
        sys.stdout.buffer.write(msgspec.json.encode(letter) + b"\n")


def resend_dead_letters(worker: Worker, positions: Sequence[str]) -> None:
    resolved, failed = set[str](), set[str]()
    for letter in worker.lines(_query("/dead-letters/resend", position=positions), LetterReport, method="POST"):
        (resolved if letter.resolved else failed).add(letter.position)
        if not letter.resolved:
            log.warning("%s: %s", letter.position, letter.reason)
    log.info("Resolved: %s", f"{len(resolved):,}")
    if unknown := set(positions) - resolved - failed:
        raise CommandError(f"There is no unresolved dead letter at {', '.join(sorted(unknown))}.")
    if failed:
        raise CommandError(f"Dead letters that still fail: {len(failed):,}. They stay listed.")


def print_token(settings: Settings) -> None:
    token = settings.token
    if not token:
        url = settings.redis or saved_url(settings.data_dir / "valkey")
        with connect(settings.model_copy(update={"redis": url})) as redis:
            token = (redis.get(Keys(settings.redis_prefix).token) or b"").decode()
    if not token:
        raise CommandError("There is no token: none is set, and no worker has listened beyond loopback.")
    print(token)


def _query(path: str, **parameters: str | Sequence[str] | None) -> str:
    return f"{path}?{urlencode({name: value for name, value in parameters.items() if value}, doseq=True)}"
