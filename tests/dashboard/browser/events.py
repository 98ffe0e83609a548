"""Events with chosen opinions, so that no test here depends on a model's judgement."""

from itertools import count

import msgspec

from dashboard.profile import Profile
from dashboard.report import Report
from models.catalog import Aspect, ModelInfo
from tests.dashboard import events

_ids = count()


def event(review_id, verdicts, *, item="cafe", time="2026-05-01", rating=None, model="en-1", lead="", **meta):
    facts = {"item": item, "rating": rating, "time": time, "lang": model[:2], "meta": meta, "model": model}
    return events.event(review_id, verdicts, lead=lead, **facts)


def many(size, verdicts, **facts):
    return [event(f"r{next(_ids)}", verdicts, **facts) for _ in range(size)]


def profile(food="food", adjectives=(("good", 0.9), ("not-good", 0.2), ("bad", 0.1))):
    """a3 was merged into a2, and a5 hidden."""
    aspects = [
        Aspect(id="a1", name=food),
        Aspect(id="a2", name="service"),
        Aspect(id="a3", name="price", merged_into="a2"),
        Aspect(id="a5", name="decor", hidden=True),
    ]
    info = ModelInfo(version="en-2", lang="en", method="test", provisional=False, aspects=aspects, id_map={"a3": "a2"})
    return Profile(info, {"a1": msgspec.json.encode({"nouns": ["food", "soup"], "adjectives": adjectives}).decode()})


def report_of(records, profiles=None, title="reviews.csv", rows=None):
    with Report() as report:
        report.add(msgspec.json.Encoder().encode_lines(records))
        return report.render(profiles or [profile()], title=title, rows=rows)
