"""Where the corpora are thin, word vectors carry a short list of polar words over to the rest of the dictionary."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from sklearn.kernel_ridge import KernelRidge

from models.arrays import Keys
from models.keys import Table, combine_all, keys_of
from models.languages import LANGUAGES
from models.parsing.parse import Pos
from models.sentiment.reading import Sentiment
from trainer.corpus import Corpus
from trainer.encoder import WordVectorEncoder
from trainer.options import read_toml


class Forms(Struct, frozen=True):
    lemmas: dict[Pos, str]  # what a lemma of each class looks like
    adverb: tuple[str, str]  # the substitution that turns an adjective into one


class _Listed(Struct, frozen=True):
    positive: str
    negative: str
    plain: str


DICTIONARY_FORMS = {
    "ru": Forms(
        {Pos.ADJ: "[а-я]{3,}(ый|ий|ой)", Pos.ADV: "[а-я]{3,}о", Pos.VERB: "[а-я]{3,}(ть|ться)"}, ("(ый|ий|ой)$", "о")
    )
}
_LISTED, _GUESSED, _AUDIBLE = 0.65, 0.55, 0.2
_FAMILIAR = 60  # uses, at which a word's own weight counts as much as the dictionary's


def extend_to_dictionary(sentiment: Sentiment, corpus: Corpus) -> Sentiment:
    language, forms = LANGUAGES[corpus.lang], DICTIONARY_FORMS[corpus.lang]
    listed = read_toml(Path(__file__).parent / "words" / f"{corpus.lang}.toml", _Listed)
    signs = {
        form: sign
        for sign, text in [(1, listed.positive), (-1, listed.negative), (0, listed.plain)]
        for word in text.split()
        for form in (word, re.sub(*forms.adverb, word))
    }
    encoder = WordVectorEncoder(language, None)
    guesser = KernelRidge(alpha=0.5, kernel="poly", degree=2, gamma=1, coef0=0.3)
    guesser.fit(encoder.encode(list(signs)), list(signs.values()))

    mute = language.plain_adjectives | language.stop_words | language.lukewarm
    guessed = sorted(set(encoder.words("|".join(forms.lemmas.values()))) - mute - signs.keys())
    guesses = _GUESSED * guesser.predict(encoder.encode(guessed))
    tones = {word: tone for word, tone in zip(guessed, guesses.tolist(), strict=True) if abs(tone) >= _AUDIBLE}
    tones |= {word: _LISTED * sign for word, sign in signs.items()}
    keys, values = keys_of(tones), np.array(list(tones.values()))[:, None]

    uses = Counter(corpus.parse.lemmas)
    unfamiliar = _FAMILIAR / (_FAMILIAR + np.array([uses[word] for word in tones]))[:, None]
    valence = _with(sentiment.valence, keys, sentiment.valence.look_up(keys) + unfamiliar * values)
    meanings = sentiment.words
    for pos in (Pos.ADJ, Pos.ADV, Pos.VERB, Pos.NOUN):
        fits = np.array([word in signs or bool(re.fullmatch(forms.lemmas.get(pos, ""), word)) for word in tones])
        meanings = _with(meanings, combine_all(keys[fits], np.full(fits.sum(), pos, np.uint32)), values[fits])
    return replace(sentiment, valence=valence, words=meanings)


def _with(table: Table, keys: Keys, values: np.ndarray) -> Table:
    others = ~np.isin(table.keys, keys)
    return Table.of(np.concatenate([table.keys[others], keys]), np.vstack([table.values[others], values]))
