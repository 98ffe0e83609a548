"""Kafka records on their way in and out, and what each incoming one turns into."""

import json
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct

from models.event import Revision
from models.labels import is_labelled
from models.review import Deletion, InvalidReviewError, Review, decode_review, review_from_fields
from streams.mapping import OWN_FORMAT, decode_foreign, value_at
from streams.settings import Settings
from streams.state.ledger import UNREAD, Change, Header

# The two topics, and two kinds of review that are read back to be scored again. An "unread" one came while its
# language was switched off, so it has yet to join the counts and the corpus.
Origin = Literal["reviews", "labels", "stored", "unread"]

# Where a serializer names a record's schema in a header. On an event, they would name the wrong one.
KEY_SCHEMA_HEADER, VALUE_SCHEMA_HEADER = _SCHEMA_HEADERS = ("__key_schema_id", "__value_schema_id")
_LONGEST_ID_BYTES = 4_000


class Record(Struct, frozen=True, gc=False):
    topic: str
    revision: Revision
    key: bytes | None
    value: bytes | None
    headers: Sequence[Header] = ()
    former_lineages: Sequence[str] = ()
    """Of a label: the languages that had aspect ids of their own when it was written."""

    @property
    def position(self) -> str:
        """Identifies the record for good: the timestamp tells it from one in a topic since made anew."""
        return f"{self.topic}:{self.revision.partition}:{self.revision.offset}:{self.revision.timestamp}"

    @property
    def senders_headers(self) -> list[Header]:
        return [header for header in self.headers if header != OWN_FORMAT and header[0] not in _SCHEMA_HEADERS]


class Outgoing(Struct, frozen=True, gc=False):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: list[Header] = []
    partition: int | None = None
    """By its key, if None."""


class Accepted(Struct, frozen=True, gc=False):
    """A review, a label or a deletion. Only a review has an event."""

    change: Change
    event: bytes | None = None
    provisional_model: str | None = None
    sentences: int = 0
    with_aspect: int = 0


class Rejected(Struct, frozen=True, gc=False):
    reason: str


RecordOutcome = Accepted | Rejected


def decode_record(record: Record, origin: Origin, settings: Settings) -> Review | Deletion:
    if record.value is None:
        if not record.key:
            raise InvalidReviewError("a tombstone needs a key: the id of the review to delete")
        return review_from_fields({"id": _key_text(record.key), "deleted": True}, fallback_id=record.position)
    if origin in ("stored", "unread"):
        return msgspec.json.decode(record.value, type=Review)
    fallback_id = _key_text(record.key) if settings.key_is_id and record.key else record.position
    value = record.value.removeprefix(BOM_UTF8)  # as on the first line of a file piped to a console producer
    if origin == "labels":
        return decode_label(value, fallback_id=fallback_id)
    if OWN_FORMAT in record.headers:
        return decode_review(value, fallback_id=fallback_id)
    return decode_foreign(value, settings, fallback_id=fallback_id)


def decode_label(raw: bytes, *, fallback_id: str) -> Review | Deletion:
    label = decode_review(raw, fallback_id=fallback_id)
    if isinstance(label, Review) and not is_labelled(label):
        raise InvalidReviewError("a labelled review needs at least one target with a polarity, or one opinion")
    return label


def claimed_id(record: Record, settings: Settings) -> str | None:
    """The review that a dead letter is a record of: the id in its value, read leniently, or else its key."""
    found = None
    is_mapped = record.topic != settings.labels_topic and OWN_FORMAT not in record.headers
    with suppress(ValueError, RecursionError):
        fields = json.loads((record.value or b"").decode("utf-8-sig", errors="replace"), strict=False)
        found = value_at(fields, settings.fields.get("id", "id") if is_mapped else "id")
    claimed = str(found).encode(errors="replace") if type(found) in (str, int) else record.key
    return claimed.decode(errors="replace") if claimed and len(claimed) <= _LONGEST_ID_BYTES else None


def _key_text(key: bytes) -> str:
    try:
        return key.decode()
    except UnicodeDecodeError:
        raise InvalidReviewError("the key is used as the review's id, but is not UTF-8") from None


def model_or_unread(model: str | None, lang: str) -> str:
    """An event's model, or which language no model could read."""
    return model or UNREAD + lang


def tombstone(topic: str, review_id: str, revision: Revision, headers: Sequence[Header] = ()) -> Outgoing:
    """Its revision can only travel as a header."""
    return Outgoing(topic, review_id.encode(), None, [*headers, ("revision", msgspec.json.encode(revision))])


def revision_header(headers: Sequence[Header]) -> bytes | None:
    """Of a tombstone. The sender may have had a header of that name too, and ours is the last."""
    return dict(headers).get("revision")


def event_of(record: Record, accepted: Accepted, raised: int | None, topic: str) -> Outgoing:
    """The review's event, or a deletion's tombstone.

    `raised` is the revision's timestamp, where that is not the record's own.
    """
    headers, event = record.senders_headers, accepted.event
    revision = record.revision if raised is None else msgspec.structs.replace(record.revision, timestamp=raised)
    if not event:
        return tombstone(topic, accepted.change.id, revision, headers)
    if raised is not None:
        event = msgspec.json.encode(msgspec.json.decode(event, type=dict[str, msgspec.Raw]) | {"revision": revision})
    return Outgoing(topic, accepted.change.id.encode(), event, headers)
