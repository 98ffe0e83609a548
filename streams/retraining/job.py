"""Runs in a child process: reads Redis, and makes a candidate or a preview. It writes nothing."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from models.cache import FetchError
from models.catalog import AspectChanges, AspectEdits, ModelInfo
from models.process import tune_process
from streams.logs import describe_failure
from streams.outages import is_outage
from streams.retraining.declarations import with_waiting_declarations
from streams.retraining.new_themes import RECENT_REVIEWS, are_common, new_themes_in
from streams.settings import Settings
from streams.state.ledger import read_corpus, read_counts, read_parsed, read_recent
from streams.state.store import Keys, connect
from streams.state.versions import SNAPSHOTS_KEPT, Candidate, is_starter, predecessor, version_order
from streams.stats import Conclusion
from trainer.declaration_rules import check_limits, check_strict, declares, meanings_of
from trainer.errors import OptionError

# The scheduler imports this module to name its functions, so the heavy imports wait until they are called.
if TYPE_CHECKING:
    from models.snapshot import Snapshot
    from trainer.corpus import Corpus

log = logging.getLogger(__name__)

_PREVIEWED_REVIEWS = 2_000


class Result(Struct, frozen=True):
    """Only an accepted result has a candidate."""

    outcome: Conclusion
    reason: str
    candidate: Candidate | None = None
    wants_recent: bool = False  # the latest reviews should be scored again by the candidate


def run_job(job: Callable[[], Result]) -> Result:
    """Raises only for an outage of Redis."""
    tune_process()
    try:
        return job()
    except (FetchError, OptionError) as error:
        return Result("failed", str(error))
    except Exception as error:
        if is_outage(error):
            raise
        return Result("failed", describe_failure(error))


def configured_edits(settings: Settings) -> AspectEdits:
    """Read for each training, so that a change to the file needs no restart."""
    if settings.aspects is None:
        return AspectEdits()
    from trainer.options import read_toml

    try:
        edits = read_toml(settings.aspects, AspectEdits)
    except OSError as error:
        raise OptionError(f"Cannot read {settings.aspects}, named by the setting aspects: {error.strerror}.") from None
    if declares(edits) and settings.method == "paper":
        raise OptionError(
            f"The paper's method cannot declare aspects or themes. Remove [declare] from {settings.aspects}, "
            "with any strict and [themes.declare]."
        )
    try:
        check_limits(edits)
    except OptionError as error:
        raise OptionError(f"Cannot use {settings.aspects}: {error}") from None
    return edits


def train_candidate(settings: Settings, lang: str, version: str) -> Result:
    from trainer.corpus import Corpus, CorpusTooSmallError
    from trainer.counts import CoModifications
    from trainer.material import Material
    from trainer.options import TrainOptions
    from trainer.retraining import retrain

    keys, edits = Keys(settings.redis_prefix), configured_edits(settings)
    try:
        with connect(settings) as redis:
            corpus = Corpus.from_parsed(lang, read_corpus(redis, keys, lang))
            counts = CoModifications(read_counts(redis, keys, lang))
            labelled = read_corpus(redis, keys.labels, lang)
            edits = with_waiting_declarations(settings, redis, lang, edits)
            base, serving = _serving(redis, keys, lang)
            abandoned = _abandoned(redis, keys, serving.info)
        check_strict(edits, serving.info)
        options = TrainOptions(version=version, method=settings.method, pipelines=settings.pipelines, edits=edits)
        labels = Corpus.from_parsed(lang, labelled) if labelled else None
        snapshot, accepted, reason = retrain([Material(corpus, counts, labels)], options, serving, abandoned=abandoned)
    except CorpusTooSmallError as error:
        return Result("too_few_reviews", str(error))
    if not accepted:
        return Result("rejected", reason)
    del corpus, counts
    return Result("accepted", reason, _candidate(snapshot, base), _wants_recent(settings, snapshot, serving.info))


def _wants_recent(settings: Settings, snapshot: "Snapshot", previous: ModelInfo) -> bool:
    # The starter's answers are all scored again anyway.
    if not settings.rescores_recent or (previous.provisional and settings.rescore_provisional):
        return False
    if meanings_of(snapshot.info) != meanings_of(previous):
        return True
    with connect(settings) as redis:
        recent, newest_first = _recent(redis, Keys(settings.redis_prefix), snapshot.lang)
    return are_common(new_themes_in(recent, newest_first, snapshot, previous))


def themed_candidate(settings: Settings, lang: str, version: str) -> Result:
    """The serving model with the new themes of the latest reviews. No polarity changes, so the gate is not asked."""
    from trainer.themes.discovery import with_new_themes

    keys = Keys(settings.redis_prefix)
    with connect(settings) as redis:
        base, serving = _serving(redis, keys, lang, latest=SNAPSHOTS_KEPT)
        recent, newest_first = _recent(redis, keys, lang)
    serving = _unchanged(serving)
    themed = with_new_themes(serving, [recent], settings.pipelines) or serving
    if not are_common(found := new_themes_in(recent, newest_first, themed, serving.info)):
        return Result("rejected", "no new theme is common")
    # A problem that has come back forms no new cluster, since its dormant theme still takes its opinions.
    new = set[str]().union(*found)
    themes = [replace(theme, dormant=False) if theme.id in new else theme for theme in themed.info.themes]
    candidate = _successor(replace(themed, info=replace(themed.info, themes=themes)), version, base)
    # By id, since the log holds no reviewer's words.
    return Result("accepted", ", ".join(sorted(new)), candidate, settings.rescores_recent)


def edit_candidate(settings: Settings, lang: str, version: str, edits: AspectEdits) -> Result:
    """The serving model with other aspects or themes. No polarity changes, so the gate is not asked."""
    from trainer.edits import apply_edits

    with connect(settings) as redis:
        base, serving = _serving(redis, Keys(settings.redis_prefix), lang)
    return Result("accepted", "edited", _successor(apply_edits(_unchanged(serving), edits), version, base))


def preview(settings: Settings, lang: str, edits: AspectEdits) -> bytes:
    """What one declaration would catch in a sample of the corpus, as JSON."""
    tune_process()
    from models.keys import key_of
    from trainer.corpus import Corpus, CorpusTooSmallError
    from trainer.preview import caught_by

    keys = Keys(settings.redis_prefix)
    with connect(settings) as redis:
        serving = _nearest_readable(redis, keys, lang, (redis.hget(keys.serving, lang) or b"").decode())
        # The same sample each time, so that two wordings compare.
        ids = sorted(redis.hkeys(keys.corpus(lang)), key=lambda id_: key_of(id_.decode()))[:_PREVIEWED_REVIEWS]
        corpus = Corpus.from_parsed(lang, read_parsed(redis, keys, lang, ids))
    if not corpus:
        raise OptionError("There are no reviews to try it on yet.")
    try:
        return msgspec.json.encode(caught_by(edits, serving, [corpus], settings.pipelines))
    except CorpusTooSmallError as error:
        raise OptionError(f"There are too few reviews to try it on yet. {error}") from None


def _recent(redis: Any, keys: Keys, lang: str) -> tuple["Corpus", list[str]]:
    """The latest reviews, and their ids from the newest on."""
    from models.parsed import ParsedReview
    from trainer.corpus import Corpus

    reviews = list(map(ParsedReview.from_bytes, read_recent(redis, keys, lang, RECENT_REVIEWS)))
    return Corpus(lang, reviews), [review.id for review in reviews]


def _unchanged(serving: "Snapshot") -> "Snapshot":
    """It keeps its version for now, so that a refusal names the one that the user knows."""
    changes = AspectChanges(kept=[aspect.id for aspect in serving.info.active])
    return replace(serving, info=replace(serving.info, changes=changes))


def _successor(changed: "Snapshot", version: str, base: str) -> Candidate:
    return _candidate(replace(changed, info=replace(changed.info, version=version, previous=changed.version)), base)


def _candidate(snapshot: "Snapshot", base: str) -> Candidate:
    return Candidate(snapshot.to_bytes(), msgspec.json.encode(snapshot.info), base)


def _serving(redis: Any, keys: Keys, lang: str, *, latest: int | None = None) -> tuple[str, "Snapshot"]:
    """The version that Redis names, and the snapshot that workers serve for it, with what other versions describe."""
    from trainer.aspects.register import recalling

    base = (redis.hget(keys.serving, lang) or b"").decode()
    snapshot = _nearest_readable(redis, keys, lang, base)
    return base, replace(snapshot, info=recalling(snapshot.info, _catalog(redis, keys, lang, latest).values()))


def _abandoned(redis: Any, keys: Keys, serving: ModelInfo) -> list["Snapshot"]:
    """The stored snapshots that a rollback left behind: those that the serving one does not descend from."""
    from models.snapshot import Snapshot, SnapshotError

    others = _catalog(redis, keys, serving.lang)
    version: str | None = serving.version
    while version in others:
        version = others.pop(version).previous
    snapshots = []
    for other in others:
        with suppress(SnapshotError):  # only the latest are kept
            snapshots.append(Snapshot.from_bytes(redis.get(keys.snapshot(other)) or b""))
    return snapshots


def _catalog(redis: Any, keys: Keys, lang: str, latest: int | None = None) -> dict[str, ModelInfo]:
    """A language's descriptions by version, the latest first."""
    versions = [name.decode() for name in redis.hkeys(keys.catalog) if name.startswith(f"{lang}-".encode())]
    return {
        version: msgspec.json.decode(redis.hget(keys.catalog, version), type=ModelInfo)
        for version in sorted(versions, key=version_order, reverse=True)[:latest]
    }


def _nearest_readable(redis: Any, keys: Keys, lang: str, version: str | None) -> "Snapshot":
    from models.snapshot import Snapshot, SnapshotError, load_starter

    while version and not is_starter(version):
        try:
            return Snapshot.from_bytes(redis.get(keys.snapshot(version)) or b"")
        except SnapshotError as error:
            log.error("Cannot load model %s, so its predecessor is built on: %s", version, error)
        version = predecessor(redis.hget(keys.catalog, version))
    return load_starter(lang)
