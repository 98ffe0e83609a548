"""What the trainer's jobs read from Redis."""

import logging
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from models.catalog import ModelInfo
from models.keys import key_of
from models.parsed import ParsedReview
from models.snapshot import Snapshot, SnapshotError, load_starter
from streams.retraining.new_themes import LatestReviews
from streams.settings import Settings
from streams.state.connection import State
from streams.state.ledger import (
    corpus_ids,
    corpus_size,
    count_recent,
    read_corpus,
    read_counts,
    read_parsed,
    read_recent,
)
from streams.state.versions import (
    is_starter,
    predecessor,
    serving_version,
    stored_description,
    stored_snapshot,
    versions_of,
)
from trainer.aspects.register import recalling
from trainer.corpus import Corpus
from trainer.counts import CoModifications
from trainer.material import Material
from trainer.quotas import quotas

log = logging.getLogger(__name__)

_LATEST_OF_ONE, _LATEST_OF_ALL = 2_000, 4_000
_HISTORY = 15_000  # reviews whose words tell what is usual


def read_materials(settings: Settings, state: State) -> list[Material]:
    materials = []
    for corpus in read_corpora(settings, state):
        labelled = read_corpus(state.labels, corpus.lang)
        labels = Corpus.from_parsed(corpus.lang, labelled) if labelled else None
        materials.append(Material(corpus, CoModifications(read_counts(state, corpus.lang)), labels))
    return materials


def read_corpora(settings: Settings, state: State, budget: int | None = None) -> list[Corpus]:
    """Each language within its quota. A sample is the same each time, so that two trials compare."""
    corpora = []
    sizes = {lang: corpus_size(state, lang) for lang in settings.served_languages}
    for lang, quota in quotas(sizes, budget).items():
        ids = sorted(corpus_ids(state, lang), key=lambda id_: key_of(id_.decode()))
        corpora.append(Corpus.from_parsed(lang, read_parsed(state, lang, ids[:quota])))
    return corpora


def read_latest(settings: Settings, state: State) -> list[LatestReviews]:
    """Of the languages that have any."""
    return [
        LatestReviews(Corpus(lang, reviews), [review.id for review in reviews])
        for lang, reviews in read_arrivals(settings, state, _LATEST_OF_ONE, _LATEST_OF_ALL).items()
    ]


def read_arrivals(
    settings: Settings, state: State, of_one: int = _HISTORY, of_all: int = _HISTORY
) -> dict[str, list[ParsedReview]]:
    """For each language that has any, its reviews from the last to arrive on."""
    arrivals = {}
    sizes = {lang: min(count_recent(state, lang), of_one) for lang in settings.served_languages}
    for lang, quota in quotas(sizes, of_all).items():
        if quota and (reviews := list(map(ParsedReview.from_bytes, read_recent(state, lang, quota)))):
            arrivals[lang] = reviews
    return arrivals


def read_serving(state: State, lineage: str, *, latest: int | None = None) -> tuple[str, Snapshot]:
    """The version that Redis names, and the snapshot that workers serve for it, with what other versions describe."""
    base = serving_version(state, lineage)
    snapshot = _nearest_readable(state, lineage, base)
    return base, replace(snapshot, info=recalling(snapshot.info, _catalog(state, lineage, latest).values()))


def read_abandoned(state: State, serving: ModelInfo) -> list[Snapshot]:
    """The stored snapshots that a rollback left behind: those that the serving one does not descend from."""
    others = _catalog(state, serving.lang)
    version: str | None = serving.version
    while version in others:
        version = others.pop(version).previous
    snapshots = []
    for other in others:
        with suppress(SnapshotError):  # only the latest are kept
            snapshots.append(Snapshot.from_bytes(stored_snapshot(state, other)))
    return snapshots


def _catalog(state: State, lineage: str, latest: int | None = None) -> dict[str, ModelInfo]:
    """A lineage's descriptions by version, the latest first."""
    return {
        version: msgspec.json.decode(stored_description(state, version) or b"", type=ModelInfo)
        for version in versions_of(state, lineage)[:latest]
    }


def _nearest_readable(state: State, lineage: str, version: str | None) -> Snapshot:
    while version and not is_starter(version):
        try:
            return Snapshot.from_bytes(stored_snapshot(state, version))
        except SnapshotError as error:
            log.error("Cannot load model %s, so its predecessor is built on: %s", version, error)
        version = predecessor(stored_description(state, version))
    return load_starter(lineage)
