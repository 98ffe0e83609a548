"""The specific opinions of all languages as one plain table, before they have themes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from models.arrays import Floats, Ints, Keys, bounds_of, owners_of, softmax
from models.catalog import Side
from models.encoder import Quotes
from models.grammar.syntax import Kind, Syntax
from models.judgement import judge_found
from models.parsing.parse import Pos
from models.sentiment.polarity import POLARITIES
from models.sentiment.verdicts import members
from models.sharing import in_language
from models.snapshot import Snapshot
from models.subjects import best_columns
from models.tagging import OVERALL_VERDICT
from trainer.corpus import Corpus

_INCUMBENCY = 1.5


class ReadCorpus(NamedTuple):
    """Reviews, with the model as it reads their language."""

    corpus: Corpus
    snapshot: Snapshot


def read_by(model: Snapshot, corpora: Iterable[Corpus]) -> list[ReadCorpus]:
    """The main language comes first, even with no reviews. Any other that has none is left out."""
    by_lang = {model.lang: Corpus(model.lang, [])} | {each.lang: each for each in corpora if each}
    return [ReadCorpus(corpus, in_language(model, lang)) for lang, corpus in by_lang.items()]


class Said(NamedTuple):
    """A row for each opinion that is reported, and is no verdict on the whole."""

    vectors: Floats
    overall: Floats  # these two are chances: see `Meanings`
    vague: Floats
    reviews: Ints  # counted through all the corpora
    languages: Ints  # places among the corpora, where the main language is first
    polarities: Ints
    shares: Floats  # of `aspects`, and of none
    targets: Ints  # these two are its phrase, as runs of its corpus's tokens
    cues: Ints
    key_word_runs: Ints  # in `key_words`
    key_words: Keys
    aspects: list[str]

    @classmethod
    def of(cls, corpora: Sequence[ReadCorpus]) -> Self:
        firsts = bounds_of([len(each.corpus) for each in corpora])
        parts = [_columns(*each, place, firsts[place]) for place, each in enumerate(corpora)]
        *columns, lengths, key_words = map(np.concatenate, zip(*parts, strict=True))
        bounds, model = bounds_of(lengths), corpora[0].snapshot
        aspects = [aspect.id for aspect in model.info.aspects[: len(model.tagger.thresholds)]]
        return cls._make([*columns, np.column_stack([bounds[:-1], bounds[1:]]), key_words, aspects])

    def on(self, side: Side) -> Ints:
        return np.flatnonzero(self.polarities == POLARITIES.index(side)).astype(np.int32)

    def phrases(self, opinions: Ints) -> Quotes:
        return Quotes(self.targets[opinions], self.cues[opinions])

    def by_language(self, opinions: Ints) -> dict[int, Ints]:
        """The language with most of them first."""
        counts = np.bincount(languages := self.languages[opinions])
        return {int(at): opinions[languages == at] for at in np.argsort(-counts, kind="stable") if counts[at]}

    def aspect_of(self, opinions: Ints, present: str | None = None) -> str | None:
        """That of most of them. The present one stays unless it is clearly beaten."""
        ids = [*self.aspects, None]
        favour = [_INCUMBENCY if id_ and id_ == present else 1 for id_ in ids]
        return ids[int(np.argmax(self.shares[opinions].sum(axis=0) * favour))]


def _columns(corpus: Corpus, snapshot: Snapshot, place: int, first_review: int) -> tuple[np.ndarray, ...]:
    tagger, reading = snapshot.by_meaning, corpus.read(snapshot.sentiment)
    assert tagger
    polarities, _, kept = judge_found(reading, snapshot.polarity)
    heard = corpus.hear(reading, tagger)
    odds = tagger.decide(reading, heard)
    specific = kept & (best_columns(odds) != OVERALL_VERDICT) & (heard.meanings.overall < 0.5)
    quotes = heard.quotes.take(specific)
    return (
        *heard.meanings.take(specific),
        first_review + reading.review_of(reading.found.mentions)[specific],
        np.full(len(quotes.cues), place, np.int32),
        polarities[specific],
        softmax(odds[specific])[:, :OVERALL_VERDICT],
        *quotes,
        *_key_words(corpus.syntax, quotes),
    )


def _key_words(syntax: Syntax, quotes: Quotes) -> tuple[np.ndarray, Keys]:
    """How many each quote has, and their lemmas: its adjectives and verbs, or else its nouns."""
    (bounds, tokens), size = members(quotes.extents), len(quotes.cues)
    owners, pos = owners_of(bounds), syntax.pos[tokens]
    telling = np.isin(pos, (Pos.ADJ, Pos.VERB)) & (syntax.kinds[tokens] & Kind.STOP_WORDS == 0)
    telling |= (np.bincount(owners, telling, size) == 0)[owners] & (pos == Pos.NOUN)
    return np.bincount(owners[telling], minlength=size), syntax.lemmas[tokens[telling]]
