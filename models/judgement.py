"""What one snapshot makes of one parse: aspects of sentences, opinions, and answers for named targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Ints, bounds_of, product, weighted_sums
from models.aspects import NO_ASPECT, content_words, sentence_bags
from models.event import AspectScore, Cue, JudgedTarget, Opinion, Sentence, Span
from models.precedents import NOT_AN_OPINION, Rulings
from models.review import Target
from models.sentiment.mentions import Mentions, locate_targets, mention_bags
from models.sentiment.polarity import NEUTRAL, POLARITIES, PolarityModel
from models.sentiment.reading import Reading
from models.sentiment.valence import Voice
from models.sentiment.verdicts import LEAST_CONFIDENCE, Verdict, span_sums
from models.snapshot import Snapshot

_MOST_ASPECTS = 3
_OPINION_ASPECT = 0.25  # the least probability with which an opinion is given its best aspect


class AspectScores(NamedTuple):
    """A column for each of the tagger's aspects, before any merge or hiding."""

    sentences: Floats
    mentions: Floats  # a row for each of `Reading.found`


class Judged(NamedTuple):
    """An entry for each of `Reading.found`."""

    polarities: Ints
    confidences: Floats
    kept: Flags


def score_aspects(reading: Reading, snapshot: Snapshot) -> AspectScores:
    syntax, tagger, mentions = reading.syntax, snapshot.tagger, reading.found.mentions
    of_sentences = tagger.probabilities(sentence_bags(syntax, reading.sentence_bounds))
    bags = mention_bags(syntax, content_words(syntax), reading.cues, mentions)
    of_mentions = tagger.probabilities(bags)

    # One bag of words has one winner, so the targets bring out a sentence's second subject.
    explicit = np.flatnonzero(~mentions.implicit).astype(np.int32)
    sentences = reading.sentence_of(mentions.anchors[explicit])
    counts = np.bincount(sentences, minlength=len(of_sentences))
    shares = (tagger.target_share / counts[sentences]).astype(np.float32)
    of_sentences[counts > 0] *= 1 - tagger.target_share
    return AspectScores(of_sentences + weighted_sums(of_mentions, bounds_of(counts), explicit, shares), of_mentions)


def tag_sentences(reading: Reading, snapshot: Snapshot, scores: Floats) -> list[list[Sentence]]:
    parse, bounds, (shown, _, folding) = reading.parse, reading.sentence_bounds, snapshot.edited
    if folding is not None:
        scores = product(scores, folding)
    starts, ends = parse.tokens["start"][bounds[:-1]].tolist(), parse.tokens["end"][bounds[1:] - 1].tolist()
    sentences = [Sentence(start, end, []) for start, end in zip(starts, ends, strict=True)]
    best = np.argsort(-scores, axis=1, kind="stable")[:, :_MOST_ASPECTS]
    tagged, rank = np.nonzero(np.take_along_axis(scores, best, axis=1) > snapshot.tagger.thresholds[best])
    chosen = best[tagged, rank]
    for sentence, aspect, score in zip(tagged.tolist(), chosen.tolist(), _rounded(scores[tagged, chosen]), strict=True):
        if named := shown[aspect]:
            sentences[sentence].aspects.append(AspectScore(named.id, named.name, score))
    edges = reading.sentence_of(parse.review_bounds).tolist()
    return [sentences[edges[review] : edges[review + 1]] for review in range(len(edges) - 1)]


def judge_found(reading: Reading, model: PolarityModel) -> Judged:
    mentions, cue_bounds, cues, _ = reading.found
    if not len(cues):
        return Judged(np.zeros(0, np.int32), np.zeros(0, np.float32), np.zeros(0, bool))
    probabilities = model.probabilities(reading.observe(mentions, model.groups))
    polarities, confidences = probabilities.argmax(axis=1), probabilities.max(axis=1)
    if reading.findings:
        realities = mentions.verdicts[:, Verdict.REALITY]
        confidences *= model.support.adjusted(realities, polarities, span_sums(reading.scores, cues))
        return Judged(polarities, confidences, confidences >= LEAST_CONFIDENCE)
    # A target that is neutral without a word such as "okay" has only been mentioned.
    lukewarm = np.add.reduceat(reading.scores[cues[:, 0], Voice.LUKEWARM], cue_bounds[:-1]) > 0
    return Judged(polarities, confidences, (polarities != NEUTRAL) | lukewarm)


