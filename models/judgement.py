"""What one snapshot makes of one parse: aspects of sentences, opinions, and answers for named targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Ints, bounds_of, weighted_sums
from models.aspects import content_words, sentence_bags
from models.event import AspectRef, AspectScore, Cue, JudgedTarget, Opinion, Sentence, Span
from models.review import Target
from models.sentiment.mentions import locate_targets, mention_bags
from models.sentiment.polarity import NEUTRAL, POLARITIES, PolarityModel
from models.sentiment.reading import Reading
from models.sentiment.valence import Voice
from models.sentiment.verdicts import LEAST_CONFIDENCE, Verdict, span_sums
from models.snapshot import Snapshot

_MOST_ASPECTS = 3
_OPINION_ASPECT = 0.25  # the least probability with which an opinion is given its best aspect


class AspectScores(NamedTuple):
    """A column for each aspect."""

    sentences: Floats
    mentions: Floats  # a row for each of `Reading.found`


class Judged(NamedTuple):
    """An entry for each of `Reading.found`."""

    polarities: Ints
    confidences: Floats
    kept: Flags


def score_aspects(reading: Reading, snapshot: Snapshot) -> AspectScores:
    syntax, tagger, mentions = reading.syntax, snapshot.tagger, reading.found.mentions
    visible = np.array([not aspect.hidden for aspect in snapshot.info.aspects], np.float32)
    of_sentences = visible * tagger.probabilities(sentence_bags(syntax, reading.sentence_bounds))
    bags = mention_bags(syntax, content_words(syntax), reading.cues, mentions)
    of_mentions = visible * tagger.probabilities(bags)

    # One bag of words has one winner, so the targets bring out a sentence's second subject.
    explicit = np.flatnonzero(~mentions.implicit).astype(np.int32)
    sentences = reading.sentence_of(mentions.anchors[explicit])
    counts = np.bincount(sentences, minlength=len(of_sentences))
    shares = (tagger.target_share / counts[sentences]).astype(np.float32)
    of_sentences[counts > 0] *= 1 - tagger.target_share
    return AspectScores(of_sentences + weighted_sums(of_mentions, bounds_of(counts), explicit, shares), of_mentions)


def tag_sentences(reading: Reading, snapshot: Snapshot, scores: Floats) -> list[list[Sentence]]:
    aspects, parse, bounds = snapshot.info.aspects, reading.parse, reading.sentence_bounds
    starts, ends = parse.tokens["start"][bounds[:-1]].tolist(), parse.tokens["end"][bounds[1:] - 1].tolist()
    sentences = [Sentence(start, end, []) for start, end in zip(starts, ends, strict=True)]
    best = np.argsort(-scores, axis=1, kind="stable")[:, :_MOST_ASPECTS]
    tagged, rank = np.nonzero(np.take_along_axis(scores, best, axis=1) > snapshot.tagger.thresholds[best])
    chosen = best[tagged, rank]
    for sentence, aspect, score in zip(tagged.tolist(), chosen.tolist(), _rounded(scores[tagged, chosen]), strict=True):
        sentences[sentence].aspects.append(AspectScore(aspects[aspect].id, aspects[aspect].name, score))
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


def find_opinions(reading: Reading, snapshot: Snapshot, scores: Floats, texts: Sequence[str]) -> list[list[Opinion]]:
    parse, (mentions, cue_bounds, cues, negated) = reading.parse, reading.found
    polarities, confidences, kept = judge_found(reading, snapshot.polarity)

    # The first column wins where no aspect is likely enough.
    aspects: Ints = np.pad(scores, [(0, 0), (1, 0)], constant_values=_OPINION_ASPECT).argmax(axis=1)
    references = [None, *(AspectRef(aspect.id, aspect.name) for aspect in snapshot.info.aspects)]

    starts, ends = parse.tokens["start"], parse.tokens["end"]
    reviews = reading.review_of(mentions)
    cue_spans = list(zip(starts[cues[:, 0]].tolist(), ends[cues[:, 1] - 1].tolist(), negated.tolist(), strict=True))
    columns = (
        reviews,
        reading.sentence_of(mentions.anchors) - reading.sentence_of(parse.review_bounds)[reviews],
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
    for review, sentence, aspect, implicit, start, end, first_cue, stop_cue, polarity, confidence in rows:
        text = texts[review]
        target = None if implicit else Span(text[start:end], start, end)
        own = [Cue(text[a:b], a, b, denied) for a, b, denied in cue_spans[first_cue:stop_cue]]
        opinions[review].append(Opinion(sentence, references[aspect], target, own, POLARITIES[polarity], confidence))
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


def _rounded(values: Floats) -> list[float]:
    rounded: list[float] = values.astype(np.float64).round(3).tolist()
    return rounded
