"""Learns which English words each word stands for, from runs of text and their translations (IBM's model 1)."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Floats, Ints, bounds_of, owners_of

_ROUNDS = 4
_FOR_LIKENESS, _FOR_PLACE = 9, 2.5
_PRIOR_USES = 0.5
_TO_NOTHING = 0.02  # for an English word that the translation has no word for


class Runs(NamedTuple):
    rows: Ints  # of a vocabulary, by token
    spans: Ints  # run, (first token, stop)


def translations(own: Runs, english: Runs, own_meanings: Floats, english_meanings: Floats) -> tuple[csr_array, Floats]:
    """How often each word gave each English word, and how often it was used. Words of like meaning start ahead."""
    widths, heights = (np.diff(side.spans)[:, 0] for side in (own, english))
    # A link for every word of a run with every word of its original. Those of one English token stand together.
    run_of_token = owners_of(bounds_of(heights))
    token_of_link = owners_of(bounds := bounds_of(widths[run_of_token]))
    runs, here = run_of_token[token_of_link], np.arange(bounds[-1]) - bounds[token_of_link]
    there = token_of_link - bounds_of(heights)[runs]
    words, originals = own.rows[own.spans[runs, 0] + here], english.rows[english.spans[runs, 0] + there]
    nearness = np.exp(-_FOR_PLACE * np.abs((here + 0.5) / widths[runs] - (there + 0.5) / heights[runs]))

    pairs, pair_of_link = np.unique(words.astype(np.int64) * len(english_meanings) + originals, return_inverse=True)
    of_own, of_english = np.divmod(pairs, len(english_meanings))
    likeness = np.concatenate(
        [
            np.einsum("ij,ij->i", own_meanings[of_own[part]], english_meanings[of_english[part]])
            for part in np.array_split(np.arange(len(pairs)), len(pairs) // 20_000 + 1)
        ]
    )
    uses = np.bincount(words[there == 0], minlength=len(own_meanings)).astype(np.float32)
    chances = prior = np.exp(_FOR_LIKENESS * (likeness - 1))
    for _ in range(_ROUNDS):
        odds = chances[pair_of_link] * nearness
        shares = odds / (np.bincount(token_of_link, odds) + _TO_NOTHING * np.exp(-_FOR_LIKENESS / 3))[token_of_link]
        counts = np.bincount(pair_of_link, shares)
        chances = (counts * prior**0.2 + _PRIOR_USES * prior) / (uses[of_own] + _PRIOR_USES)
    return csr_array((counts, (of_own, of_english)), shape=(len(own_meanings), len(english_meanings))), uses