def best_aspects(scores: Floats) -> Ints:
    # The first column wins where no aspect is likely enough.
    places: Ints = np.pad(scores, [(0, 0), (1, 0)], constant_values=_OPINION_ASPECT).argmax(axis=1) + NO_ASPECT
    return places


def find_opinions(reading: Reading, snapshot: Snapshot, scores: Floats, texts: Sequence[str]) -> list[list[Opinion]]:
    parse, (mentions, cue_bounds, cues, negated) = reading.parse, reading.found
    polarities, confidences, kept = judge_found(reading, snapshot.polarity)
    aspects = answers = best_aspects(scores)
    shown, found_as, folding = snapshot.edited
    if snapshot.hidden_gives_way and folding is not None:
        answers = best_aspects(product(scores, folding))
    if snapshot.precedents:
        judged, tagged = snapshot.precedents.rulings(reading)
        polarities[judged.opinions], confidences[judged.opinions] = judged.answers, judged.confidences
        kept[judged.opinions] = judged.answers != NOT_AN_OPINION
        aspects[tagged.opinions] = tagged.answers

    starts, ends = parse.tokens["start"], parse.tokens["end"]
    reviews = reading.review_of(mentions)
    cue_spans = list(zip(starts[cues[:, 0]].tolist(), ends[cues[:, 1] - 1].tolist(), negated.tolist(), strict=True))
    columns = (
        reviews,
        reading.sentence_of(mentions.anchors) - reading.sentence_of(parse.review_bounds)[reviews],
        answers,
        aspects,
        mentions.implicit,
        starts[mentions.firsts],
        ends[mentions.stops - 1],
        cue_bounds[:-1],
        cue_bounds[1:],
        polarities,
    )
    opinions: list[list[Opinion]] = [[] for _ in texts]
    rows = zip(*(column[kept].tolist() for column in columns), _rounded(confidences[kept]), strict=True)
    for review, sentence, answer, aspect, implicit, start, end, first_cue, stop_cue, polarity, confidence in rows:
        text = texts[review]
        target = None if implicit else Span(text[start:end], start, end)
        own = [Cue(text[a:b], a, b, denied) for a, b, denied in cue_spans[first_cue:stop_cue]]
        opinion = Opinion(sentence, shown[answer], target, own, POLARITIES[polarity], confidence, found_as[aspect])
        opinions[review].append(opinion)
    return opinions


def judge_targets(
    reading: Reading, snapshot: Snapshot, targets: Sequence[Sequence[Target]]
) -> list[list[JudgedTarget]]:
    mentions, readable = locate_targets(reading.parse, targets)
    # A span of nothing but blanks says nothing.
    probabilities = np.tile(np.eye(3, dtype=np.float32)[NEUTRAL], (len(readable), 1))
    if readable.any():
        seen = reading.observe(reading.named(mentions.take(readable)), snapshot.polarity.groups)
        probabilities[readable] = snapshot.polarity.probabilities(seen)
        if snapshot.precedents:
            _follow_precedents(probabilities, mentions, reading.found.mentions, snapshot.precedents.rulings(reading)[0])
    answers = zip(probabilities.argmax(axis=1).tolist(), _rounded(probabilities.max(axis=1)), strict=True)
    return [
        [
            JudgedTarget(
                start=target.start,
                end=target.end,
                category=target.category,
                implicit=target.implicit,
                polarity=POLARITIES[polarity],
                confidence=confidence,
            )
            for target, (polarity, confidence) in zip(named, answers, strict=False)
        ]
        for named in targets
    ]


def _follow_precedents(probabilities: Floats, named: Mentions, found: Mentions, rulings: Rulings) -> None:
    """A named target takes the polarity that a precedent gives an opinion of it."""
    for opinion, answer, confidence in zip(*rulings, strict=True):
        anchor = found.anchors[opinion]
        if answer != NOT_AN_OPINION:
            own = (named.firsts <= anchor) & (anchor < named.stops) & (named.implicit == found.implicit[opinion])
            probabilities[own] = np.where(np.arange(len(POLARITIES)) == answer, confidence, (1 - confidence) / 2)


def _rounded(values: Floats) -> list[float]:
    rounded: list[float] = values.astype(np.float64).round(3).tolist()
    return rounded
