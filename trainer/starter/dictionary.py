"""Lists of polar words, which correct the teachers and cover what the corpora lack.

Only a language without a reader has one. Its word vectors carry the list over to the rest of its dictionary.
"""

import re
from collections import Counter
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from sklearn.kernel_ridge import KernelRidge

from models.arrays import Keys
from models.keys import Table, combine_all, keys_of
from models.languages import LANGUAGES, Language
from models.parsing.parse import Pos
from models.sentiment.reading import Sentiment
from trainer.corpus import Corpus
from trainer.options import read_toml
from trainer.starter.word_vectors import WordVectors

Meanings = dict[tuple[str, Pos], float]
Grade = Literal["positive", "mildly_positive", "plain", "mildly_negative", "negative"]


class Forms(Struct, frozen=True):
    lemmas: dict[Pos, str]  # what a lemma of each class looks like
    adverb: tuple[str, str]  # the substitution that turns an adjective into one


_FORMS = {
    "ru": Forms(
        {Pos.ADJ: "[а-я]{3,}(ый|ий|ой)", Pos.ADV: "[а-я]{3,}о", Pos.VERB: "[а-я]{3,}(ть|ться)"}, ("(ый|ий|ой)$", "о")
    )
}
_STRONG, _MILD, _GUESSED, _AUDIBLE = 0.75, 0.35, 0.55, 0.2
_TONES = {"positive": _STRONG, "mildly_positive": _MILD, "plain": 0, "mildly_negative": -_MILD, "negative": -_STRONG}
_FAMILIAR = 60  # uses, at which a word's own weight counts as much as the dictionary's


def with_dictionary(sentiment: Sentiment, corpus: Corpus) -> Sentiment:
    meanings, forms = _listed(corpus.lang), _FORMS[corpus.lang]
    meanings |= {(re.sub(*forms.adverb, word), pos): tone for (word, pos), tone in meanings.items()}
    meanings = _guessed(meanings, LANGUAGES[corpus.lang], forms) | meanings | _listed("symbols")
    tagged = combine_all(keys_of(word for word, _ in meanings), np.array([pos for _, pos in meanings], np.uint32))
    given, taught = np.array(list(meanings.values()))[:, None], sentiment.words.look_up(tagged)
    # Where the teachers agree and are surer, they stand.
    agreed = np.where(given * taught > given**2, taught, given)

    tones, uses = {word: tone for (word, _), tone in meanings.items() if tone}, Counter(corpus.parse.lemmas)
    nudges = np.array([tone * _FAMILIAR / (_FAMILIAR + uses[word]) for word, tone in tones.items()])
    return replace(
        sentiment,
        valence=_with(sentiment.valence, keys_of(tones), sentiment.valence.look_up(keys_of(tones)) + nudges[:, None]),
        words=_with(sentiment.words, tagged, agreed),
    )


def _listed(name: str) -> Meanings:
    tables = read_toml(Path(__file__).parent / "words" / f"{name}.toml", dict[str, dict[Grade, str]])
    return {
        (word, Pos[tag]): _TONES[grade]
        for tags, grades in tables.items()
        for tag in tags.split()
        for grade, words in grades.items()
        for word in words.split()
    }


def _guessed(listed: Meanings, language: Language, forms: Forms) -> Meanings:
    signs = {word: np.sign(tone) for (word, _), tone in listed.items()}
    encoder = WordVectors(language)
    guesser = KernelRidge(alpha=0.5, kernel="poly", degree=2, gamma=1, coef0=0.3)
    guesser.fit(encoder.encode(list(signs)), list(signs.values()))

    mute = language.plain_adjectives | language.stop_words | language.lukewarm
    words = sorted(set(encoder.words("|".join(forms.lemmas.values()))) - mute - signs.keys())
    guesses = _GUESSED * guesser.predict(encoder.encode(words))
    return {
        (word, pos): tone
        for word, tone in zip(words, guesses.tolist(), strict=True)
        for pos, form in forms.lemmas.items()
        if abs(tone) >= _AUDIBLE and re.fullmatch(form, word)
    }


def _with(table: Table, keys: Keys, values: np.ndarray) -> Table:
    others = ~np.isin(table.keys, keys)
    return Table.of(np.concatenate([table.keys[others], keys]), np.vstack([table.values[others], values]))
