"""A short sentence around each adjective of a language. The reviews lack most of them, and the teacher knows them."""

from collections.abc import Sequence
from random import Random

from models.parsing.parse import Pos
from trainer.evaluation.gold import GoldReview
from trainer.reader.multilingual import common_words, parse_words

_WORDS, _MOST_ADJECTIVES = 70_000, 4_500
_LONGEST = 32  # characters


def adjective_drills(labelled: Sequence[GoldReview]) -> list[GoldReview]:
    """Each adjective takes the place of the one-word cue in a short review. Endings need not agree."""
    lang, dice = labelled[0].lang, Random(0)
    frames = [
        (review.text[: cue[0]], review.text[cue[1] :])
        for review in labelled
        if len(review.text) <= _LONGEST and len(review.opinions) == 1 and review.opinions[0].target
        if (cue := review.opinions[0].cue) and review.text[slice(*cue)].isalpha()
    ]
    return [GoldReview(lang=lang, text=word.join(dice.choice(frames))) for word in _adjectives(lang)]


def _adjectives(lang: str) -> list[str]:
    """The commonest form of each."""
    words = common_words(lang, _WORDS)
    corpus = parse_words(lang, words)
    tokens, ranks = (corpus.syntax.pos == Pos.ADJ).nonzero()[0].astype("i"), {word: at for at, word in enumerate(words)}
    forms = [(form, corpus.parse.lemmas[at]) for form, at in zip(corpus.texts(tokens, tokens + 1), tokens, strict=True)]
    by_lemma: dict[str, str] = {}
    for form, lemma in sorted(forms, key=lambda pair: ranks.get(pair[0], _WORDS)):
        by_lemma.setdefault(lemma, form)
    return list(by_lemma.values())[:_MOST_ADJECTIVES]
