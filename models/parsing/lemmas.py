"""Gets tagged words their parts of speech and lemmas from spaCy's components, with few calls to the slow ones."""

from collections.abc import Sequence
from functools import cache
from inspect import getmodule, unwrap
from typing import Any

import numpy as np
from spacy.language import Language as Pipeline
from spacy.matcher import Matcher
from spacy.tokens import Doc

from models.parsing.stock import doc_of
from models.parsing.tokenizer import Form

_NOT_OF_THE_WORD = {"TAG", "POS", "MORPH", "DEP", "OP"}


class Lemmatizer:
    """Reads each word alone, so the attribute ruler's patterns for neighbours and dependencies never match.

    The ruler's answer then depends on the tag and on which of its conditions the word meets. It is asked once for each.
    """

    def __init__(self, pipeline: Pipeline, tagger: Any, ruler: Any, lemmatizer: Any) -> None:
        self._pipeline, self._tagger, self._ruler, self._lemmatizer = pipeline, tagger, ruler, lemmatizer
        self._answers: dict[tuple[int, str, tuple[int, ...]], tuple[Any, ...]] = {}
        self._named: set[str] = set()
        self._other_conditions = Matcher(pipeline.vocab)
        self.attributes: set[str] = set()  # those that the conditions read
        for name, condition in _word_conditions(ruler).items():
            self.attributes.update(condition)
            match condition:
                case {"LOWER": str(word), **others} if not others:
                    self._named.add(word)
                case {"LOWER": {"IN": words, **operators}, **others} if not operators and not others:
                    self._named.update(words)
                case _:
                    self._other_conditions.add(name, [[condition]])
        _speed_up(lemmatizer)
        # spaCy keeps the tags' features for good, so their strings must not be born in a batch's memory zone.
        tags = np.arange(len(tagger.labels))
        tagger.set_annotations([Doc(pipeline.vocab, ["."] * len(tags))], [tags])

    def annotate(self, forms: Sequence[Form], tags: Sequence[int]) -> Doc:
        doc = doc_of(self._pipeline, forms)
        met: list[tuple[int, ...]] = [()] * len(doc)
        if len(self._other_conditions):  # an empty matcher warns
            for condition, position, _ in self._other_conditions(doc, allow_missing=True):
                met[position] += (condition,)
        for token, form, tag, conditions in zip(doc, forms, tags, met, strict=True):
            lower = form.text.lower()
            case = (tag, lower if lower in self._named else "", conditions)
            if case not in self._answers:
                self._answers[case] = self._ask_ruler(form, tag)
            token.tag, token.pos, token.morph, token.lemma = self._answers[case]
        self._lemmatizer(doc)
        return doc

    def _ask_ruler(self, form: Form, tag: int) -> tuple[Any, ...]:
        doc = doc_of(self._pipeline, [form])
        self._tagger.set_annotations([doc], [np.array([tag])])
        [token] = self._ruler(doc)
        return token.tag, token.pos, token.morph, token.lemma


def _word_conditions(ruler: Any) -> dict[str, dict[str, Any]]:
    """What the patterns that can match a lone word ask of the word itself, each condition once."""
    patterns = (pattern for rule in ruler.patterns for pattern in rule["patterns"])
    conditions = (
        {key.upper(): value for key, value in token.items() if key.upper() not in _NOT_OF_THE_WORD}
        for pattern in patterns
        if sum("OP" not in map(str.upper, token) for token in pattern) <= 1
        for token in pattern
    )
    return {repr(condition): condition for condition in conditions if condition}


def _speed_up(lemmatizer: Any) -> None:
    """Changes no answer."""
    if hasattr(lemmatizer, "lookups") and "lemma_index" in lemmatizer.lookups:
        # It is stored as lists of up to 55,000 words, which the rules would search from end to end.
        index = lemmatizer.lookups.get_table("lemma_index")
        for pos, words in list(index.items()):
            index[pos] = dict.fromkeys(words)
    module: Any = getmodule(lemmatizer)
    if hasattr(module, "oc2ud"):
        # Half the time of the lemmatizers that use pymorphy goes to translating the same few tags again.
        module.oc2ud = cache(unwrap(module.oc2ud))
