"""The records to send, and what they must leave behind."""

import json
import random
import time
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from aspectstream.files.reviews import live_reviews, open_reviews

DAY_MS = 86_400_000
# Of the producers that edit and delete.
_SKEWS_MS = [0, 0, -20_000, 20_000, -3 * 3_600_000]


class Sent(NamedTuple):
    key: str
    value: bytes | None
    timestamp: int
    partition: int = -1  # by the key


class Workload(NamedTuple):
    records: list[Sent]
    texts: dict[str, str | None]  # each id's last text; None if it ends deleted
    invalid: set[str]
    stale: list[str]


def workload(path: Path, size: int, seed: int) -> Workload:
    """After a review there may come a duplicate, an edit, a deletion, a stale copy or an invalid record.

    The first tenth is a backfill, stamped 60 days ago.
    """
    rng = random.Random(seed)
    reviews = list(islice(cycle(live_reviews([open_reviews(path)])), size))
    start = int(time.time() * 1000) - 3_600_000
    made = Workload([], {}, set(), [])

    def send(key: str, fields: dict[str, object] | None, skew_ms: int = 0) -> None:
        value = None if fields is None else json.dumps({"id": key, **fields}).encode()
        age_ms = 60 * DAY_MS if len(made.records) < size / 10 else 0
        made.records.append(Sent(key, value, start + len(made.records) - age_ms + skew_ms))

    def write(key: str, text: str, skew_ms: int = 0, **fields: object) -> None:
        send(key, {"text": text, **fields}, skew_ms)
        made.texts[key] = text

    for number, review in enumerate(reviews):
        write(f"r{number}", review.text, rating=review.rating, item=review.item, time=f"2026-{1 + number % 12:02}-15")
        # Half of these follow their review closely, so that both fall in one batch.
        earlier = f"r{rng.randint(rng.choice([0, max(0, number - 20)]), number)}"
        match rng.choices(["", "duplicate", "edit", "delete", "stale", "invalid"], [82, 5, 6, 4, 2, 1])[0]:
            case "duplicate":
                made.records.append(made.records[-1])
            case "edit":
                write(earlier, rng.choice(reviews).text, rng.choice(_SKEWS_MS))
            case "delete":
                send(earlier, rng.choice([None, {"deleted": True}]), rng.choice(_SKEWS_MS))
                made.texts[earlier] = None
            case "stale":
                send(earlier, {"text": rng.choice(reviews).text}, -90 * DAY_MS)
                made.stale.append(earlier)
            case "invalid":
                send(f"bad{number}", {"text": review.text, "rating": 9})
                made.invalid.add(f"bad{number}")
    return made
