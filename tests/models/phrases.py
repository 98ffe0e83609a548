"""Model-written cases of phrasing that sentiment tools are known to misread. None of them taught the reader."""

import json
from pathlib import Path

from tests.reviews import analyse

PHRASES = list(map(json.loads, Path(__file__).with_name("phrases.jsonl").read_bytes().splitlines()))


def is_read_rightly(case, analyzer=None):
    opinions = analyse(case["text"], analyzer).event.opinions

    def is_found(wanted):
        named = wanted["target"]
        about = [o for o in opinions if named is None or (o.target and named.lower() in o.target.text.lower())]
        return any(opinion.polarity == wanted["polarity"] for opinion in about)

    return all(map(is_found, case["expect"])) and not any(map(is_found, case["forbid"]))
