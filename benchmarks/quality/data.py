"""The data folder, parsed once, and the scores that every part takes of a model."""

from functools import cache
from pathlib import Path

from msgspec.structs import replace

from models.analyzer import Analyzer
from models.parsing.parser import load_parser
from models.review import Review
from models.sentiment.lexicon import POOLED
from models.snapshot import Snapshot, load_starter
from trainer.corpus import Corpus, parse_corpus
from trainer.evaluation.adjectives import read_rated_words, score_adjectives
from trainer.evaluation.aspects import AspectScores, Curve, read_labelled_sentences, score_aspects
from trainer.evaluation.metrics import RankingScores
from trainer.evaluation.opinions import OpinionScores, score_opinions
from trainer.material import Material
from trainer.options import Method, TrainOptions
from trainer.semeval import read_semeval
from trainer.starter.sources import read_sample
from trainer.training import train

SAMPLE = 15_000  # reviews: as many as the stream's corpus holds
OPTIONS = TrainOptions(version="trial")

_parser = cache(load_parser)


@cache
def analyzer(lang: str) -> Analyzer:
    return Analyzer(load_starter(lang))


def lang_of(name: str) -> str:
    return "ru" if "ru" in name.split("-") else "en"


def trained(
    corpus: Corpus, options: TrainOptions, *, previous: Snapshot | None = None, labels: Corpus | None = None
) -> Snapshot:
    return train([Material.of(corpus, labels)], options, previous=previous)


def without_stars(corpus: Corpus) -> Corpus:
    return Corpus(corpus.lang, [replace(review, rating=None) for review in corpus.reviews])


class Data:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.reviews, self.corpus, self.labels = cache(self._reviews), cache(self._corpus), cache(self._labels)
        self._models = cache(lambda name, method: trained(self.corpus(name), replace(OPTIONS, method=method)))

    def model(self, name: str, method: Method = OPTIONS.method) -> Snapshot:
        """Trained on a corpus without labels, once for all the tables."""
        return self._models(name, method)

    def _reviews(self, name: str) -> list[Review]:
        return read_sample(self.folder / "corpora", name, SAMPLE, lang_of(name))

    def _corpus(self, name: str) -> Corpus:
        return parse_corpus(_parser(lang_of(name)), lang_of(name), self.reviews(name))

    def _labels(self, name: str) -> Corpus:
        return parse_corpus(_parser(lang_of(name)), lang_of(name), read_semeval(self.folder / "gold" / f"{name}.xml"))

    def opinions(self, model: Snapshot, name: str) -> OpinionScores:
        analyzer(model.lang).swap(model)
        return score_opinions(analyzer(model.lang), read_semeval(self.folder / "gold" / f"{name}.xml"), model.lang)

    def citysearch(self, model: Snapshot) -> tuple[AspectScores, dict[str, Curve]]:
        files = (self.folder / "gold" / f"citysearch-{part}.txt" for part in ("sentences", "labels"))
        return score_aspects(analyzer("en"), model, read_labelled_sentences(*files))

    def adjectives(self, model: Snapshot, graph: str = POOLED) -> RankingScores:
        name = {"en": "socal-adjectives.txt", "ru": "kartaslovsent.csv"}[model.lang]
        gold = read_rated_words(self.folder / "lexicons" / name, model.lang)
        return score_adjectives(model.sentiment.lexicon.adjectives[graph], gold)
