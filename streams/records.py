"""Kafka records on their way in and out, and what each incoming one turns into."""

import msgspec
from msgspec import Struct

from models.event import Revision
from models.review import Deletion, InvalidReviewError, Review, decode_review, review_from_fields
from streams.ledger import Change


class Record(Struct, frozen=True, gc=False):
    topic: str
    revision: Revision
    key: bytes | None
    value: bytes | None

    @property
    def position(self) -> str:
        """Identifies the record for good: the timestamp tells it from one in a topic since made anew."""
        return f"{self.topic}:{self.revision.partition}:{self.revision.offset}:{self.revision.timestamp}"


class Outgoing(Struct, frozen=True, gc=False):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes]] = []


class Accepted(Struct, frozen=True, gc=False):
    """A review, a label or a deletion. Only a review has an event."""

    change: Change
    event: bytes | None = None


class Rejected(Struct, frozen=True, gc=False):
    reason: str


Outcome = Accepted | Rejected


def decode_record(record: Record, *, key_is_id: bool) -> Review | Deletion:
    if record.value is None:
        if not record.key:
            raise InvalidReviewError("a tombstone needs a key: the id of the review to delete")
        return review_from_fields({"id": _key_text(record.key), "deleted": True}, fallback_id=record.position)
    fallback_id = _key_text(record.key) if key_is_id and record.key else record.position
    return decode_review(record.value, fallback_id=fallback_id)


def _key_text(key: bytes) -> str:
    try:
        return key.decode()
    except UnicodeDecodeError:
        raise InvalidReviewError("the key is used as the review's id, but is not UTF-8") from None


def event_of(record: Record, accepted: Accepted, topic: str) -> Outgoing:
    """The review's event, or a deletion's tombstone, whose revision can only travel as a header."""
    headers = [] if accepted.event else [("revision", msgspec.json.encode(record.revision))]
    return Outgoing(topic, accepted.change.id.encode(), accepted.event, headers)


def dead_letter_of(record: Record, reason: str, topic: str, *, with_original: bool = True) -> Outgoing:
    """The record's own key and value, so that it can be sent again as it is, with the rest in headers."""
    facts = {"reason": reason[:1_000], "topic": record.topic, **msgspec.structs.asdict(record.revision)}
    headers = [(name, str(fact).encode(errors="replace")) for name, fact in facts.items()]
    if with_original:
        # aiokafka refuses a record with neither key nor value.
        key = b"" if record.key is None and record.value is None else record.key
        return Outgoing(topic, key, record.value, headers)
    return Outgoing(topic, None, b"", [*headers, ("omitted", b"true")])
