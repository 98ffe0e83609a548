"""Which of a corpus's stars may teach or judge a model."""

import numpy as np

from models.arrays import Floats, owners_of
from models.catalog import ModelInfo
from models.sentiment.reading import Sentiment
from models.sentiment.valence import TokenScore
from trainer.corpus import Corpus

_LEAST_ON_EACH_SIDE = 30
_HESITATION = 0.6  # so that one faint opinion is not a plain lean
_PLAIN = 0.7  # the lean of a text, from -1 to 1, past which its stars can contradict it
_MOST_CONTRADICTED, _LEAST_PLAIN = 0.25, 10


def trusted_stars(corpus: Corpus, knowledge: Sentiment) -> Floats:
    """NaN for those that plainly contradict their text. If many do, the scale is wrong, and all are NaN."""
    stars = corpus.stars
    if np.isnan(stars).all():
        return stars
    scores, reviews = corpus.read(knowledge).scores, owners_of(corpus.parse.review_bounds)
    said = scores[:, TokenScore.OPINION_POLARITY]
    lean = np.bincount(reviews, said, len(stars)) / (np.bincount(reviews, np.abs(said), len(stars)) + _HESITATION)
    plain = (np.abs(lean) >= _PLAIN) & (np.abs(stars - 3) >= 1)
    contradicted = plain & (lean * (stars - 3) < 0)
    if plain.sum() >= _LEAST_PLAIN and contradicted.sum() > _MOST_CONTRADICTED * plain.sum():
        return np.full_like(stars, np.nan)
    return np.where(contradicted, np.nan, stars)


def about_stars(info: ModelInfo) -> str:
    """For the user, if any were set aside."""
    if info.ratings:
        return f"Ratings set aside, since they contradict their text: {info.ratings_set_aside:,}."
    return (
        f"All {info.ratings_set_aside:,} ratings were set aside, since many contradict their text. "
        "If 1 is the best, name the scale as 5-1."
    )


def star_tones(stars: Floats) -> Floats:
    """Stars from -1 to 1. All NaN unless both kinds of review are there, since praise alone teaches nothing."""
    if min(np.sum(stars <= 3), np.sum(stars >= 4)) < max(_LEAST_ON_EACH_SIDE, 0.02 * np.sum(stars > 0)):
        return np.full_like(stars, np.nan)
    return np.interp(stars, [1, 2, 3, 4, 5], [-1, -0.9, -0.3, 0.6, 1]).astype(np.float32)
