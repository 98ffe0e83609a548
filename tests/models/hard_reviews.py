"""Model-written, model-labelled reviews, each with one kind of fault that sentiment tools are known for."""

import json
from pathlib import Path

from tests.reviews import analyse

HARD_REVIEWS = list(map(json.loads, Path(__file__).with_name("hard-reviews.jsonl").read_bytes().splitlines()))


def met_expectations(cases, analyzer=None):
    met = []
    for case in cases:
        opinions = [opinion for opinion in analyse(case["text"], analyzer).event.opinions if opinion.target]
        for target, polarity in case["expect"].items():
            start = case["text"].index(target)
            overlapping = [o for o in opinions if o.target.start < start + len(target) and start < o.target.end]
            met.append({opinion.polarity for opinion in overlapping} == {polarity})
    return met
