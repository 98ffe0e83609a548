"""Texts in, one parse out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language as Pipeline

from models.arrays import Ints
from models.languages import LANGUAGES, Language
from models.parsing.fast import FastParser, is_known_architecture
from models.parsing.parse import TOKEN, Parse
from models.parsing.pipelines import load_pipeline
from models.parsing.stock import StockParser
from models.parsing.tokenizer import Tokenizer
from models.parsing.words import Words

# Past this many distinct chunks or forms, everything remembered about words is dropped, so that memory stays level.
_MOST_CHUNKS, _MOST_FORMS = 120_000, 50_000


class Parser:
    def __init__(self, language: Language, pipeline: Pipeline, *, fast: bool = True) -> None:
        self._language = language
        self._pipeline = pipeline
        self._trees = FastParser(pipeline) if fast and is_known_architecture(pipeline) else StockParser(pipeline)
        self._forget()

    def _forget(self) -> None:
        self._tokenizer = Tokenizer(self._language, self._pipeline.tokenizer)
        self._words = Words(self._language)
        self._trees.forget()

    def parse(self, texts: Sequence[str]) -> Parse:
        if len(self._tokenizer) > _MOST_CHUNKS or len(self._tokenizer.forms) > _MOST_FORMS:
            self._forget()
        with self._pipeline.memory_zone():
            tokens = self._tokenizer.tokenize(texts)
            if not len(tokens.forms):
                return Parse(np.zeros(0, TOKEN), [], tokens.review_bounds)
            trees = self._trees.parse(tokens, self._tokenizer.forms, self._words)
        for _, component in self._pipeline.pipeline:
            getattr(component, "cache", {}).clear()  # the lemmatizer's would grow for ever
        records, lemmas = self._words.look_up(trees.words)
        records["start"], records["end"] = tokens.starts, tokens.ends
        records["head"], records["label"] = trees.heads, trees.labels
        records["opens_sentence"] = _sentence_openings(trees.heads)
        return Parse(records, lemmas, tokens.review_bounds)


def load_parser(lang: str, pipeline: str | None = None) -> Parser:
    return Parser(LANGUAGES[lang], load_pipeline(LANGUAGES[lang], pipeline, lean=True))


def _sentence_openings(heads: Ints) -> NDArray[np.bool_]:
    """A sentence opens wherever no arc joins the two sides."""
    after = np.arange(1, len(heads) + 1)
    opened, closed = (np.bincount(after + end(heads, 0), minlength=len(heads) + 1) for end in (np.minimum, np.maximum))
    openings: NDArray[np.bool_] = np.cumsum(opened - closed)[:-1] == 0
    return openings
