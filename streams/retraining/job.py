"""Runs in the training process: reads Redis and makes a candidate, by training or by editing. It writes nothing."""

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
from streams.settings import Settings
from streams.state.ledger import read_corpus, read_counts
from streams.state.store import Keys, connect
from streams.state.versions import Candidate, is_starter, predecessor, version_order
from streams.stats import Conclusion
from trainer.errors import OptionError

# The scheduler imports this module to name its functions, so the heavy imports wait until they are called.
if TYPE_CHECKING:
    from models.snapshot import Snapshot

log = logging.getLogger(__name__)


class Result(Struct, frozen=True):
    """Only an accepted result has a candidate."""

    outcome: Conclusion
    reason: str
    candidate: Candidate | None = None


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
    if edits.declare and settings.method == "paper":
        raise OptionError(f"The paper's method cannot declare aspects. Remove [declare] from {settings.aspects}.")
    return edits


def train_candidate(settings: Settings, lang: str, version: str) -> Result:
    from trainer.corpus import Corpus, CorpusTooSmallError
    from trainer.counts import CoModifications
    from trainer.gate import judge
    from trainer.options import TrainOptions
    from trainer.stars import about_stars
    from trainer.training import train

    keys, pipeline, edits = Keys(settings.redis_prefix), settings.pipelines.get(lang), configured_edits(settings)
    try:
        with connect(settings) as redis:
            corpus = Corpus.from_parsed(lang, read_corpus(redis, keys, lang))
            counts = CoModifications(read_counts(redis, keys, lang))
            labelled = read_corpus(redis, keys.labels, lang)
            edits = with_waiting_declarations(settings, redis, lang, edits)
            base, serving = _serving(redis, keys, lang)
            abandoned = _abandoned(redis, keys, serving.info)
        options = TrainOptions(version=version, method=settings.method, pipeline=pipeline, edits=edits)
        labels = Corpus.from_parsed(lang, labelled) if labelled else None
        snapshot = train(corpus, counts, options, previous=serving, abandoned=abandoned, labels=labels)
    except CorpusTooSmallError as error:
        return Result("too_few_reviews", str(error))
    decision = judge(snapshot, serving, corpus, labels, pipeline=pipeline)
    reason = f"{decision.reason}. {about_stars(snapshot.info)}" if snapshot.info.ratings_set_aside else decision.reason
    if not decision.accepted:
        return Result("rejected", reason)
    return Result("accepted", reason, _candidate(snapshot, base))


def edit_candidate(settings: Settings, lang: str, version: str, edits: AspectEdits) -> Result:
    """The serving model with other aspects. No polarity changes, so the gate is not asked."""
    from trainer.edits import apply_edits

    with connect(settings) as redis:
        base, serving = _serving(redis, Keys(settings.redis_prefix), lang)
    unchanged = AspectChanges(kept=[aspect.id for aspect in serving.info.active])
    # Renamed afterwards, so that a refusal names the version that the user knows.
    edited = apply_edits(replace(serving, info=replace(serving.info, changes=unchanged)), edits)
    info = replace(edited.info, version=version, previous=serving.version)
    return Result("accepted", "edited", _candidate(replace(edited, info=info), base))


def _candidate(snapshot: "Snapshot", base: str) -> Candidate:
    return Candidate(snapshot.to_bytes(), msgspec.json.encode(snapshot.info), base)


def _serving(redis: Any, keys: Keys, lang: str) -> tuple[str, "Snapshot"]:
    """The version that Redis names, and the snapshot that workers serve for it, with every aspect ever described."""
    from trainer.aspects.register import recalling

    base = (redis.hget(keys.serving, lang) or b"").decode()
    snapshot = _nearest_readable(redis, keys, lang, base)
    return base, replace(snapshot, info=recalling(snapshot.info, _catalog(redis, keys, lang).values()))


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


def _catalog(redis: Any, keys: Keys, lang: str) -> dict[str, ModelInfo]:
    """A language's descriptions by version, the latest first."""
    stored = {name.decode(): raw for name, raw in redis.hscan_iter(keys.catalog, match=f"{lang}-*")}
    latest_first = sorted(stored, key=version_order, reverse=True)
    return {version: msgspec.json.decode(stored[version], type=ModelInfo) for version in latest_first}


def _nearest_readable(redis: Any, keys: Keys, lang: str, version: str | None) -> "Snapshot":
    from models.snapshot import Snapshot, SnapshotError, load_starter

    while version and not is_starter(version):
        try:
            return Snapshot.from_bytes(redis.get(keys.snapshot(version)) or b"")
        except SnapshotError as error:
            log.error("Cannot load model %s, so its predecessor is built on: %s", version, error)
        version = predecessor(redis.hget(keys.catalog, version))
    return load_starter(lang)
