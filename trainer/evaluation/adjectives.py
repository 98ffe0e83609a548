"""Scores a lexicon's ranking of adjectives against one that people rated."""

import csv
from collections.abc import Mapping
from pathlib import Path

from models.languages import LANGUAGES
from models.review import InvalidReviewError
from trainer.evaluation.metrics import RankingScores, ranking_scores


def read_rated_words(path: Path, lang: str) -> dict[str, float]:
    """A .csv as kartaslovsent has it, with `term` and `value` columns; else as SO-CAL: word, tab, number."""
    try:
        if path.suffix == ".csv":
            rows = csv.DictReader(path.read_text("utf-8-sig").splitlines(), delimiter=";")
            pairs = [(row["term"], row["value"]) for row in rows]
        else:
            lines = filter(str.strip, path.read_text("latin-1").splitlines())
            pairs = [(word, value) for word, value in (line.rsplit(maxsplit=1) for line in lines)]
        spelling = str.maketrans(LANGUAGES[lang].spelling)
        return {word.translate(spelling): float(value) for word, value in pairs}
    except (KeyError, TypeError, ValueError) as error:
        raise InvalidReviewError(f"{path} is not a list of words with ratings: {error}") from None


def score_adjectives(scores: Mapping[str, float], gold: Mapping[str, float]) -> RankingScores:
    shared = sorted(scores.keys() & gold.keys())
    return ranking_scores([gold[word] for word in shared], [scores[word] for word in shared])
