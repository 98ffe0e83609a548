"""The specific opinions of all languages as one plain table, before they have themes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from models.arrays import Floats, Ints, Keys, bounds_of, owners_of, softmax, tokens_of
from models.catalog import Side, Theme
from models.encoder import Quotes
from models.grammar.syntax import Kind, Syntax
from models.judgement import judge_found
from models.key_words import KeyWords
from models.meaning_tagger import OVERALL_VERDICT
from models.parsing.parse import Pos
from models.sentiment.polarity import POLARITIES
from models.sharing import in_language
from models.snapshot import Snapshot
from models.tags import are_specific
from models.themes import NO_THEME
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


class OpinionTable(NamedTuple):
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
    content_runs: Ints  # in `content_lemmas`
    content_lemmas: Keys
    aspects: list[str]
    corpora: Sequence[ReadCorpus]

    @classmethod
    def of(cls, corpora: Sequence[ReadCorpus]) -> Self:
        firsts = bounds_of([len(each.corpus) for each in corpora])
        parts = [_columns(*each, place, firsts[place]) for place, each in enumerate(corpora)]
        *columns, lengths, content_lemmas = map(np.concatenate, zip(*parts, strict=True))
        bounds, model = bounds_of(lengths), corpora[0].snapshot
        aspects = [aspect.id for aspect in model.tagged_aspects]
        return cls._make([*columns, np.column_stack([bounds[:-1], bounds[1:]]), content_lemmas, aspects, corpora])

    def on(self, side: Side, language: int | None = None) -> Ints:
        is_chosen = language is None or self.languages == language
        return np.flatnonzero((self.polarities == POLARITIES.index(side)) & is_chosen).astype(np.int32)

    def key_word_themes(self, themes: Sequence[Theme]) -> Ints:
        """For each opinion, the place of the theme whose key word it stands beside."""
        places = np.full(len(self.vectors), NO_THEME, np.int32)
        for place, (corpus, _) in enumerate(self.corpora):
            own, words = self.on("negative", place), KeyWords.of(themes, corpus.lang)
            places[own] = words.themes_of(corpus.parse, corpus.syntax.lemmas, self.phrases(own).extents)
        return places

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
    scored = corpus.score_opinions(reading, tagger)
    odds = tagger.log_odds(reading, scored)
    specific = kept & are_specific(scored, odds)
    quotes = scored.quotes.take(specific)
    return (
        *scored.meanings.take(specific),
        first_review + reading.review_of(reading.found.targets)[specific],
        np.full(len(quotes.cues), place, np.int32),
        polarities[specific],
        softmax(odds[specific])[:, :OVERALL_VERDICT],
        *quotes,
        *_content_lemmas(corpus.syntax, quotes),
    )


def _content_lemmas(syntax: Syntax, quotes: Quotes) -> tuple[np.ndarray, Keys]:
    """How many each quote has, and their lemmas: its adjectives and verbs, or else its nouns."""
    (bounds, tokens), size = tokens_of(quotes.extents), len(quotes.cues)
    owners, pos = owners_of(bounds), syntax.pos[tokens]
    is_content = np.isin(pos, (Pos.ADJ, Pos.VERB)) & (syntax.kinds[tokens] & Kind.STOP_WORDS == 0)
    is_content |= (np.bincount(owners, is_content, size) == 0)[owners] & (pos == Pos.NOUN)
    return np.bincount(owners[is_content], minlength=size), syntax.lemmas[tokens[is_content]]
