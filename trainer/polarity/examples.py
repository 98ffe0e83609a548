"""Labelled mentions for the SVM: gold ones, and ones labelled by stars, the lexicon and the starter."""

from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.languages import Role
from models.sentiment.evidence import Zone
from models.sentiment.mentions import Mentions, locate_targets, name_starts, uncategorised
from models.sentiment.polarity import NEGATIVE, NEUTRAL, POLARITIES, POSITIVE, PolarityModel
from models.sentiment.reading import Reading, Sentiment
from models.sentiment.valence import Voice
from trainer.corpus import Corpus

# How far each zone and voice is believed. Evidence near the target outranks the sentence and the review.
ZONE_TRUST = {Zone.OWN: 1.0, Zone.CLAUSE: 0.3, Zone.NEAR: 0.5, Zone.TREE: 0.5, Zone.CONCLUSION: 0.1}
VOICE_TRUST = {Voice.TAUGHT: 0.35, Voice.STARS: 0.27, Voice.LEXICON: 0.15, Voice.WORD: 0.28}
CONTEXT_TRUST = {Zone.PREVIOUS: 0.1, Zone.NEXT: 0.1, Zone.REVIEW: 0.3}
STAR_TRUST = 0.4
_LEAST_CONVICTION = 0.1


class Examples(NamedTuple):
    reading: Reading
    mentions: Mentions
    polarities: Ints

    @property
    def reviews(self) -> Ints:
        return self.reading.review_of(self.mentions)

    def take(self, chosen: Flags) -> "Examples":
        return Examples(self.reading, self.mentions.take(chosen), self.polarities[chosen])

    def margins(self, model: PolarityModel) -> Floats:
        return model.margins(self.reading.observe(self.mentions, model.groups))


def gold_examples(labels: Corpus, sentiment: Sentiment) -> Examples:
    targets = [[target for target in review.targets if target.polarity in POLARITIES] for review in labels.reviews]
    mentions, readable = locate_targets(labels.parse, targets)
    polarities = np.array([POLARITIES.index(target.polarity) for named in targets for target in named], np.int32)
    return Examples(labels.read(sentiment), mentions, polarities).take(readable)


def pseudo_examples(reading: Reading, stars: Floats, size: int, seed: int) -> Examples:
    random = np.random.default_rng(seed)
    mentions = _candidates(reading, size, random)
    evidence = reading.observe(mentions, 0).evidence
    heard = evidence[:, :, list(VOICE_TRUST)] @ np.array(list(VOICE_TRUST.values()))
    near = heard[:, list(ZONE_TRUST)] @ np.array(list(ZONE_TRUST.values()))
    context = heard[:, list(CONTEXT_TRUST)] @ np.array(list(CONTEXT_TRUST.values()))
    rated = stars[reading.review_of(mentions)]
    verdicts = near + np.where(np.isnan(rated), context, context / 2 + STAR_TRUST * rated)

    own = evidence[:, Zone.OWN]
    lukewarm = (own[:, Voice.LUKEWARM] > 0) & (np.abs(own[:, Voice.WORD]) < 0.3)
    polarities = np.where(lukewarm, NEUTRAL, np.where(verdicts > 0, POSITIVE, NEGATIVE)).astype(np.int32)
    kept = lukewarm | (np.abs(verdicts) > _LEAST_CONVICTION)
    return Examples(reading, mentions, polarities).take(kept)


def _candidates(reading: Reading, size: int, random: np.random.Generator) -> Mentions:
    """Found opinions for the most part; and nouns and whole sentences, which a review may name as targets."""
    syntax, bounds = reading.syntax, reading.parse.sentence_bounds
    found = reading.found.mentions
    nouns = np.flatnonzero(syntax.nameable & (syntax.roles != Role.COMPOUND)).astype(np.int32)
    named = uncategorised(name_starts(syntax, reading.cues, nouns), nouns + 1, nouns, np.zeros(len(nouns), bool))
    whole = uncategorised(bounds[:-1], bounds[1:], np.full(len(bounds) - 1, -1), np.ones(len(bounds) - 1, bool))
    parts = [
        mentions.take(random.permutation(len(mentions.firsts))[: int(share * size)].astype(np.int32))
        for mentions, share in [(found, 0.7), (named, 0.15), (whole, 0.15)]
    ]
    return Mentions._make(map(np.concatenate, zip(*parts, strict=True)))
