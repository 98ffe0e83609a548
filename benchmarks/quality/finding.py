"""Opinions found with nothing given but the text, and what a stream's own learning adds to the reader."""

import numpy as np
from msgspec.structs import replace

from benchmarks.quality.data import OPTIONS, Data, analyzer, trained
from benchmarks.tables import write_table
from models.keys import KeyTable
from models.sentiment.features import Group
from models.sentiment.lexicon import Lexicon
from models.sentiment.polarity import VERDICT_VOLUME, PolarityModel
from models.snapshot import Snapshot, load_starter
from trainer.evaluation.finding import FindingScores
from trainer.evaluation.gold import GoldReview, read_gold
from trainer.evaluation.opinions import score_unprompted
from trainer.options import Method
from trainer.polarity.fitting import fit_polarity
from trainer.reader.texts import DEVELOPMENT, Texts
from trainer.stars import star_tones, trusted_stars

PAGE = "quality.md"
TESTS = {
    "SemEval-16 restaurants": "semeval16-en",
    "ASTE restaurants": "aste-restaurants",
    "ASTE laptops": "aste-laptops",
    "DMASTE books": "dmaste-books",
}


def _scores(model: Snapshot, gold: list[GoldReview]) -> FindingScores:
    analyzer("en").swap(model)
    return score_unprompted(analyzer("en"), gold, "en")


def _of(corpus: str, gold: list[GoldReview]) -> list[GoldReview]:
    return [review for review in gold if review.id.startswith(corpus)]


def starter_alone(data: Data) -> None:
    development = Texts(data.folder).development()
    sets = {"airlines and clothing": development} | {f"{name} alone": _of(name, development) for name in DEVELOPMENT}
    sets |= {title: read_gold(data.folder / f"opinions/test/{name}.jsonl.gz") for title, name in TESTS.items()}
    rows = []
    for title, gold in sets.items():
        scores = _scores(load_starter("en"), gold)
        found = scores.found
        figures = (found.precision, found.recall, scores.complaints.f1, scores.exact.f1, scores.cue_share)
        confident = f"{scores.confident_precision:.3f}, of {scores.confident:.0%}"
        rows.append([title, len(gold), f"**{found.f1:.3f}**", *(f"{figure:.3f}" for figure in figures), confident])
    header = ["test set", "texts", "found", "precision", "recall", "complaints", "exact", "cue share", "confident"]
    write_table(PAGE, "finding", header, rows)


def _reader_alone(starter: Snapshot) -> Snapshot:
    """Weights that hand the reader's probabilities on unchanged."""
    weights = np.zeros_like(starter.polarity.evidence_weights)
    weights[:3] = (2 * np.eye(3) - 1) / VERDICT_VOLUME
    return replace(starter, polarity=PolarityModel(Group.READER, weights, KeyTable.empty(3), sharpness=1.0))


def learning(data: Data) -> None:
    starter, development = load_starter("en"), Texts(data.folder).development()
    columns: dict[str, list[str]] = {}
    for name in DEVELOPMENT:
        gold, everything = _of(name, development), data.corpus(name)
        labelled = {review.id.partition(":")[2] for review in gold}
        corpus = everything.where(review.id not in labelled for review in everything.reviews)
        model, (teaching, _) = trained(corpus, OPTIONS), corpus.split()
        stars, wordless = (
            star_tones(trusted_stars(teaching, starter.sentiment)),
            replace(model.sentiment, lexicon=Lexicon()),
        )
        polarity = fit_polarity(teaching, stars, None, wordless, OPTIONS)
        for title, variant in {
            "the reader alone, with no SVM": _reader_alone(starter),
            "the starter": starter,
            "trained without stars": trained(corpus, replace(OPTIONS, method=Method(stars=False))),
            "trained without the lexicon": replace(
                model, sentiment=wordless, polarity=replace(polarity, support=model.polarity.support)
            ),
            "trained": model,
        }.items():
            scores = _scores(variant, gold)
            figures = (scores.found.f1, scores.complaints.f1, scores.polarity)
            columns.setdefault(title, []).extend(f"{figure:.3f}" for figure in figures)
    header = [title for name in DEVELOPMENT for title in (f"{name}: found", "complaints", "polarity")]
    write_table(PAGE, "learning", ["model", *header], [[title, *cells] for title, cells in columns.items()])
