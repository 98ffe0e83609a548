"""Names a theme with the phrase, of those that its reviewers wrote, that best says it when read alone."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, unit
from models.catalog import Side
from models.judgement import judge_found
from models.keys import keys_of
from models.sentiment.polarity import POLARITIES
from models.themes import MOST_VAGUE
from trainer.aspects.declared import encode_texts
from trainer.corpus import parse_texts, text_places
from trainer.themes.opinion_table import OpinionTable, ReadCorpus
from trainer.themes.phrases import Usage, candidates, phrases_in

_MOST_READ = 400
_FOR_CLARITY, _FOR_VAGUENESS = 0.25, -0.2
_LEAST_FIT, _FULL_FIT, _LEAST_CLARITY, _FULL_CLARITY = 0.7, 0.95, 0.5, 0.85
_MAIN, _GOOD_FIT = 0, 0.8  # where the main language is in the minority, its few phrases may miss the point


class Name(NamedTuple):
    text: str
    vector: Floats


class _Alone(NamedTuple):
    """A phrase, as it reads with nothing around it."""

    name: Name
    merit: float


class Namer:
    """The one step of finding themes that goes back to each language's words."""

    def __init__(self, table: OpinionTable, pipelines: Mapping[str, str]) -> None:
        self._table, self._pipelines = table, pipelines
        self._usage = cache(Usage.of)

    def names(self, themes: Sequence[Ints], side: Side) -> list[list[Name]]:
        """For each theme's opinions, the names that fit, the best first. There may be none.

        Good ones in the main language lead. Then come those in the language of most of its opinions, and so on.
        """
        centres = [unit(self._table.vectors[own].mean(axis=0)) for own in themes]
        by_language = [self._table.by_language(own) for own in themes]
        found = [
            self._fitting(read, side, [own.get(place) for own in by_language], centres)
            for place, read in enumerate(self._table.corpora)
        ]
        names = []
        for theme, (own, centre) in enumerate(zip(by_language, centres, strict=True)):
            good = [name for name in found[_MAIN][theme] if name.vector @ centre >= _GOOD_FIT]
            names.append(good * (next(iter(own)) != _MAIN) + [name for place in own for name in found[place][theme]])
        return names

    def names_with(self, words: Sequence[str], lang: str, opinions: Ints) -> list[str]:
        """Names that hold one of these lemmas, the best first: complaints if any are clear, and else their subject."""
        read = next(each for each in self._table.corpora if each.corpus.lang == lang)
        corpus, extents = read.corpus, self._table.phrases(opinions[:_MOST_READ]).extents
        keys_before = np.append(0, np.isin(corpus.syntax.lemmas, keys_of(words)).cumsum())
        runs, usage = phrases_in(corpus, extents), self._usage(corpus)
        runs = runs[keys_before[runs[:, 1]] > keys_before[runs[:, 0]]]
        subjects = candidates(corpus, runs, extents, usage)
        merits = subjects | candidates(corpus, runs[np.diff(runs)[:, 0] > 2], extents, usage)
        alone = self._read_alone(read, list(merits), "negative")
        complaints = sorted(alone, key=lambda name: -merits[name] - alone[name].merit)
        return [*complaints, *subjects, *(word for word in words if word in usage.naming_words)]

    def _fitting(
        self, read: ReadCorpus, side: Side, themes: Sequence[Ints | None], centres: Sequence[Floats]
    ) -> list[list[Name]]:
        """In one language: each theme's names, the best first."""
        corpus, offered = read.corpus, [dict[str, float]() for _ in themes]
        for place, own in enumerate(themes):
            if own is not None:
                extents = self._table.phrases(own[:: len(own) // _MOST_READ + 1]).extents
                runs = phrases_in(corpus, extents)
                offered[place] = candidates(corpus, runs, extents, self._usage(corpus))
        alone, names = self._read_alone(read, sorted({phrase for own in offered for phrase in own}), side), []
        for centre, merits in zip(centres, offered, strict=True):
            scores = {
                phrase: min(fit, _FULL_FIT) + merit + alone[phrase].merit
                for phrase, merit in merits.items()
                if phrase in alone and (fit := float(alone[phrase].name.vector @ centre)) >= _LEAST_FIT
            }
            names.append([alone[text].name for text in sorted(scores, key=lambda text: -scores[text])])
        return names

    def _read_alone(self, read: ReadCorpus, phrases: Sequence[str], side: Side) -> dict[str, _Alone]:
        """Those that are clearly a specific opinion of that side: neither "prices paid" nor "prices are bad"."""
        if not phrases:
            return {}
        corpus, snapshot = read
        assert snapshot.by_meaning
        parsed = parse_texts(corpus.lang, phrases, self._pipelines.get(corpus.lang))
        reading, clarities = parsed.read(snapshot.sentiment), np.zeros(len(phrases))
        polarities, confidences, _ = judge_found(reading, snapshot.polarity)
        places = text_places(parsed)[reading.review_of(reading.found.targets)]
        np.maximum.at(clarities, places, confidences * (polarities == POLARITIES.index(side)))
        vectors, overall, vague = encode_texts(parsed, snapshot.by_meaning.own_names)
        vague = np.maximum(overall, vague)
        merits = _FOR_CLARITY * np.minimum(clarities, _FULL_CLARITY) + _FOR_VAGUENESS * vague
        return {
            phrases[at]: _Alone(Name(phrases[at], vectors[at]), merits[at])
            for at in np.flatnonzero((clarities >= _LEAST_CLARITY) & (vague <= MOST_VAGUE)).tolist()
        }
