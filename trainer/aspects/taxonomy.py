"""Reads a user's declarations, in whichever language they are written, into points and the forms of words."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

import numpy as np

from models.arrays import Keys
from models.cache import FetchError
from models.catalog import AspectEdits, Declaration, Entry, ModelInfo
from models.declared_words import DeclaredWords
from models.encoder import Meanings, load_encoder
from models.languages.detection import language_of
from models.review import Review
from models.topics import content_words
from trainer.aspects.declared import declared_words, encode_texts, texts_of
from trainer.corpus import Corpus, parse_texts, shared_parser

log = logging.getLogger(__name__)

_COMMON_LANGUAGE = "en"  # a taxonomy may be in it even if no review is
_MOST_CANDIDATES = 2_000
# Similarities. Related words come near too, so only the nearest count as translations.
_SAME_WORD, _NEARLY, _OTHER_WORD = 0.85, 0.04, 0.5
_NO_NAMES = np.zeros(0, np.uint32)


@dataclass(frozen=True)
class TaxonomyParser:
    lang: str  # of the taxonomy as a whole, and so of any text that is too short to tell
    others: Sequence[str] = ()  # that a single text may be in
    pipelines: Mapping[str, str] = field(default_factory=dict)
    own_names: Mapping[str, Keys] = field(default_factory=dict)

    @classmethod
    def of(
        cls, info: ModelInfo, edits: AspectEdits, own_names: Mapping[str, Keys], pipelines: Mapping[str, str]
    ) -> Self:
        """`own_names` has an entry for each language in use."""
        declarations: list[Declaration] = [*edits.declarations.values(), *edits.themes.declare.values()]
        declarations += [entry.declaration for entry in (*info.aspects, *info.themes)]
        texts = sorted({text for each in declarations for text in texts_of(each)}, key=lambda text: (-len(text), text))
        lang = _language(". ".join(texts), info.lang, [*own_names, _COMMON_LANGUAGE]) if texts else info.lang
        if lang not in (info.lang, *own_names):
            try:
                shared_parser(lang, pipelines.get(lang))
            except FetchError as error:
                log.warning("The declarations are in %s, and are read as %s. %s", lang, info.lang, error)
                lang = info.lang
        return cls(lang, list(dict.fromkeys((info.lang, *own_names))), pipelines, own_names)

    def language_of(self, text: str, default: str | None = None) -> str:
        return _language(text, default or self.lang, self.others)

    def parse(self, lang: str, texts: Sequence[str]) -> Corpus:
        return parse_texts(lang, texts, self.pipelines.get(lang))

    def meanings(self, texts: Sequence[str]) -> Meanings:
        """One for each text, in order."""
        places = defaultdict(list)
        for place, text in enumerate(texts):
            places[self.language_of(text)].append(place)
        parts = [
            encode_texts(self.parse(lang, [texts[place] for place in own]), self.own_names.get(lang, _NO_NAMES))
            for lang, own in places.items()
        ]
        order = np.argsort(np.concatenate(list(places.values()))).astype(np.int32)
        return Meanings._make(map(np.concatenate, zip(*parts, strict=True))).take(order)

    def words(self, entries: Sequence[Entry], corpus: Corpus) -> DeclaredWords:
        """As they count in the language of `corpus`."""
        listed = [(at, word.lower()) for at, entry in enumerate(entries) for word in entry.words if word.strip()]
        foreign = [word for _, word in listed if (lang := self.language_of(word)) != corpus.lang and _knows(lang, word)]
        translations = self._translations(foreign, corpus) if foreign else {}
        listed = [(at, each) for at, word in listed for each in translations.get(word, [word])]
        return declared_words(listed, len(entries), corpus, self.pipelines.get(corpus.lang))

    def _translations(self, words: Sequence[str], corpus: Corpus) -> dict[str, list[str]]:
        """The corpus's words that mean the same. A word stands for itself too, unless it means another thing there."""
        uses = Counter(corpus.parse.lemmas[token] for token in np.flatnonzero(content_words(corpus.syntax)))
        candidates = [lemma for lemma, _ in uses.most_common(_MOST_CANDIDATES) if _knows(corpus.lang, lemma)]
        meant = replace(self, own_names={}).meanings(words).vectors
        read = encode_texts(self.parse(corpus.lang, [*words, *candidates]), _NO_NAMES).vectors
        translations = {}
        for place, (word, vector) in enumerate(zip(words, meant, strict=True)):
            fits = read[len(words) :] @ vector
            same = [candidates[at] for at in np.flatnonzero(fits >= max(_SAME_WORD, fits.max(initial=0) - _NEARLY))]
            is_false_friend = _knows(corpus.lang, word) and read[place] @ vector < _OTHER_WORD
            translations[word] = same if is_false_friend else list(dict.fromkeys([word, *same]))
        return translations


def _knows(lang: str, word: str) -> bool:
    return word in _vocabulary(lang)


@cache
def _vocabulary(lang: str) -> frozenset[str]:
    return frozenset(load_encoder(lang).vocabulary.words)


def _language(text: str, default: str, others: Sequence[str]) -> str:
    if set(others) <= {default}:
        return default
    lang = language_of(Review(id="", text=text), default)
    return lang if lang in others else default
