"""Events with chosen opinions, so that no test here depends on a model's judgement."""

import msgspec

from dashboard.profile import Profile
from models.catalog import Aspect, ModelInfo
from models.event import AspectRef, Cue, Event, Opinion, Revision, Sentence, Span

NOUNS = {"a1": "food", "a2": "service", "a3": "price", "a4": "parking", "_": "place"}
CUES = {"+": ("good", "positive"), "-": ("bad", "negative"), "=": ("okay", "neutral")}


def event(review_id, verdicts, *, at=None, lead="", tail="", **facts):
    """A sentence, after `lead`, for each verdict such as "a1-". `at` is its revision's timestamp."""
    text, sentences, opinions = "", [], []
    for place, verdict in enumerate(verdicts.split()):
        aspect, (cue, polarity), start = verdict[:-1], CUES[verdict[-1]], len(text)
        text += f"{lead}The "
        target = Span(NOUNS[aspect], len(text), len(text := text + NOUNS[aspect]))
        cues = [Cue(cue, len(text) + 5, len(text := f"{text} was {cue}"), False)]
        sentences.append(Sentence(start, len(text := text + "."), []))
        reference = None if aspect == "_" else AspectRef(aspect, NOUNS[aspect])
        opinions.append(Opinion(place, reference, target, cues, polarity, 0.9))
    usual = {"item": "cafe", "rating": None, "time": "2026-05-01", "lang": "en", "meta": {}, "model": "en-1"}
    usual |= {"status": "ok", "provisional": False, "revision": msgspec.UNSET if at is None else Revision(at, 0, 0)}
    return Event(id=review_id, text=text + tail, sentences=sentences, opinions=opinions, **usual | facts)


def profile(*aspects, lang="en", id_map=None):
    aspects = aspects or [Aspect(id=each, name=NOUNS[each]) for each in ("a1", "a2", "a3")]
    info = ModelInfo(
        version=f"{lang}-1", lang=lang, method="test", provisional=False, aspects=list(aspects), id_map=id_map or {}
    )
    return Profile(info, {"a1": '{"nouns":["soup"],"adjectives":[["good",0.9]]}'})


def ask(store, subject, parameters=None, **more):
    """As JSON gives it."""
    return msgspec.json.decode(msgspec.json.encode(store.ask(subject, (parameters or {}) | more)))


def ids(store, parameters=None, **more):
    return sorted(review["id"] for review in ask(store, "reviews", parameters, limit=200, **more)["reviews"])
