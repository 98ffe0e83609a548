"""The words by which reviewers call the thing under review: "car", "airline", or its brand."""

import numpy as np

from models.arrays import Floats, Keys
from models.parsing.parse import Pos
from models.sentiment.reading import Reading

_LEAST_REVIEWS, _LEAST_SHARE = 4, 0.002
_OVERALL, _OVERALL_IF_PROPER = 0.33, 0.2
_MOST = 60


def own_names(reading: Reading, overall: Floats) -> Keys:
    """Common targets of which reviewers often give a verdict on the whole. `overall` is by opinion."""
    mentions, syntax = reading.found.mentions, reading.syntax
    named = np.flatnonzero(~mentions.implicit & np.isin(syntax.pos[mentions.anchors], (Pos.NOUN, Pos.PROPN)))
    lemmas, targets, uses = np.unique(syntax.lemmas[mentions.anchors[named]], return_inverse=True, return_counts=True)
    proper = np.bincount(targets, syntax.pos[mentions.anchors[named]] == Pos.PROPN) > uses / 2
    is_name = np.bincount(targets, overall[named]) >= uses * np.where(proper, _OVERALL_IF_PROPER, _OVERALL)
    is_name &= uses >= max(_LEAST_REVIEWS, _LEAST_SHARE * (len(reading.parse.review_bounds) - 1))
    names: Keys = lemmas[is_name][np.argsort(-uses[is_name], kind="stable")[:_MOST]]
    return names
