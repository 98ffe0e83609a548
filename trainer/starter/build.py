"""Trains a starter: the usual trainer, on knowledge fresh from the teachers and with a list of general aspects."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from models.aspects import NO_ASPECT
from models.catalog import AspectChanges, AspectEdits
from models.keys import Table
from models.languages import LANGUAGES
from models.sentiment.reading import Sentiment
from models.snapshot import Snapshot
from trainer.aspects.lineage import Heritage
from trainer.corpus import Corpus
from trainer.counts import CoModifications
from trainer.options import Method, TrainOptions, read_toml
from trainer.stars import star_tones
from trainer.training import train_on_knowledge

_REVIEWS_A_SOURCE = 4_000  # for aspects, where no domain should crowd out another
_TOPICS_A_SOURCE = 12
_CLAIM = {"sentences": 0.52, "word vectors": 0.68}  # means of word vectors all resemble one another


def build_starter(sources: list[Corpus], knowledge: Sentiment, version: str, *, threads: int, seed: int) -> Snapshot:
    lang = sources[0].lang
    balanced = Corpus(lang, [review for source in sources for review in source.sample(_REVIEWS_A_SOURCE).reviews])
    counts = sources[0].split()[0].counts()
    for source in sources[1:]:
        counts.update(source.split()[0].counts())
    edits = read_toml(Path(__file__).parent / "aspects" / f"{lang}.toml", AspectEdits)
    method = Method(topics=_TOPICS_A_SOURCE * len(sources), claim=_CLAIM[LANGUAGES[lang].encoder])
    options = TrainOptions(version=version, method=method, threads=threads, seed=seed, edits=edits)
    teaching, held_out = balanced.split()
    stars = star_tones(teaching.stars)
    snapshot = train_on_knowledge(
        teaching, held_out, stars, CoModifications(counts), knowledge, options, Heritage(), None, None
    )
    return _generalised(snapshot, len(edits.declare))


def _generalised(snapshot: Snapshot, listed: int) -> Snapshot:
    """The listed aspects come first, and the hidden ones last among them. Their clusters stay, with no aspect.

    A cluster that no listed aspect claimed is dropped, so that its sentences go to the nearest that is left.
    """
    aspects = [aspect for aspect in snapshot.info.aspects[:listed] if not aspect.hidden]
    tagger = snapshot.tagger
    kept = tagger.aspect_of_cluster < listed
    tagger = replace(
        tagger,
        word_weights=Table(tagger.word_weights.keys, np.ascontiguousarray(tagger.word_weights.values[:, kept])),
        topic_weights=np.ascontiguousarray(tagger.topic_weights[:, kept]),
        bias=tagger.bias[kept],
        aspect_of_cluster=np.where(tagger.aspect_of_cluster < len(aspects), tagger.aspect_of_cluster, NO_ASPECT)[kept],
        thresholds=tagger.thresholds[: len(aspects)],
        centroids=tagger.centroids[kept[:-1]],
    )
    changes = AspectChanges(added=[aspect.id for aspect in aspects])
    return replace(
        snapshot, info=replace(snapshot.info, provisional=True, aspects=aspects, changes=changes), tagger=tagger
    )
