"""Events with chosen opinions, so that no test here depends on a model's judgement."""

import asyncio
import base64
import gzip
import json
import re
import uuid

import msgspec

from models.catalog import Aspect, ModelInfo
from models.event import AspectRef, Cue, Event, Opinion, Revision, Sentence, Span
from models.review import Review
from models.sentiment.lexicon import Lexicon
from models.sentiment.reading import Sentiment
from models.snapshot import Snapshot
from streams.insight.keys import InsightKeys
from streams.insight.profile import profile_of
from streams.insight.queries import Queries
from streams.insight.report import Report
from streams.settings import Settings
from streams.state.ledger import Change, Ledger
from streams.state.store import Keys, connect_async

NOUNS = {"a1": "food", "a2": "service", "a3": "price", "a4": "parking", "a5": "decor", "_": "place"}
CUES = {"+": ("good", "positive"), "-": ("bad", "negative"), "=": ("okay", "neutral")}


def event(review_id, verdicts, *, item="cafe", time="2026-05-01", rating=None, model="en-1", lead=""):
    """A sentence, after `lead`, for each verdict such as "a1-"."""
    text, sentences, opinions = "", [], []
    for place, verdict in enumerate(verdicts.split()):
        aspect, (cue, polarity), start = verdict[:-1], CUES[verdict[-1]], len(text)
        text += f"{lead}The "
        target = Span(NOUNS[aspect], len(text), len(text := text + NOUNS[aspect]))
        cues = [Cue(cue, len(text) + 5, len(text := f"{text} was {cue}"), False)]
        sentences.append(Sentence(start, len(text := text + "."), []))
        reference = None if aspect == "_" else AspectRef(aspect, NOUNS[aspect])
        opinions.append(Opinion(place, reference, target, cues, polarity, 0.9))
    facts = {"item": item, "rating": rating, "time": time, "lang": model[:2], "meta": {}, "model": model}
    return Event(
        id=review_id, text=text, status="ok", provisional=False, sentences=sentences, opinions=opinions, **facts
    )


def snapshot(lang="en", food="food"):
    """a3 was merged into a2, a4 retired, and a5 hidden."""
    aspects = [
        Aspect(id="a1", name=food, nouns=["food", "soup"]),
        Aspect(id="a2", name="service"),
        Aspect(id="a5", name="decor", hidden=True),
    ]
    id_map = {"a3": "a2", "a4": None}
    info = ModelInfo(version=f"{lang}-2", lang=lang, method="test", provisional=False, aspects=aspects, id_map=id_map)
    lexicon = Lexicon({"a1": {"bad": 0.1, "good": 0.9, "not-good": 0.2}})
    return Snapshot(info, None, Sentiment(None, None, lexicon), None)


def report_of(records, snapshots=None, title="reviews.csv"):
    with Report() as report:
        report.add(msgspec.json.Encoder().encode_lines(records))
        return report.render(snapshots or [snapshot()], title=title)


def data_in(html):
    return json.loads(gzip.decompress(base64.b64decode(re.search(r'id="data"[^>]*>([^<]*)<', html)[1])))


def review_of(event):
    return Review(id=event.id, text=event.text, item=event.item, rating=event.rating, time=event.time)


def change(event, at=1):
    return Change.of_review(review_of(event), Revision(at, 0, 0), lang="en", counts={}, parsed=b"-", event=event)


def with_redis(redis_url, scenario, **limits):
    """Runs `scenario(ledger, queries)` in a fresh key space."""

    async def run():
        async with connect_async(Settings(redis=redis_url)) as redis:
            keys = Keys(uuid.uuid4().hex)
            queries = Queries(redis, InsightKeys(keys, "en"), profile_of(snapshot()))
            return await scenario(Ledger(redis, keys, **limits), queries)

    return asyncio.run(run())
