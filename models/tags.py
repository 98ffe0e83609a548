"""What each opinion and each sentence is about, by whichever tagger a snapshot has."""

from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Ints, bounds_of, softmax, weighted_sums
from models.encoder import Quotes
from models.meaning_tagger import DECLARED_WORD, OTHER, OVERALL_VERDICT, ScoredQuotes
from models.sentiment.polarity import NEGATIVE
from models.sentiment.reading import Reading
from models.sentiment.targets import target_bags
from models.snapshot import Snapshot
from models.themes import NO_THEME
from models.topics import content_words, sentence_bags

_LEAST_BY_WORDS = 0.25  # the least probability with which a word tagger gives an opinion its best aspect
# By `ThemeBasis`: what a theme adds to the log odds of its aspect.
_THEME_EVIDENCE = np.array([2.5, DECLARED_WORD / 2, 2.5, 2 * DECLARED_WORD], np.float32)
_THEME_EVIDENCE_IF_TAUGHT = np.array([0, 2.5, 0, 2 * DECLARED_WORD], np.float32)
_OPINIONS_SHARE = 0.5  # of a sentence's aspects


class Tags(NamedTuple):
    """An entry for each of `Reading.found`, before any merge or hiding."""

    aspects: Ints  # a place among the model's aspects, `OTHER` or `OVERALL_VERDICT`
    sureness: Floats
    themes: Ints
    scores: Floats  # the probability of each of the tagger's aspects


def tag_opinions(
    reading: Reading, snapshot: Snapshot, polarities: Ints, kept: Flags, scored: ScoredQuotes | None = None
) -> Tags:
    """`scored` is of the opinions, if the caller has it already."""
    syntax, themes = reading.syntax, np.full(len(polarities), NO_THEME, np.int32)
    if not (tagger := snapshot.by_meaning):
        assert snapshot.by_words
        bags = target_bags(syntax, content_words(syntax), reading.cues, reading.found.targets)
        scores = snapshot.by_words.probabilities(bags)
        return Tags(best_aspects(scores), scores.max(axis=1, initial=0), themes, scores)

    scored = scored or tagger.score(reading, Quotes.of_opinions(reading.found), snapshot.lang)
    odds = tagger.log_odds(reading, scored)
    if snapshot.themes:
        by_key_word, complaints = themes.copy(), kept & (polarities == NEGATIVE) & are_specific(scored, odds)
        by_key_word[complaints] = snapshot.key_words.themes_of(
            reading.parse, syntax.lemmas, scored.quotes.extents[complaints]
        )
        uses_declared = snapshot.themes.words.used_in(syntax, scored.quotes)
        themes, bases = snapshot.themes.choose(scored.meanings, polarities, uses_declared, by_key_word)
        themed = np.flatnonzero(themes != NO_THEME)
        homes = snapshot.themes.aspects[themes[themed]]
        # A user's words and labels outrank what was found without them.
        evidence = _THEME_EVIDENCE_IF_TAUGHT if tagger.taught else _THEME_EVIDENCE
        odds[themed, homes] += evidence[bases[themed]]
        themes[themed[best_columns(odds[themed]) != homes]] = NO_THEME
    scores = softmax(odds)
    return Tags(best_columns(odds), scores.max(axis=1), themes, np.ascontiguousarray(scores[:, :OTHER]))


def are_specific(scored: ScoredQuotes, odds: Floats) -> Flags:
    """No verdicts on the whole."""
    specific: Flags = (best_columns(odds) != OVERALL_VERDICT) & (scored.meanings.overall < 0.5)
    return specific


def best_columns(odds: Floats) -> Ints:
    """The last two are counted from the end."""
    best, width = odds.argmax(axis=1), odds.shape[1]
    return np.asarray(np.where(best < width + OTHER, best, best - width), np.int32)


def best_aspects(scores: Floats) -> Ints:
    """From a word tagger's probabilities."""
    if not scores.shape[1]:
        return np.full(len(scores), OTHER, np.int32)
    return np.where(scores.max(axis=1) > _LEAST_BY_WORDS, scores.argmax(axis=1), OTHER).astype(np.int32)


def score_sentences(
    reading: Reading, snapshot: Snapshot, tags: Tags, kept: Flags, scored: ScoredQuotes | None
) -> Floats:
    """A sentence read whole has one winner, so its opinions bring out other aspects. `scored` is of sentences."""
    bounds, targets = reading.sentence_bounds, reading.found.targets
    if tagger := snapshot.by_meaning:
        assert scored
        scores, share, heeded = softmax(tagger.log_odds(reading, scored))[:, :OTHER], _OPINIONS_SHARE, kept
    else:
        assert snapshot.by_words
        scores = snapshot.by_words.probabilities(sentence_bags(reading.syntax, bounds))
        share, heeded = snapshot.by_words.target_share, ~targets.implicit
    opinions = np.flatnonzero(heeded).astype(np.int32)
    sentences = reading.sentence_of(targets.anchors[opinions])
    counts = np.bincount(sentences, minlength=len(scores))
    scores[counts > 0] *= 1 - share
    return scores + weighted_sums(
        tags.scores, bounds_of(counts), opinions, (share / counts[sentences]).astype(np.float32)
    )
