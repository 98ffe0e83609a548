"""Reads what is on the events topic, where anyone may have written anything."""

import msgspec
from msgspec import Struct

from models.event import Event, Revision
from models.review import MAX_TEXT_LENGTH, is_too_deep


class Removal(Struct, frozen=True):
    """A review's deletion."""

    id: str
    revision: Revision | None = None


class _DeletionLine(Struct, frozen=True):
    id: str
    deleted: bool


_decode_event = msgspec.json.Decoder(Event).decode


def read_record(
    value: bytes | None, *, key: bytes | None = None, revision: bytes | None = None
) -> Event | Removal | None:
    """None for a record that is neither an event nor a deletion. `revision` is a tombstone's header."""
    try:
        if value is None:
            change: Event | Removal = Removal(
                (key or b"").decode(), msgspec.json.decode(revision, type=Revision) if revision else None
            )
        else:
            change = _decode(value)
    except (ValueError, RecursionError):
        return None
    is_sound = change.id and (not change.revision or _fits(change.revision))
    return change if is_sound and (isinstance(change, Removal) or _is_consistent(change)) else None


def _decode(value: bytes) -> Event | Removal:
    try:
        return _decode_event(value)
    except msgspec.ValidationError:
        if not (line := msgspec.json.decode(value, type=_DeletionLine)).deleted:
            raise
        return Removal(line.id)


def _fits(revision: Revision) -> bool:
    return -1 <= revision.timestamp < 2**63 and abs(revision.partition) < 2**31 and abs(revision.offset) < 2**63


def _is_consistent(event: Event) -> bool:
    if event.schema != 1 or (size := len(event.text)) > MAX_TEXT_LENGTH or is_too_deep(event.meta):
        return False
    if event.rating is not None and not 1 <= event.rating <= 5:
        return False
    for opinion in event.opinions:
        if not 0 <= opinion.sentence < len(event.sentences):
            return False
        for span in (event.sentences[opinion.sentence], opinion.target, *opinion.cues):
            if span and not 0 <= span.start <= span.end <= size:
                return False
    return True
