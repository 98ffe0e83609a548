"""Runs a spaCy pipeline as it is. Any architecture works."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from spacy.language import Language as Pipeline
from spacy.tokens import Doc

from models.keys import keys_of
from models.parsing.tokenizer import Form, Tokens
from models.parsing.words import Trees, Word, Words


def doc_of(pipeline: Pipeline, forms: Sequence[Form]) -> Doc:
    doc = Doc(pipeline.vocab, [form.text for form in forms], [form.space_after for form in forms])
    for position, form in enumerate(forms):
        if form.norm:
            doc[position].norm_ = form.norm
    return doc


class StockParser:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.forget()

    def forget(self) -> None:
        self._known: dict[Word, int] = {}  # positions in `Words`

    def parse(self, tokens: Tokens, forms: Sequence[Form], words: Words) -> Trees:
        docs = (
            doc_of(self._pipeline, [forms[form] for form in tokens.forms[first:stop]])
            for first, stop in pairwise(tokens.paragraph_bounds)
        )
        parsed = [token for doc in self._pipeline.pipe(docs, batch_size=64) for token in doc]
        entries = [(token.text, token.lemma_, token.pos_, token.tag_) for token in parsed]
        new = [entry for entry in dict.fromkeys(entries) if entry not in self._known]
        self._known.update(zip(new, words.add(new), strict=True))
        return Trees(
            np.array([self._known[entry] for entry in entries], np.int32),
            np.array([token.head.i - token.i for token in parsed], np.int32),
            keys_of(token.dep_ for token in parsed),
        )
