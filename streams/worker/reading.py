"""Runs in the analysis process: raw records in, encoded events and Redis changes out."""

import logging
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from dashboard.profile import profile_of
from models.catalog import ModelInfo
from models.event import Event, Revision
from models.process import tune_process
from models.review import Deletion, InvalidReviewError, Review
from streams.logs import describe_failure
from streams.records import Accepted, Origin, Record, RecordOutcome, Rejected, decode_record, model_or_unread
from streams.settings import Settings
from streams.state.corrections import holds_shared_ids
from streams.state.ledger import Change, Original

# The worker imports this module to name its functions, so the heavy imports wait until they are called.
if TYPE_CHECKING:
    from models.analyzer import Analysis, Analyzer

log = logging.getLogger(__name__)

_settings: Settings
_analyzer: "Analyzer"


class UnusableSnapshotError(ValueError):
    """A published snapshot cannot be served. Unlike `SnapshotError`, catching this imports no NumPy."""


def start(settings: Settings, swapped: bytes | None) -> ModelInfo:
    """Load that snapshot, or else the starter."""
    tune_process()
    from models.analyzer import Analyzer
    from models.snapshot import load_starter

    global _settings, _analyzer
    _settings = settings
    starter, languages = load_starter(settings.lineage), settings.served_languages
    _analyzer = Analyzer(starter, languages, default_lang=settings.lang, pipelines=settings.pipelines)
    return _serve(swapped)


def has_compiled() -> bool:
    from models import compilation

    return compilation.has_compiled()


def swap(raw: bytes | None) -> ModelInfo:
    from models.snapshot import SnapshotError

    before = _analyzer.model
    try:
        return _serve(raw)
    except Exception as error:
        _analyzer.swap(before)
        reason = str(error) if isinstance(error, SnapshotError) else describe_failure(error)
        raise UnusableSnapshotError(reason) from None


def _serve(raw: bytes | None) -> ModelInfo:
    from models.sharing import adopting_starters
    from models.snapshot import Snapshot, SnapshotError, load_starter

    snapshot = load_starter(_settings.lineage) if raw is None else Snapshot.from_bytes(raw)
    if snapshot.lang != _settings.lineage:
        raise SnapshotError(f"The snapshot's main language is {snapshot.lang}.")
    languages = _settings.served_languages
    _analyzer.swap(adopting_starters(snapshot, languages))
    # Whatever compiles on first use does so now, and a snapshot that cannot answer dead-letters no review.
    _analyzer.analyze([Review(id="warm-up", text="Good food.", lang=lang) for lang in languages], learn=True)
    return _analyzer.model.info


def profile() -> tuple[str, bytes]:
    """The serving version, and what the dashboard shows of it in each language, as JSON."""
    profiles = [profile_of(_analyzer.model, lang) for lang in _settings.served_languages]
    return _analyzer.model.version, msgspec.json.encode(profiles)


def answer(reviews: Sequence[Review]) -> tuple[list[bytes], float]:
    """Events as JSON, with nothing learned, and the seconds that they took."""
    started = time.monotonic()
    events = [msgspec.json.encode(analysis.event) for analysis in _analyzer.analyze(reviews)]
    return events, time.monotonic() - started


def read_batch(records: Sequence[Record], origin: Origin) -> list[RecordOutcome]:
    """One outcome a record, in order. A record that breaks the analysis is rejected alone."""
    try:
        return _read_together(records, origin)
    except MemoryError:
        raise
    except Exception as error:
        if len(records) > 1:
            return [read_batch([record], origin)[0] for record in records]
        reason = f"analysis failed: {describe_failure(error)}"
        log.error("Record %s: %s", records[0].position, reason)
        return [Rejected(reason)]


def _read_together(records: Sequence[Record], origin: Origin) -> list[RecordOutcome]:
    decoded = [_decode(record, origin) for record in records]
    reviews = [each for each in decoded if isinstance(each, Review)]
    analyses = iter(_analyzer.analyze(reviews, learn=origin != "stored"))
    conclude = {"labels": _label_outcome, "stored": _rescored_outcome}.get(origin, _review_outcome)
    return [
        conclude(each, next(analyses), record) if isinstance(each, Review) else each
        for record, each in zip(records, decoded, strict=True)
    ]


def _decode(record: Record, origin: Origin) -> Review | RecordOutcome:
    try:
        decoded = decode_record(record, origin, _settings)
    except InvalidReviewError as error:
        return Rejected(str(error))
    return Accepted(Change.of_deletion(decoded.id, record.revision)) if isinstance(decoded, Deletion) else decoded


def _review_outcome(review: Review, analysis: "Analysis", record: Record) -> RecordOutcome:
    event = analysis.event
    change = Change.of_review(
        review.id,
        record.revision,
        lang=event.lang,
        counts=analysis.counts,
        parsed=analysis.parsed,
        model=model_or_unread(event.model, event.lang),
    )
    return _with_event(change, event, record.revision)


def _rescored_outcome(review: Review, analysis: "Analysis", record: Record) -> RecordOutcome:
    event = analysis.event
    change = Change.of_rescore(review.id, record.revision, model_or_unread(event.model, event.lang))
    return _with_event(change, event, record.revision)


def _with_event(change: Change, event: Event, revision: Revision) -> Accepted:
    return Accepted(
        change,
        msgspec.json.encode(msgspec.structs.replace(event, revision=revision)),
        provisional_model=event.model if event.provisional else None,
        sentences=len(event.sentences),
        with_aspect=sum(1 for sentence in event.sentences if sentence.aspects),
    )


def _label_outcome(review: Review, analysis: "Analysis", record: Record) -> RecordOutcome:
    if analysis.parsed is None:
        return Rejected("the labelled review's language is not switched on; add it to the languages setting")
    parsed = analysis.parsed
    has_shared_ids = holds_shared_ids(review, is_of_former_lineage=analysis.event.lang in record.former_lineages)
    if not has_shared_ids:
        from models.parsed import ParsedReview

        parsed = msgspec.structs.replace(ParsedReview.from_bytes(parsed), has_shared_ids=False).to_bytes()
    change = Change.of_review(review.id, record.revision, lang=analysis.event.lang, counts={}, parsed=parsed)
    return Accepted(change.with_text(Original(review, has_shared_ids=has_shared_ids)))
