"""Gets tagged words their parts of speech and lemmas from spaCy's components, with few calls to the slow ones."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from inspect import getmodule, unwrap
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import IDS
from spacy.language import Language as Pipeline
from spacy.matcher import Matcher
from spacy.tokens import Doc

from models.parsing.stock import doc_of
from models.parsing.tokenizer import Form
from models.parsing.words import Word

_NOT_OF_THE_WORD = {"TAG", "POS", "MORPH", "DEP", "OP"}


class _Answer(NamedTuple):
    """What the taggers and the attribute ruler say of a word."""

    pos: str
    tag: str
    lemma: str  # empty unless the ruler gives it
    pos_id: int
    morph: Any


class Lemmatizer:
    """Reads each word alone, so the attribute ruler's patterns for neighbours and dependencies never match.

    Its answer then depends on the tags and on which of its conditions the word meets. It is asked once a case.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        components: dict[str, Any] = dict(pipeline.pipeline)
        self._pipeline, self._ruler, self._lemmatizer = (
            pipeline,
            components["attribute_ruler"],
            components["lemmatizer"],
        )
        self._taggers = [component for name, component in components.items() if name in ("tagger", "morphologizer")]
        self._answers: dict[tuple[Any, ...], _Answer] = {}
        self._reads_neighbours = any(
            len(pattern) > 1 or "OP" in map(str.upper, pattern[0]) for pattern in _patterns(self._ruler)
        )
        self._named: set[str] = set()
        self._other_conditions = Matcher(pipeline.vocab)
        self._attributes: set[str] = set()  # those that the conditions read
        for name, condition in _word_conditions(self._ruler).items():
            self._attributes.update(condition)
            match condition:
                case {"IS_SPACE": True}:
                    pass  # no form is one
                case {"LOWER": str(word), **others} if not others:
                    self._named.add(word)
                case {"LOWER": {"IN": words, **operators}, **others} if not operators and not others:
                    self._named.update(words)
                case _:
                    self._other_conditions.add(name, [[condition]])
        _speed_up(self._lemmatizer)
        # spaCy keeps the tags' features for good, so their strings must not be born in a batch's memory zone.
        for tagger in self._taggers:
            tags = np.arange(len(tagger.labels))
            tagger.set_annotations([Doc(pipeline.vocab, ["."] * len(tags))], [tags])

    def annotate(self, forms: Sequence[Form], choices: Sequence[Sequence[int]]) -> list[Word]:
        """`choices` has each tagger's label for each form, and then those of a trained lemmatizer."""
        with _computing_only(self._attributes, self._pipeline.vocab):
            answers = self._ruled(forms, choices[: len(self._taggers)])
            lemmas = (
                self._edited(forms, choices[-1]) if len(choices) > len(self._taggers) else self._by_rule(forms, answers)
            )
        return [
            (form.text, answer.lemma or lemma, answer.pos, answer.tag)
            for form, answer, lemma in zip(forms, answers, lemmas, strict=True)
        ]

    def _ruled(self, forms: Sequence[Form], tags: Sequence[Sequence[int]]) -> list[_Answer]:
        met: list[tuple[Any, ...]] = [()] * len(forms)
        if len(self._other_conditions):  # an empty matcher warns
            for condition, position, _ in self._other_conditions(doc_of(self._pipeline, forms), allow_missing=True):
                met[position] += (condition,)
        for position, form in enumerate(forms if self._named else ()):
            if (lower := form.text.lower()) in self._named:
                met[position] += (lower,)
        cases = list(zip(met, *tags, strict=True))
        new = [*{case: form for case, form in zip(cases, forms, strict=True) if case not in self._answers}.items()]
        for together in [[each] for each in new] if self._reads_neighbours else [new]:
            if together:
                self._ask_ruler(dict(together))
        return list(map(self._answers.__getitem__, cases))

    def _ask_ruler(self, cases: dict[tuple[Any, ...], Form]) -> None:
        doc = doc_of(self._pipeline, list(cases.values()))
        for column, tagger in enumerate(self._taggers, 1):
            tagger.set_annotations([doc], [np.array([case[column] for case in cases])])
        for case, token in zip(cases, self._ruler(doc), strict=True):
            self._answers[case] = _Answer(token.pos_, token.tag_, token.lemma_, token.pos, token.morph)

    def _edited(self, forms: Sequence[Form], edits: Sequence[int]) -> list[str]:
        apply, trees = self._lemmatizer.trees.apply, self._lemmatizer.cfg["labels"]
        return [apply(trees[edit], form.text) or form.text for form, edit in zip(forms, edits, strict=True)]

    def _by_rule(self, forms: Sequence[Form], answers: Sequence[_Answer]) -> list[str]:
        lemmatize, lemmas = self._lemmatizer.lemmatize, []
        for token, answer in zip(Doc(self._pipeline.vocab, [form.text for form in forms]), answers, strict=True):
            token.pos, token.morph = answer.pos_id, answer.morph
            lemmas.append(answer.lemma or lemmatize(token)[0])
        return lemmas


@contextmanager
def _computing_only(attributes: set[str], vocab: Any) -> Iterator[None]:
    """For every new word spaCy would work out some 20 attributes, such as SHAPE and LIKE_URL."""
    getters, kept = vocab.lex_attr_getters, {IDS.get(name) for name in attributes}
    vocab.lex_attr_getters = {key: getter for key, getter in getters.items() if key in kept}
    try:
        yield
    finally:
        vocab.lex_attr_getters = getters


def _patterns(ruler: Any) -> list[list[dict[str, Any]]]:
    return [pattern for rule in ruler.patterns for pattern in rule["patterns"]]


def _word_conditions(ruler: Any) -> dict[str, dict[str, Any]]:
    """What the patterns that can match a lone word ask of the word itself, each condition once."""
    conditions = (
        {key.upper(): value for key, value in token.items() if key.upper() not in _NOT_OF_THE_WORD}
        for pattern in _patterns(ruler)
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
    if hasattr(lemmatizer, "select_rule"):
        # Spanish goes through all its rules for every word, though the choice depends on the tag alone.
        select = cache(partial(type(lemmatizer).select_rule, lemmatizer))
        lemmatizer.select_rule = lambda pos, features: select(pos, frozenset(features))
    module: Any = getmodule(lemmatizer)
    if hasattr(module, "oc2ud"):
        # Half the time of the lemmatizers that use pymorphy goes to translating the same few tags again.
        module.oc2ud = cache(unwrap(module.oc2ud))
