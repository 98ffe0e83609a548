import logging
import sys
from collections.abc import Sequence
from typing import Literal

import msgspec

from aspectstream.client.http import Worker, with_query
from aspectstream.errors import CommandError
from streams.worker.dead_letters import LetterReport

log = logging.getLogger(__name__)


def list_dead_letters(worker: Worker, positions: Sequence[str]) -> None:
    for letter in worker.lines(with_query("/dead-letters", position=positions), LetterReport):
        sys.stdout.buffer.write(msgspec.json.encode(letter) + b"\n")


def resolve_dead_letters(worker: Worker, how: Literal["resend", "discard"], positions: Sequence[str]) -> None:
    resolved, failed = set[str](), set[str]()
    for letter in worker.lines(with_query(f"/dead-letters/{how}", position=positions), LetterReport, method="POST"):
        (resolved if letter.resolved else failed).add(letter.position)
        if not letter.resolved:
            log.warning("%s: %s", letter.position, letter.reason)
    log.info("Resolved: %s", f"{len(resolved):,}")
    if unknown := set(positions) - resolved - failed:
        raise CommandError(f"There is no unresolved dead letter at {', '.join(sorted(unknown))}.")
    if failed:
        raise CommandError(f"Dead letters that still fail: {len(failed):,}. They stay listed.")
