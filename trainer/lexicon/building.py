"""Builds the lexicon: a graph for each aspect, its seeds, and propagation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from models.arrays import owners_of
from models.catalog import Aspect
from models.grammar.modifications import NEGATED_PREFIX, adjectives_of
from models.grammar.syntax import Mood, Syntax
from models.languages import LANGUAGES, Language, Role
from models.sentiment.lexicon import POOLED, Lexicon
from models.sentiment.reading import Reading
from models.sentiment.valence import TokenScore
from trainer.counts import AdjectiveGraph, CoModifications
from trainer.lexicon.propagation import propagate, propagate_seeds
from trainer.lexicon.seeds import given_seeds, negation_seeds
from trainer.options import Seeds

_LEAST_USES = 3
_SHRINKAGE = 8  # uses, at which an aspect's own evidence counts as much as that from all aspects
_GRADED = 0.15  # the share of its uses from which an adjective counts as wholly gradable
_PULL, _SEED_SHARE = 0.7, 0.05

Priors = Mapping[str, Mapping[str, float]]  # by aspect id and adjective, from -1 to 1


def build_lexicon(
    counts: CoModifications, aspects: Sequence[Aspect], lang: str, seeds: Seeds | None, priors: Priors
) -> Lexicon:
    nouns = {POOLED: None, **{aspect.id: aspect.nouns for aspect in aspects}}
    graphs = {name: counts.graph(chosen, least=_LEAST_USES) for name, chosen in nouns.items()}
    adjectives = {
        name: _scores(graph, LANGUAGES[lang], seeds, {**priors.get(POOLED, {}), **priors.get(name, {})})
        for name, graph in graphs.items()
    }
    return Lexicon(adjectives, aspect_of_noun(aspects))


def aspect_of_noun(aspects: Sequence[Aspect]) -> dict[str, str]:
    """A noun that represents several aspects belongs to the one where it ranks highest."""
    ranked = sorted((rank, noun, aspect.id) for aspect in aspects for rank, noun in enumerate(aspect.nouns))
    return {noun: aspect for _, noun, aspect in reversed(ranked)}


def _scores(
    graph: AdjectiveGraph, language: Language, seeds: Seeds | None, priors: Mapping[str, float]
) -> dict[str, float]:
    signs = given_seeds(graph, seeds) if seeds else negation_seeds(graph, language)
    if priors:
        # Seeds found by negation are often wrong, so they only nudge. A user's own are held, as in the paper.
        share = np.abs(signs) * (1 if seeds else _SEED_SHARE)
        expected = np.array([priors.get(adjective, 0) for adjective in graph.adjectives])
        holds = np.maximum(share, [_PULL if adjective in priors else 0.05 for adjective in graph.adjectives])
        scores = propagate(graph, (1 + share * signs + (1 - share) * expected) / 2, holds)
    else:
        scores = propagate_seeds(graph, signs)
    return dict(zip(graph.adjectives, scores.round(3).tolist(), strict=True))


def adjective_priors(reading: Reading, review_tones: np.ndarray, aspects: Sequence[Aspect]) -> Priors:
    """How each adjective sounds where it is used, and how the reviews that use it are rated."""
    parse, syntax = reading.parse, reading.syntax
    tokens = np.flatnonzero(adjectives_of(syntax) & (syntax.described >= 0))
    tones = _tones_of_uses(reading, tokens, review_tones)
    homes = aspect_of_noun(aspects)
    uses: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    negated = (syntax.moods[tokens] == Mood.NEGATED).tolist()
    for token, noun, denied, tone in zip(tokens, syntax.described[tokens], negated, tones.tolist(), strict=True):
        adjective = NEGATED_PREFIX * denied + parse.lemmas[token]
        uses[POOLED][adjective].append(tone)
        if home := homes.get(parse.lemmas[noun]):
            uses[home][adjective].append(tone)

    pooled = {adjective: sum(each) / (len(each) + 1) for adjective, each in uses.pop(POOLED, {}).items()}
    means = {
        aspect: {word: (sum(each) + _SHRINKAGE * pooled[word]) / (len(each) + _SHRINKAGE) for word, each in own.items()}
        for aspect, own in uses.items()
    }
    return {
        aspect: dict(zip(tones, np.tanh(1.5 * np.array(list(tones.values()))).tolist(), strict=True))
        for aspect, tones in {POOLED: pooled, **means}.items()
    }


def _tones_of_uses(reading: Reading, tokens: np.ndarray, review_tones: np.ndarray) -> np.ndarray:
    scores, rated = reading.scores[tokens], review_tones[owners_of(reading.parse.review_bounds)[tokens]]
    tones: np.ndarray = (
        0.35 * np.tanh(scores[:, TokenScore.OPINION_POLARITY] + scores[:, TokenScore.STARS])
        + 0.4 * scores[:, TokenScore.WORD_POLARITY]
    )
    if not np.isnan(rated).all():
        tones += 0.5 * np.nan_to_num(rated - np.nanmean(rated))
    tones *= _gradability(reading.syntax, tokens)
    return tones


def _gradability(syntax: Syntax, tokens: np.ndarray) -> np.ndarray:
    """From 0 to 1. No team "is very technical", so that adjective only sorts, however angry its reviews are."""
    graded = syntax.roles != Role.ATTRIBUTE
    graded[syntax.heads[syntax.roles == Role.ADVERB]] = True
    _, adjectives, uses = np.unique(syntax.lemmas[tokens], return_inverse=True, return_counts=True)
    shares: np.ndarray = (np.bincount(adjectives, graded[tokens], len(uses)) + 1) / (_GRADED * uses + 1)
    return shares.clip(max=1).take(adjectives)
