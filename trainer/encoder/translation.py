"""The recipe of the encoder of a language other than English: it learns to answer as the English one does.

An encoder ignores word order, so the English layers serve any language whose words get the right vectors.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from scipy.special import expit, logit
from sklearn.linear_model import Ridge

from models.arrays import Flags, Floats, softmax, unit
from models.encoder import MARKS, OVERALL_ODDS, Vocabulary, load_encoder
from trainer.corpus import parse_texts
from trainer.encoder.alignment import Runs, translations
from trainer.encoder.quotes import Quoted, labelled_quotes, numbered_quotes
from trainer.encoder.student import Exercises, Student
from trainer.encoder.teacher import ENGLISH_TRANSFORMER, Space, answers_of, common_targets
from trainer.encoder.texts import labelled_reviews, originals
from trainer.encoder.transformer import Transformer
from trainer.evaluation.gold import GoldOpinion, GoldReview
from trainer.reader.multilingual import Multilingual, common_words
from trainer.reader.other_texts import OtherTexts

_COMMON_WORDS, _USUAL = {"de": 25_000, "nl": 18_000, "ru": 40_000}, 15_000
_ENGLISH_WORDS, _KNOWN_WIDTH, _SHARPNESS = 12_000, 384, 30
_GUESS_USES = 1
_SHORT = 35  # tokens, of a translation that also teaches as a whole
_RATES = (3e-4, 8e-3)
_LEVELS = 15
_NO_NAMES = np.zeros(0, np.uint32)


class Pairs(NamedTuple):
    """The same quotes in two languages."""

    own: Quoted
    english: Quoted

    @classmethod
    def of(cls, reviews: Sequence[GoldReview], originals: Sequence[GoldReview]) -> "Pairs":
        """A translation has its original's opinions, in the same order."""
        (own, numbers), (english, english_numbers) = map(numbered_quotes, (reviews, originals))
        _, here, there = np.intersect1d(numbers, english_numbers, return_indices=True)
        return cls(own.take(here.astype(np.int32)), english.take(there.astype(np.int32)))

    def take(self, chosen: Flags) -> "Pairs":
        return Pairs(self.own.take(chosen), self.english.take(chosen))

    def answers(self) -> Floats:
        corpus, quotes = self.english
        meanings = load_encoder("en").encode(corpus.syntax, corpus.parse.review_bounds, quotes, _NO_NAMES)
        flags = expit(logit(np.column_stack([meanings.overall, meanings.vague])) - OVERALL_ODDS)
        return np.hstack([meanings.vectors, flags])


class Translator:
    """Holds what all the languages' builds share."""

    def __init__(self, data: Path, work: Path, english: Path) -> None:
        self._data, self._multilingual, self._originals = data, Multilingual(work), originals(data)
        with np.load(english) as arrays:
            self._english = dict(arrays)

    def build(self, lang: str, out: Path) -> None:
        torch.manual_seed(0)
        texts = OtherTexts(self._data, lang)
        translated, (labelled, truth) = texts.translated(), self._as_labelled(texts.drawn())
        english = [self._originals[review.id] for review in translated]
        pairs = [*zip(translated, english, strict=True), *texts.sentences_with_originals()]
        opinions, wholes = Pairs.of(translated, english), Pairs.of(*map(_whole, zip(*pairs, strict=True)))
        vocabulary = _vocabulary(lang, [labelled, wholes.own], texts.unlabelled())
        student = Student(self._known(vocabulary, opinions, wholes))
        student.start_from(self._english)
        short = wholes.take(np.diff(wholes.own.quotes.cues)[:, 0] < _SHORT)
        exercises = [
            Exercises.of(opinions.own, vocabulary, opinions.answers(), 4),
            Exercises.of(short.own, vocabulary, short.answers(), 1),
            Exercises.of(labelled, vocabulary, truth, 2),
        ]
        student.learn(Exercises.join(exercises), np.zeros(0, np.int32), rates=_RATES)
        np.savez_compressed(out, vocabulary=vocabulary.listing(), **student.arrays(_LEVELS))

    def _as_labelled(self, reviews: Sequence[GoldReview]) -> tuple[Quoted, Floats]:
        quoted, opinions = labelled_quotes(reviews)
        space = Space(self._english["centre"], self._english["axes"])
        return quoted, answers_of(opinions, self._things, self._transformer, space)

    @cached_property
    def _transformer(self) -> Transformer:
        return Transformer(ENGLISH_TRANSFORMER)

    @cached_property
    def _things(self) -> set[str]:
        return common_targets(labelled_reviews(self._data))

    def _known(self, vocabulary: Vocabulary, opinions: Pairs, wholes: Pairs) -> Floats:
        """A first vector for each word: those of the English words that it was seen to translate, or else a guess."""
        theirs, vectors = load_encoder("en").vocabulary, self._english["vectors"] * self._english["scales"][:, None]
        own_runs, english_runs = (
            _runs(words, *sides)
            for words, sides in [(vocabulary, (opinions.own, wholes.own)), (theirs, (opinions.english, wholes.english))]
        )
        common = set(common_words("en", _ENGLISH_WORDS))
        used = np.union1d(english_runs.rows, np.flatnonzero([word in common for word in theirs.words]))
        described = self._multilingual.describe([*(theirs.words[row] for row in used), *vocabulary.words], _KNOWN_WIDTH)
        english, own = np.split(unit(described), [len(used)])
        wanted, places = vectors[used], np.searchsorted(used, english_runs.rows).astype(np.int32)

        both = (np.diff(own_runs.spans) * np.diff(english_runs.spans))[:, 0] > 0
        own_runs, english_runs = Runs(own_runs.rows, own_runs.spans[both]), Runs(places, english_runs.spans[both])
        counts, uses = translations(own_runs, english_runs, own, english)
        nearest = np.vstack([softmax(_SHARPNESS * part @ english.T) @ wanted for part in np.array_split(own, 20)])
        guesses = (nearest + Ridge(0.5).fit(english, wanted).predict(own)) / 2
        known = (counts @ wanted + _GUESS_USES * guesses) / (uses[:, None] + _GUESS_USES)
        known[: len(MARKS)] = vectors[: len(MARKS)]
        return np.asarray(known, np.float32)


def _runs(vocabulary: Vocabulary, opinions: Quoted, wholes: Quoted) -> Runs:
    """Targets, cues and whole texts."""
    first, second = (vocabulary.rows_of(each.corpus.syntax, _NO_NAMES) for each in (opinions, wholes))
    return Runs(np.concatenate([first, second]), np.vstack([*opinions.quotes, wholes.quotes.cues + len(first)]))


def _whole(reviews: Sequence[GoldReview]) -> list[GoldReview]:
    return [replace(each, opinions=[GoldOpinion(cue=(0, len(each.text)), polarity="neutral")]) for each in reviews]


def _vocabulary(lang: str, taught: Sequence[Quoted], unlabelled: Sequence[GoldReview]) -> Vocabulary:
    """The lemmas of what teaches it, those that recur in other reviews, and those of the language's common words."""
    uses = Counter(parse_texts(lang, [review.text for review in unlabelled]).parse.lemmas)
    common = parse_texts(lang, common_words(lang, _COMMON_WORDS.get(lang, _USUAL))).parse.lemmas
    lemmas = {lemma for quoted in taught for lemma in quoted.corpus.parse.lemmas}
    return Vocabulary([*MARKS, *sorted({*lemmas, *common, *(lemma for lemma, count in uses.items() if count > 1)})])
