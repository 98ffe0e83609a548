"""The words by which reviewers call the thing under review: "car", "airline", or its brand."""

import numpy as np

from models.arrays import Keys
from models.encoder import Quotes, load_encoder
from models.parsing.parse import Pos
from models.sentiment.reading import Reading

_LEAST_REVIEWS, _LEAST_SHARE = 4, 0.002
_OVERALL, _OVERALL_IF_PROPER = 0.33, 0.2
_MOST = 60


def own_names(reading: Reading, lang: str) -> Keys:
    """Common targets of which reviewers often give a verdict on the whole."""
    targets, syntax, bounds = reading.found.targets, reading.syntax, reading.parse.review_bounds
    named = np.flatnonzero(~targets.implicit & np.isin(syntax.pos[targets.anchors], (Pos.NOUN, Pos.PROPN)))
    lemmas, things, uses = np.unique(syntax.lemmas[targets.anchors[named]], return_inverse=True, return_counts=True)
    proper = np.bincount(things, syntax.pos[targets.anchors[named]] == Pos.PROPN) > uses / 2
    is_common = uses >= max(_LEAST_REVIEWS, _LEAST_SHARE * (len(bounds) - 1))
    quotes = Quotes.of_opinions(reading.found).take(named[is_common[things]].astype(np.int32))
    overall = load_encoder(lang).encode(syntax, bounds, quotes, lemmas[:0]).overall
    verdicts = np.bincount(things[is_common[things]], overall, len(lemmas))
    is_name = verdicts >= uses * np.where(proper, _OVERALL_IF_PROPER, _OVERALL)
    names: Keys = lemmas[is_name][np.argsort(-uses[is_name], kind="stable")[:_MOST]]
    return names
