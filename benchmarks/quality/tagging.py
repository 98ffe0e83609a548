"""How well opinions get their aspects: in a user's taxonomy, and in a domain that taught nothing."""

import random
from statistics import mean

import numpy as np
from msgspec.structs import replace

from benchmarks.quality.data import OPTIONS, Data, analyzer, trained
from benchmarks.tables import write_table
from models.arrays import softmax
from models.catalog import AspectEdits
from models.labels import OVERALL, LabelledOpinion
from models.review import Review
from models.snapshot import load_starter
from trainer.corpus import Corpus, parse_corpus, shared_parser
from trainer.encoder.quotes import labelled_quotes
from trainer.encoder.texts import UNSEEN, unseen_reviews
from trainer.evaluation.categories import score_categories
from trainer.evaluation.gold import read_gold
from trainer.evaluation.opinions import events_of
from trainer.options import read_toml

_SATISFACTION = "company-brand.general-satisfaction"


def taxonomy(data: Data) -> None:
    folder = data.folder / "opinions" / "taxonomy"
    teaching, test = (read_gold(folder / f"fabsa-{part}.jsonl.gz") for part in ("train", "test"))
    options = replace(OPTIONS, edits=read_toml(folder / "fabsa.toml", AspectEdits))
    corpus = parse_corpus(shared_parser("en", None), "en", [Review(id=each.id, text=each.text) for each in teaching])
    said = {
        each.id: [LabelledOpinion(polarity=own.polarity, category=own.category) for own in each.opinions]
        for each in teaching
    }
    labelled, rows = [replace(review, opinions=said[review.id]) for review in corpus.reviews], []
    for count in (0, 200, len(labelled)):
        labels = Corpus("en", random.Random(0).sample(labelled, count))
        analyzer("en").swap(trained(corpus, options, labels=labels or None))
        events = events_of(analyzer("en"), [Review(id=each.id, text=each.text) for each in test], "en")
        scores = score_categories(test, events, _SATISFACTION)
        rows.append([f"{count:,}", f"{scores.precision:.3f}", f"{scores.recall:.3f}", f"**{scores.f1:.3f}**"])
    write_table("quality.md", "taxonomy", ["labelled reviews", "precision", "recall", "F1"], rows)


def unseen_domain(data: Data) -> None:
    (corpus, quotes), opinions = labelled_quotes(unseen_reviews(data.folder))
    wanted, rows = np.array([opinion.category for opinion in opinions]), []
    learned = data.model(UNSEEN)
    for title, model in {"the starter": load_starter("en"), "trained on the corpus": learned}.items():
        tagger, reading = model.by_meaning, corpus.read(model.sentiment)
        scores = softmax(tagger.log_odds(reading, tagger.score(reading, quotes, "en")))
        names = [aspect.name for aspect in model.tagged_aspects]
        given = np.array([*names, "", OVERALL])[scores.argmax(axis=1)]
        figures = (given == wanted, scores.max(axis=1), given == "", wanted[given == OVERALL] == OVERALL)
        rows.append([title, *(f"{mean(each.tolist()):.3f}" for each in figures)])
    header = ["model", "the label's very aspect", "mean score", "no aspect", "overall verdicts that are so"]
    write_table("quality.md", "tagging", header, rows)
