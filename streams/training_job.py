"""Runs in the training process: reads Redis, trains a candidate and asks the gate. It writes nothing."""

import logging
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct

from models.cache import FetchError
from models.threads import use_one_thread
from streams.children import describe_failure
from streams.ledger import read_corpus, read_counts
from streams.outages import is_outage
from streams.settings import Settings
from streams.store import Keys, connect
from streams.versions import Candidate

# The scheduler imports this module to name its function, so the heavy imports wait until it is called.
if TYPE_CHECKING:
    from models.snapshot import Snapshot

log = logging.getLogger(__name__)

Conclusion = Literal["accepted", "rejected", "too_few_reviews", "failed"]


class Result(Struct, frozen=True):
    outcome: Conclusion
    reason: str
    candidate: Candidate | None = None


def train_candidate(settings: Settings, lang: str, version: str) -> Result:
    """Only an accepted result has a candidate. Raises only for an outage of Redis."""
    use_one_thread()
    try:
        return _train(settings, lang, version)
    except FetchError as error:
        return Result("failed", str(error))
    except Exception as error:
        if is_outage(error):
            raise
        return Result("failed", describe_failure(error))


def _train(settings: Settings, lang: str, version: str) -> Result:
    from trainer.corpus import Corpus, CorpusTooSmallError
    from trainer.counts import CoModifications
    from trainer.gate import judge
    from trainer.options import TrainOptions
    from trainer.training import train

    keys = Keys(settings.redis_prefix)
    try:
        with connect(settings) as redis:
            corpus = Corpus.from_parsed(lang, read_corpus(redis, keys, lang))
            counts = CoModifications(read_counts(redis, keys, lang))
            labelled = read_corpus(redis, keys.labels, lang)
            serving = _serving(redis, keys, lang)
        labels = Corpus.from_parsed(lang, labelled) if labelled else None
        snapshot = train(
            corpus,
            counts,
            TrainOptions(version=version, pipeline=settings.pipelines.get(lang)),
            previous=serving,
            labels=labels,
        )
    except CorpusTooSmallError as error:
        return Result("too_few_reviews", str(error))
    verdict = judge(snapshot, serving, corpus, labels, pipeline=settings.pipelines.get(lang))
    if not verdict.accepted:
        return Result("rejected", verdict.reason)
    return Result("accepted", verdict.reason, Candidate(snapshot.to_bytes(), msgspec.json.encode(snapshot.describe())))


def _serving(redis: Any, keys: Keys, lang: str) -> "Snapshot":
    from models.snapshot import Snapshot, SnapshotError, load_starter

    if version := redis.hget(keys.serving, lang):
        try:
            return Snapshot.from_bytes(redis.get(keys.snapshot(version.decode())) or b"")
        except SnapshotError as error:
            log.error("Cannot load model %s, so training starts from the starter: %s", version.decode(), error)
    return load_starter(lang)
