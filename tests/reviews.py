"""Reviews, parsers and models that many tests share. Each is made once."""

from functools import cache
from importlib import resources

import msgspec
import pytest
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.languages import LANGUAGES
from models.parsing.parser import Parser
from models.parsing.pipelines import load_pipeline
from models.review import Review
from models.snapshot import load_starter
from trainer.corpus import parse_corpus
from trainer.material import Material
from trainer.options import TrainOptions
from trainer.training import train

russian, western = pytest.mark.russian, pytest.mark.western


@cache
def sample_reviews():
    lines = (resources.files("aspectstream") / "sample" / "reviews.jsonl").read_bytes()
    return msgspec.json.Decoder(Review).decode_lines(lines)


@cache
def pipeline(lang="en"):
    return load_pipeline(LANGUAGES[lang])


@cache
def parser(lang="en"):
    return Parser(LANGUAGES[lang], pipeline(lang))


@cache
def starter_analyzer():
    return Analyzer(load_starter("en"))


def analyse(text, analyzer=None, **fields):
    review = msgspec.convert({"id": "r", "text": text, **fields}, Review)
    return (analyzer or starter_analyzer()).analyze([review], learn=True)[0]


def corpus_of(reviews, lang="en"):
    return parse_corpus(parser(lang), lang, reviews)


def trained_on(reviews, *, previous=None, labels=None, **options):
    corpus = corpus_of(reviews)
    options = TrainOptions(**{"version": "en-test", **options})
    labels = labels and corpus_of(labels)
    return train([Material.of(corpus, labels)], options, previous=previous)


@cache
def sample_model():
    return trained_on(sample_reviews())


def upside_down(snapshot):
    """It takes praise for blame, and blame for praise."""
    polarity = snapshot.polarity
    return replace(snapshot, polarity=replace(polarity, evidence_weights=polarity.evidence_weights[:, [1, 0, 2]]))
