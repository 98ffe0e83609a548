"""Events with chosen opinions, so that no test here depends on a model's judgement."""

import re

import msgspec
from msgspec.structs import replace

from dashboard.profile import Profile
from models.catalog import Aspect, ModelInfo, Theme
from models.event import AspectRef, Cue, Event, Opinion, Revision, Sentence, Span, ThemeRef

NOUNS = {"a1": "food", "a2": "service", "a3": "price", "a4": "parking", "a5": "decor", "_": "place", "~": "thing"}
CUES = {"+": ("good", "positive"), "-": ("bad", "negative"), "=": ("okay", "neutral")}


def event(review_id, verdicts, *, at=None, lead="", tail="", **facts):
    """A sentence, after `lead`, for each verdict such as "a1-", or "a1-t7" with a theme. `at` is its revision's."""
    text, sentences, opinions = "", [], []
    for place, verdict in enumerate(verdicts.split()):
        aspect, sign, theme = re.split("([-+=])", verdict)
        noun, (cue, polarity), start = NOUNS.get(aspect, aspect), CUES[sign], len(text)
        text += f"{lead}The "
        target = Span(noun, len(text), len(text := text + noun))
        cues = [Cue(cue, len(text) + 5, len(text := f"{text} was {cue}"), False)]
        sentences.append(Sentence(start, len(text := text + "."), []))
        reference = None if aspect in "_~" else AspectRef(aspect, noun)
        tags = {"overall": aspect == "_", "theme": ThemeRef(theme, theme) if theme else None}
        opinions.append(Opinion(place, reference, target, cues, polarity, 0.9, **tags))
    usual = {"item": "cafe", "rating": None, "time": "2026-05-01", "lang": "en", "meta": {}, "model": "en-1"}
    usual |= {"status": "ok", "provisional": False, "revision": msgspec.UNSET if at is None else Revision(at, 0, 0)}
    return Event(id=review_id, text=text + tail, sentences=sentences, opinions=opinions, **usual | facts)


def theme(theme_id, name=None, aspect="a1", polarity="negative", **edits):
    return Theme(id=theme_id, name=name or f"theme {theme_id}", aspect=aspect, polarity=polarity, **edits)


def profile(*aspects, lang="en", id_map=None, themes=(), version=1):
    aspects = aspects or [Aspect(id=each, name=NOUNS[each]) for each in ("a1", "a2", "a3")]
    info = ModelInfo(
        version=f"{lang}-{version}",
        lang=lang,
        method="test",
        provisional=False,
        aspects=list(aspects),
        id_map=id_map or {},
        themes=list(themes),
    )
    return Profile(info, {"a1": '{"nouns":["soup"],"adjectives":[["good",0.9]]}'})


def in_languages(one, *languages):
    return [replace(one, info=replace(one.info, lang=lang)) for lang in languages]


def ask(store, endpoint, parameters=None, **more):
    """As JSON gives it."""
    return msgspec.json.decode(msgspec.json.encode(store.ask(endpoint, (parameters or {}) | more)))


def ids(store, parameters=None, **more):
    return sorted(review["id"] for review in ask(store, "reviews", parameters, limit=200, **more)["reviews"])
