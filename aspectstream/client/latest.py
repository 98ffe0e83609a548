"""Each review's current event, out of a topic that also holds repeats, earlier revisions and deletions."""

import logging
import sqlite3
from collections.abc import Generator
from contextlib import closing

import msgspec
from msgspec.structs import astuple

from aspectstream.client.topics import headers_of, read_events_to_end
from aspectstream.errors import CommandError
from dashboard.records import read_record
from models.event import Event
from streams.records import revision_header
from streams.settings import Settings

log = logging.getLogger(__name__)

_TABLE = "CREATE TABLE latest (id TEXT PRIMARY KEY, event, timestamp, partition, offset, sent_to, sent_at)"
# The highest revision wins, and of equal ones the last. Only time orders two partitions, as after some were added.
# Where either record has no revision the comparison is null, and the last wins.
_KEEP = """
INSERT INTO latest VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
SET (event, timestamp, partition, offset, sent_to, sent_at)
  = (excluded.event, excluded.timestamp, excluded.partition, excluded.offset, excluded.sent_to, excluded.sent_at)
WHERE coalesce(
  (excluded.timestamp, excluded.partition, excluded.offset,
   CASE excluded.sent_to WHEN sent_to THEN sent_at ELSE excluded.sent_at END)
  >= (timestamp, partition, offset, sent_at), true)
"""


def latest_events(settings: Settings) -> Generator[Event]:
    """Of the reviews that are not deleted, oldest revision first. None comes until the whole topic has been read."""
    try:
        # With no name it is a temporary file, so that memory does not grow with the topic.
        with closing(sqlite3.connect("")) as kept:
            kept.execute(_TABLE)
            kept.executemany(_KEEP, _rows(settings))
            for (event,) in kept.execute(
                "SELECT event FROM latest WHERE event NOT NULL ORDER BY timestamp, partition, offset"
            ):
                yield msgspec.json.decode(event, type=Event)
    except sqlite3.OperationalError as error:
        raise CommandError(f"Cannot keep the events in a temporary file: {error}. TMPDIR names its folder.") from None


def _rows(settings: Settings) -> Generator[tuple[object, ...]]:
    for message in read_events_to_end(settings):
        value = message.value()
        if not (change := read_record(value, key=message.key(), revision=revision_header(headers_of(message)))):
            log.warning("Partition %s, offset %s is not an event", message.partition(), message.offset())
            continue
        revision = astuple(change.revision) if change.revision else (None, None, None)
        event = value if isinstance(change, Event) else None
        yield (change.id, event, *revision, message.partition(), message.timestamp()[1])
