"""What the trainer's jobs read from Redis."""

import logging
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import asdict, replace

from models.catalog import Declaration, ModelInfo, lineage_of
from models.keys import key_of
from models.parsed import ParsedReview
from models.snapshot import Snapshot, SnapshotError, load_starter
from streams.retraining.new_themes import Recent
from streams.settings import Settings
from streams.state.aspect_edits import waiting_in
from streams.state.clients import Redis
from streams.state.ledger import read_corpus, read_counts, read_parsed, read_recent
from streams.state.lineage import former_versions
from streams.state.store import Keys
from streams.state.versions import is_starter, predecessor, version_order
from trainer.aspects.register import Listed, recalling, referred_to
from trainer.corpus import Corpus
from trainer.counts import CoModifications
from trainer.material import Material
from trainer.quotas import quotas

log = logging.getLogger(__name__)

_LATEST_OF_ONE, _LATEST_OF_ALL = 2_000, 4_000
_HISTORY = 15_000  # reviews whose words tell what is usual


def read_materials(settings: Settings, redis: Redis) -> list[Material]:
    keys, materials = Keys(settings.redis_prefix), []
    for corpus in read_corpora(settings, redis):
        labelled = read_corpus(redis, keys.labels, corpus.lang)
        labels = Corpus.from_parsed(corpus.lang, labelled) if labelled else None
        materials.append(Material(corpus, CoModifications(read_counts(redis, keys, corpus.lang)), labels))
    return materials


def read_corpora(settings: Settings, redis: Redis, budget: int | None = None) -> list[Corpus]:
    """Each language within its quota. A sample is the same each time, so that two trials compare."""
    keys, corpora = Keys(settings.redis_prefix), []
    sizes = {lang: redis.hlen(keys.corpus(lang)) for lang in settings.served_languages}
    for lang, quota in quotas(sizes, budget).items():
        ids = sorted(redis.hkeys(keys.corpus(lang)), key=lambda id_: key_of(id_.decode()))
        corpora.append(Corpus.from_parsed(lang, read_parsed(redis, keys, lang, ids[:quota])))
    return corpora


def read_latest(settings: Settings, redis: Redis) -> list[Recent]:
    """Of the languages that have any."""
    return [
        Recent(Corpus(lang, reviews), [review.id for review in reviews])
        for lang, reviews in read_arrivals(settings, redis, _LATEST_OF_ONE, _LATEST_OF_ALL).items()
    ]


def read_arrivals(
    settings: Settings, redis: Redis, of_one: int = _HISTORY, of_all: int = _HISTORY
) -> dict[str, list[ParsedReview]]:
    """For each language that has any, its reviews from the last to arrive on."""
    keys, arrivals = Keys(settings.redis_prefix), {}
    sizes = {lang: min(redis.llen(keys.recent(lang)), of_one) for lang in settings.served_languages}
    for lang, quota in quotas(sizes, of_all).items():
        if quota and (reviews := list(map(ParsedReview.from_bytes, read_recent(redis, keys, lang, quota)))):
            arrivals[lang] = reviews
    return arrivals


def read_serving(redis: Redis, keys: Keys, lineage: str, *, latest: int | None = None) -> tuple[str, Snapshot]:
    """The version that Redis names, and the snapshot that workers serve for it, with what other versions describe."""
    base = (redis.hget(keys.serving, lineage) or b"").decode()
    snapshot = _nearest_readable(redis, keys, lineage, base)
    return base, replace(snapshot, info=recalling(snapshot.info, _catalog(redis, keys, lineage, latest).values()))


def read_abandoned(redis: Redis, keys: Keys, serving: ModelInfo) -> list[Snapshot]:
    """The stored snapshots that a rollback left behind: those that the serving one does not descend from."""
    others = _catalog(redis, keys, serving.lang)
    version: str | None = serving.version
    while version in others:
        version = others.pop(version).previous
    snapshots = []
    for other in others:
        with suppress(SnapshotError):  # only the latest are kept
            snapshots.append(Snapshot.from_bytes(redis.get(keys.snapshot(other)) or b""))
    return snapshots


def read_former(settings: Settings, redis: Redis) -> list[Snapshot]:
    """Without the declarations that their user had already taken back."""
    keys, snapshots = Keys(settings.redis_prefix), []
    for lineage in map(lineage_of, former_versions(settings, redis)):
        (_, old), waiting = read_serving(redis, keys, lineage), waiting_in(redis, keys, lineage)
        aspects = _undeclared(old.info.aspects, waiting.undeclare)
        themes = _undeclared(old.info.themes, waiting.themes.undeclare)
        snapshots.append(replace(old, info=replace(old.info, aspects=aspects, themes=themes)))
    return snapshots


def _undeclared(entries: Sequence[Listed], references: Sequence[str]) -> list[Listed]:
    ids = {entry.id for reference in references for entry in referred_to(entries, reference)}
    return [replace(entry, **asdict(Declaration())) if entry.id in ids else entry for entry in entries]


def _catalog(redis: Redis, keys: Keys, lineage: str, latest: int | None = None) -> dict[str, ModelInfo]:
    """A lineage's descriptions by version, the latest first."""
    versions = [name.decode() for name in redis.hkeys(keys.catalog) if name.startswith(f"{lineage}-".encode())]
    return {
        version: msgspec.json.decode(redis.hget(keys.catalog, version) or b"", type=ModelInfo)
        for version in sorted(versions, key=version_order, reverse=True)[:latest]
    }


def _nearest_readable(redis: Redis, keys: Keys, lineage: str, version: str | None) -> Snapshot:
    while version and not is_starter(version):
        try:
            return Snapshot.from_bytes(redis.get(keys.snapshot(version)) or b"")
        except SnapshotError as error:
            log.error("Cannot load model %s, so its predecessor is built on: %s", version, error)
        version = predecessor(redis.hget(keys.catalog, version))
    return load_starter(lineage)
