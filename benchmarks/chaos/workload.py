"""The records to send, and what they must leave behind."""

import json
import random
import time
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from aspectstream.files.reviews import live_reviews, open_reviews


class Sent(NamedTuple):
    key: str
    value: bytes | None
    timestamp: int


class Workload(NamedTuple):
    records: list[Sent]
    texts: dict[str, str | None]  # each id's last text; None if it ends deleted
    invalid: set[str]


def workload(path: Path, size: int, seed: int) -> Workload:
    """After a review there may come a duplicate, an edit, a deletion, a stale replay or an invalid record."""
    rng = random.Random(seed)
    reviews = list(islice(cycle(live_reviews([open_reviews(path)])), size))
    start = int(time.time() * 1000) - 3_600_000
    made = Workload([], {}, set())

    def send(key: str, fields: dict[str, object] | None, *, stale: bool = False) -> None:
        value = None if fields is None else json.dumps({"id": key, **fields}).encode()
        made.records.append(Sent(key, value, start - 1 if stale else start + len(made.records)))

    def write(key: str, text: str, **fields: object) -> None:
        send(key, {"text": text, **fields})
        made.texts[key] = text

    for number, review in enumerate(reviews):
        write(f"r{number}", review.text, rating=review.rating, item=review.item)
        # Half of these follow their review closely, so that both fall in one batch.
        earlier = f"r{rng.randint(rng.choice([0, max(0, number - 20)]), number)}"
        match rng.choices(["", "duplicate", "edit", "delete", "stale", "invalid"], [82, 5, 6, 4, 2, 1])[0]:
            case "duplicate":
                made.records.append(made.records[-1])
            case "edit":
                write(earlier, rng.choice(reviews).text)
            case "delete":
                send(earlier, rng.choice([None, {"deleted": True}]))
                made.texts[earlier] = None
            case "stale":
                send(earlier, {"text": rng.choice(reviews).text}, stale=True)
            case "invalid":
                send(f"bad{number}", {"text": review.text, "rating": 9})
                made.invalid.add(f"bad{number}")
    return made
