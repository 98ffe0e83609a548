"""How good or bad each token sounds where it stands, from the weights of a few features around it."""

from enum import IntEnum

import numpy as np

from models.arrays import Sparse
from models.compilation import compiled
from models.grammar.syntax import Mood, Syntax
from models.keys import combine
from models.parsing.parse import Pos


class TokenScore(IntEnum):
    """The scores that each token has, in the order of their columns."""

    OPINION_POLARITY = 0  # of the reader's opinions, each spread over its cue
    STARS = 1
    LEXICON = 2
    WORD_POLARITY = 3  # of the token itself, as the reader takes it
    WORD_NEUTRALITY = 4


# By mood. What is known about a word carries over, weakened or reversed, to moods in which it is rare.
CARRY_OVER = (1.0, -0.5, 0.3)
_PAIR = 2.0  # a louder feature is penalised less, so that "long battery life" can overrule "long"
_BIGRAM, _MODIFIES, _FORM = 11, 12, 13


@compiled
def valence_features(syntax: Syntax) -> Sparse:
    """A run for each token: its lemma, alone, in its mood, after the lemma before, and with the noun it modifies."""
    lemmas, words, moods, sentences, pos = syntax.lemmas, syntax.words, syntax.moods, syntax.sentences, syntax.pos
    described = syntax.described
    bounds = np.zeros(len(lemmas) + 1, np.int32)
    keys, weights = np.empty(5 * len(lemmas), np.uint32), np.ones(5 * len(lemmas), np.float32)
    at = 0
    for token in range(len(lemmas)):
        lemma, mood = lemmas[token], moods[token]
        keys[at], weights[at] = lemma, CARRY_OVER[mood]
        at += 1
        if mood != Mood.PLAIN:
            keys[at] = combine(lemma, mood)
            at += 1
        if words[token] != lemma:  # "better" is not "good", nor "loved" "love"
            keys[at] = combine(combine(words[token], mood), _FORM)
            at += 1
        before = lemmas[token - 1] if token and sentences[token - 1] == sentences[token] else np.uint32(0)
        keys[at] = combine(combine(before, lemma), _BIGRAM + 16 * (mood == Mood.NEGATED))
        at += 1
        if described[token] >= 0 and pos[token] in (Pos.ADJ.value, Pos.VERB.value):
            keys[at], weights[at] = (
                combine(combine(lemma, lemmas[described[token]]), _MODIFIES),
                _PAIR * CARRY_OVER[mood],
            )
            at += 1
        bounds[token + 1] = at
    return Sparse(bounds, keys[:at], weights[:at])
