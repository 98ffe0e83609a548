"""Runs in the analysis process: raw records in, encoded events and Redis changes out."""

import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from models.event import Revision
from models.review import Deletion, InvalidReviewError, Review
from models.threads import use_one_thread
from streams.children import describe_failure
from streams.ledger import Change
from streams.records import Accepted, Outcome, Record, Rejected, decode_record
from streams.settings import Settings

# The worker imports this module to name its functions, so the heavy imports wait until they are called.
if TYPE_CHECKING:
    from models.analyzer import Analysis, Analyzer
    from models.snapshot import Snapshot

log = logging.getLogger(__name__)

_analyzer: "Analyzer"


class UnusableSnapshotError(ValueError):
    """A published snapshot cannot be read. Unlike `SnapshotError`, catching this imports no NumPy."""


def start(settings: Settings, swapped: Mapping[str, bytes]) -> dict[str, bytes]:
    """Load each language's snapshot from `swapped`, or else its starter. Returns their descriptions as JSON."""
    use_one_thread()
    from models.analyzer import Analyzer
    from models.snapshot import load_starter

    global _analyzer
    snapshots = [_read(swapped[lang]) if lang in swapped else load_starter(lang) for lang in settings.served_languages]
    _analyzer = Analyzer(snapshots, default_lang=settings.lang, pipelines=settings.pipelines)
    # Whatever loads or compiles on first use does so before the worker says that it is ready.
    _analyzer.analyze([Review(id="warm-up", text="Good food.", lang=each.lang) for each in snapshots], learn=True)
    return {snapshot.lang: msgspec.json.encode(snapshot.describe()) for snapshot in snapshots}


def swap(raw: bytes) -> None:
    _analyzer.swap(_read(raw))


def _read(raw: bytes) -> "Snapshot":
    from models.snapshot import Snapshot, SnapshotError

    try:
        return Snapshot.from_bytes(raw)
    except SnapshotError as error:
        raise UnusableSnapshotError(str(error)) from None


def answer(reviews: Sequence[Review]) -> list[bytes]:
    """Events as JSON, with nothing learned."""
    return [msgspec.json.encode(analysis.event) for analysis in _analyzer.analyze(reviews)]


def read_batch(records: Sequence[Record], *, as_labels: bool, key_is_id: bool) -> list[Outcome]:
    """One outcome a record, in order. A record that breaks the analysis is rejected alone."""
    try:
        return _read_together(records, as_labels, key_is_id)
    except MemoryError:
        raise
    except Exception as error:
        if len(records) > 1:
            return [read_batch([record], as_labels=as_labels, key_is_id=key_is_id)[0] for record in records]
        reason = f"analysis failed: {describe_failure(error)}"
        log.error("Record %s: %s", records[0].position, reason)
        return [Rejected(reason)]


def _read_together(records: Sequence[Record], as_labels: bool, key_is_id: bool) -> list[Outcome]:
    decoded = [_decode(record, key_is_id) for record in records]
    analyses = iter(_analyzer.analyze([each for each in decoded if isinstance(each, Review)], learn=True))
    conclude = _label_outcome if as_labels else _review_outcome
    return [
        conclude(each, next(analyses), record.revision) if isinstance(each, Review) else each
        for record, each in zip(records, decoded, strict=True)
    ]


def _decode(record: Record, key_is_id: bool) -> Review | Outcome:
    try:
        decoded = decode_record(record, key_is_id=key_is_id)
    except InvalidReviewError as error:
        return Rejected(str(error))
    return Accepted(Change.of_deletion(decoded.id, record.revision)) if isinstance(decoded, Deletion) else decoded


def _review_outcome(review: Review, analysis: "Analysis", revision: Revision) -> Outcome:
    change = Change.of_review(
        review, revision, lang=analysis.event.lang, counts=analysis.counts, parsed=analysis.parsed
    )
    return Accepted(change, msgspec.json.encode(msgspec.structs.replace(analysis.event, revision=revision)))


def _label_outcome(review: Review, analysis: "Analysis", revision: Revision) -> Outcome:
    if not any(target.polarity for target in review.targets or ()):
        return Rejected("a labelled review needs at least one target with a polarity")
    if analysis.parsed is None:
        return Rejected("the labelled review's language is not switched on; add it to the languages setting")
    return Accepted(Change.of_review(review, revision, lang=analysis.event.lang, counts={}, parsed=analysis.parsed))
