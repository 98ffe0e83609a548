from datetime import date, timedelta
from functools import cache
from random import Random

import msgspec
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.catalog import AspectEdits, ThemeDeclaration, ThemeEdits
from models.parsed import ParsedReview, _compress
from models.review import Review
from models.snapshot import Snapshot
from tests.reviews import analyse, corpus_of, sample_model, sample_reviews, trained_on
from trainer.corpus import Corpus
from trainer.themes.discovery import with_new_themes

# One subject, and no two failures alike.
VOUCHERS = [
    "My voucher does not work.",
    "They refused the voucher.",
    "The voucher was a scam.",
    "I was overcharged in spite of the voucher.",
    "The coupon had expired.",
    "The manager was rude about my coupon.",
    "The coupon code is broken.",
    "We waited ages for them to check a voucher.",
    "The terms of the voucher are confusing.",
    "Zelda tore up my voucher.",
    "Zelda lost our coupon.",
    "Zelda ignored the voucher.",
]


def stream(texts=VOUCHERS, *, item=None):
    """Oldest first, a day apart. The planted ones are among the last hundred."""
    usual = [replace(review, item=None) for review in Random(0).sample(sample_reviews(), len(sample_reviews()))]
    planted = [Review(id=f"new-{number}", text=text, item=item) for number, text in enumerate(texts)]
    latest = usual[-80:] + planted
    return dated(usual[:-80] + Random(0).sample(latest, len(latest)))


def dated(reviews):
    return [replace(review, time=str(date(2024, 1, 1) + timedelta(day))) for day, review in enumerate(reviews)]


def look(reviews, model=None):
    parsed = {review.id: review for review in corpus_of(reviews).reviews}
    arrivals, model = [parsed[review.id] for review in reversed(reviews)], model or sample_model()
    return with_new_themes(model, [Corpus("en", arrivals[:200])], arrivals={"en": arrivals}) or model


def keyed(model):
    return [theme for theme in model.info.themes if theme.key_words]


def theme_ids(text, model):
    return [opinion.theme and opinion.theme.id for opinion in analyse(text, Analyzer(model)).event.opinions]


@cache
def vouchers_model():
    return trained_on(stream(), previous=sample_model())


def test_scattered_complaints_about_one_new_subject_become_one_theme_that_names_no_person():
    (theme,) = keyed(vouchers_model())
    assert theme.key_words == {"en": ["voucher", "coupon"]}
    assert "voucher" in theme.name or "coupon" in theme.name
    assert sum(theme.id in theme_ids(text, vouchers_model()) for text in VOUCHERS) >= 9


def test_key_word_claims_only_the_complaint_beside_it():
    (theme,) = keyed(model := vouchers_model())
    soup, voucher = theme_ids("The soup was cold. Then the vouchers were rejected.", model)
    assert soup != theme.id == voucher
    assert theme.id not in theme_ids("The voucher was generous.", model)
    reviews = [Review(id="1", text="I had a voucher"), Review(id="2", text="Cold soup.")]
    assert Analyzer(model).analyze(reviews) == [Analyzer(model).analyze([review])[0] for review in reviews]


def test_new_problem_survives_retrains_and_is_not_found_twice():
    stored = Snapshot.from_bytes(vouchers_model().to_bytes())
    assert keyed(trained_on(stream(), previous=stored, seed=1)) == keyed(stored) == keyed(look(stream(), stored))
    away = trained_on(sample_reviews(), previous=stored)
    assert [(theme.id, theme.dormant) for theme in keyed(away)] == [(keyed(stored)[0].id, True)]


def test_declared_theme_outranks_key_words():
    edits = AspectEdits(themes=ThemeEdits(declare={"fraud": ThemeDeclaration(words=["scam"])}))
    model = trained_on(stream(), previous=vouchers_model(), edits=edits)
    assert theme_ids("The voucher was a scam.", model) == [model.info.themes[-1].id]


def test_look_goes_by_times_and_without_them_by_arrival():
    undated = [replace(review, time=None) for review in stream()]
    assert keyed(look(undated))
    assert not keyed(look(Random(0).sample(undated, len(undated))))
    assert not keyed(look(dated(stream()[::-1])[::-1]))


def test_item_that_has_just_arrived_brings_no_burst_of_its_own_words():
    others = [f"The {thing} was fine." for thing in ("soup", "table", "wine", "bill")] * 20
    assert not keyed(look(stream([*VOUCHERS, *others], item="new")))


def test_parse_stored_without_a_time_or_an_item_still_opens():
    (review,) = corpus_of([Review(id="1", text="Cold soup.", time="2024-01-01", item="cafe")]).reviews
    old = _compress(msgspec.msgpack.encode(msgspec.structs.astuple(review)[:6]))
    assert ParsedReview.from_bytes(old) == replace(review, time=None, item=None, has_shared_ids=False)
