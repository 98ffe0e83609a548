"""Trains a starter: the usual trainer, on knowledge fresh from the teachers."""

from msgspec.structs import replace

from models.snapshot import Snapshot
from trainer.corpus import Corpus
from trainer.counts import CoModifications
from trainer.options import Method, TrainOptions
from trainer.starter.knowledge import learn_sentiment
from trainer.training import train_on_knowledge

_REVIEWS_A_SOURCE = 4_000  # for aspects, where no domain should crowd out another
_TOPICS_A_SOURCE = 13


def build_starter(sources: list[Corpus], version: str, threads: int) -> Snapshot:
    lang = sources[0].lang
    knowledge = learn_sentiment([source.split()[0] for source in sources])
    balanced = Corpus(lang, [review for source in sources for review in source.sample(_REVIEWS_A_SOURCE).reviews])
    counts = sum((source.split()[0].counts() for source in sources[1:]), sources[0].split()[0].counts())
    options = TrainOptions(version=version, method=Method(topics=_TOPICS_A_SOURCE * len(sources)), threads=threads)
    snapshot = train_on_knowledge(*balanced.split(), CoModifications(counts), knowledge, options, None, None, [])
    return replace(snapshot, info=replace(snapshot.info, provisional=True))
