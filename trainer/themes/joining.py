"""A crowd that says what a theme says, in other words, becomes another of its points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints
from models.encoder import Quotes
from models.grammar.syntax import Kind, Syntax
from models.parsing.parse import Pos
from models.sentiment.verdicts import members

# Similarities. "Rude staff" and "rude waiter" are one theme, though no nearer than "bland food" and "cold food".
_SAME, _SAME_IF_FEW, _SAME_IF_SAME_WORD = 0.88, 0.85, 0.78
_MOST_POINTS = 8


class Crowd(NamedTuple):
    centroids: Floats  # the first is the one that it began with
    members: Ints


def joined(known: Sequence[Crowd], found: Sequence[Crowd], syntax: Syntax, quotes: Quotes, *, few: int) -> list[Crowd]:
    """The known ones, some with more points, and then the found ones that are new, the largest first."""
    crowds, words = list(known), [_commonest_word(crowd, syntax, quotes) for crowd in known]
    for crowd in sorted(found, key=lambda crowd: -len(crowd.members)):
        word, point = _commonest_word(crowd, syntax, quotes), crowd.centroids[0]
        least = _SAME_IF_FEW if len(crowd.members) < few else _SAME
        margins = [
            other.centroids[0] @ point - (_SAME_IF_SAME_WORD if word and word == own else least)
            for other, own in zip(crowds, words, strict=True)
        ]
        if max(margins, default=-1) < 0:
            crowds.append(crowd)
            words.append(word)
        else:
            points, earlier = crowds[same := int(np.argmax(margins))]
            if len(points) < _MOST_POINTS:
                crowds[same] = Crowd(np.vstack([points, point]), np.concatenate([earlier, crowd.members]))
    return crowds


def _commonest_word(crowd: Crowd, syntax: Syntax, quotes: Quotes) -> int:
    """The key of the adjective or verb that most of its cues hold, or 0."""
    _, tokens = members(quotes.cues[crowd.members])
    telling = np.isin(syntax.pos[tokens], (Pos.ADJ, Pos.VERB)) & (syntax.kinds[tokens] & Kind.STOP_WORDS == 0)
    lemmas, counts = np.unique(syntax.lemmas[tokens[telling]], return_counts=True)
    return int(lemmas[counts.argmax()]) if len(lemmas) else 0
