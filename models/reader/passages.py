"""Cuts long reviews into passages, which the network reads one at a time."""

import numpy as np

from models.arrays import Ints
from models.parsing.parse import Parse

LONGEST_PASSAGE = 256  # tokens


def passage_bounds(parse: Parse) -> Ints:
    """A review that is too long is cut into about equal parts, between sentences where it can be."""
    cuts, sentences = [], parse.sentence_bounds
    for review in np.flatnonzero(np.diff(parse.review_bounds) > LONGEST_PASSAGE):
        cut, stop = parse.review_bounds[review : review + 2].tolist()
        while (left := stop - cut) > LONGEST_PASSAGE:
            even = cut + left // -(-left // LONGEST_PASSAGE)
            opening = sentences[np.searchsorted(sentences, even, "right") - 1]
            cut = opening if opening > cut + LONGEST_PASSAGE // 8 else even
            cuts.append(cut)
    return np.union1d(parse.review_bounds, cuts).astype(np.int32)
