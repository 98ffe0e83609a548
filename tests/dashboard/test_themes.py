import io

import numpy as np
import pyarrow.parquet as pq
import pytest
from msgspec import UNSET
from msgspec.structs import replace

from dashboard import concentrations
from dashboard.export import write_table
from dashboard.question import QuestionError
from dashboard.theme_trends import find_trends
from models.catalog import Aspect
from models.correction import Correction
from tests.dashboard.events import ask, event, ids, profile, theme
from tests.dashboard.test_alerts import reviews, turn

THEMES = [theme("t1"), theme("t2"), theme("t3", aspect="a2"), theme("t4", polarity="positive")]


@pytest.fixture
def store(store):
    store.serve([profile(themes=THEMES)])
    return store


def counts(store, **filters):
    return {each["id"]: each["reviews"] for each in ask(store, "themes", filters)["themes"]}


def mixed(size, every, verdict, *, first=0, **facts):
    """One in `every` has the verdict, and the others complain of t3."""
    return reviews([verdict if at % every == 0 else "a2-t3" for at in range(size)], first, **facts)


def test_opinion_with_no_aspect_is_overall_only_if_it_says_so_or_is_from_before_the_field(store):
    old = event("old", "~-")
    old.opinions[0] = replace(old.opinions[0], overall=UNSET, theme=UNSET)
    store.add([old, event("overall", "_-"), event("other", "~- a1-", rating=1)])
    (month,) = ask(store, "months")
    assert {aspect: (each["negative"], each["stars_lost"]) for aspect, each in month["aspects"].items()} == {
        "_": (2, 0),
        "~": (1, 0),
        "a1": (1, 4),
    }


def test_review_counts_once_for_a_theme_and_its_stars_are_split_among_its_complaints(store):
    store.add([event("r", "a1-t1 a1-t1 a1-t2 a2- _- a1+t4", rating=1)])
    themes = ask(store, "themes")["themes"]
    assert [(each["id"], each["reviews"], each["stars_lost"]) for each in themes] == [
        ("t1", 1, 2),
        ("t2", 1, 1),
        ("t4", 1, 0),
    ]


@pytest.mark.parametrize(
    ("change", "stays"),
    [
        ({"polarity": "positive"}, False),
        ({"polarity": "none"}, False),
        ({"aspect": "a2"}, False),
        ({"aspect": "overall"}, False),
        ({"aspect": "a1", "polarity": "negative"}, True),
    ],
)
def test_corrected_opinion_leaves_a_theme_that_no_longer_fits_until_that_is_undone(store, change, stays):
    store.add([review := event("r", "a1-t1 ~-")])
    store.set_corrections([replace(Correction.of(review, review.opinions[0]), **change)])
    assert counts(store) == ({"t1": 1} if stays else {})
    store.set_corrections([])
    assert counts(store) == {"t1": 1}
    assert [each["aspect"] for each in ask(store, "review", id="r")["opinions"]] == ["a1", "~"]


def test_theme_chooses_reviews_and_quotes_its_own_opinions(store):
    store.add([event("a", "a1+ a1+ a1-t1 a2-t3", item="inn"), event("b", "a1-t2"), event("c", "a2-t1")])
    assert ids(store, theme="t1") == ["a", "c"]
    assert [(each["item"], each["reviews"]) for each in ask(store, "items", theme="t1")] == [("cafe", 1), ("inn", 1)]
    (quote,) = ask(store, "quotes", theme="t1", aspect="a1")["quotes"]
    assert (quote["text"], quote["polarity"], quote["theme"]) == ("The food was bad.", "negative", "t1")
    assert ask(store, "quotes", theme="t1", polarity="positive")["count"] == 0
    for table in ("mentions", "opinions"):
        write_table(store, table, stream := io.BytesIO(), {"theme": "t1"})
        assert pq.read_table(stream)["theme"].to_pylist() == ["theme t1"] * 2

    store.serve([profile(themes=[theme("t1", merged_into="t2"), theme("t2"), theme("t3", hidden=True)])])
    assert ids(store, theme="t1") == ids(store, theme="t2") == ["a", "b", "c"]
    for unknown in ("t3", "t1' OR true"):
        with pytest.raises(QuestionError, match="no theme that is shown"):
            ask(store, "months", theme=unknown)
    store.serve([profile(Aspect(id="a1", name="food", hidden=True), themes=THEMES)])
    assert counts(store) == {"t3": 1}, "an aspect hides its themes"


def trends_of(reviews, shares, seed=0):
    """`shares` are the true ones, by month and theme."""
    hits = np.random.default_rng(seed).binomial(reviews[:, None], shares)
    months = list(map(str, range(len(reviews))))
    return find_trends(months, reviews, hits, np.broadcast_to(reviews[:, None], hits.shape))


def steady(months):
    return np.tile(0.15 / np.arange(1, 401), (months, 1))


@pytest.mark.parametrize("reviews", [np.full(36, 40), np.array([25] * 70 + [300, 400, 2300, 5800, 900, 600, 120])])
def test_chance_alone_seldom_makes_a_rise_among_hundreds_of_themes(reviews):
    runs = (trends_of(reviews, steady(len(reviews)), seed) for seed in range(200))
    assert sum(any(each and each.direction == "rising" for each in trends) for trends in runs) <= 4


def test_slow_large_rise_and_small_new_problem_are_both_found_and_a_spike_that_is_over_is_not():
    reviews, shares = np.full(24, 100), steady(24)
    shares[:, 0] = [0.06] * 12 + list(np.linspace(0.06, 0.23, 12))
    shares[:, 1] = [0] * 23 + [0.15]
    shares[:, 2] = [0.02] * 19 + [0.4] * 2 + [0.02] * 3
    shares[:, 3] = [0.2] * 18 + [0.03] * 6
    for seed in range(10):
        slow, new, spike, mended = trends_of(reviews, shares, seed)[:4]
        assert (slow.direction, new.direction, new.since, mended.direction) == ("rising", "rising", "23", "falling")
        assert new.growth > slow.growth
        assert not spike or spike.direction == "falling"


def test_theme_that_a_new_model_named_rises_only_if_old_reviews_lack_it_once_scored_again(store):
    store.serve([profile(themes=[*THEMES, theme("t5"), theme("t6")], version=2)])
    old = {"size": 400, "every": 5, "time": "2026-03-01"}
    store.add(mixed(verdict="a1-", **old) + mixed(200, 5, "a1-t5 a1-t6", first=400, model="en-2"))
    answer = ask(store, "themes")
    assert (answer["rising"], turn(store)) == ([], [])
    assert [(each["id"], each["unread"]) for each in answer["themes"]] == [("t3", 0), ("t5", 400), ("t6", 400)]

    store.add(mixed(verdict="a1-t5", model="en-2", **old))
    assert (ask(store, "themes")["rising"], [each.theme for each in turn(store)]) == (["t6"], ["t6"])


def test_dormant_theme_that_a_model_still_finds_can_rise(store):
    store.serve([profile(themes=[*THEMES, theme("t5", dormant=True)], version=2)])
    store.add(reviews(["a1+"] * 400, time="2026-03-01", model="en-2") + mixed(50, 4, "a1-t5", first=400, model="en-2"))
    assert "t5" in ask(store, "themes")["rising"]


def test_merging_a_new_theme_into_an_old_one_is_no_rise(store):
    store.add(mixed(400, 40, "a1-t1", time="2026-03-01") + mixed(200, 4, "a1-t5", first=400, model="en-2"))
    store.serve([profile(themes=[*THEMES, theme("t5", merged_into="t1")], version=2)])
    assert (counts(store)["t1"], ask(store, "themes")["rising"], turn(store)) == (60, [], [])


def test_rising_theme_alerts_once_with_an_aspects_fields_and_follows_its_edits(store):
    store.add(mixed(600, 100, "a1-t1", time=None))
    assert turn(store) == []
    sent = []
    for first in (600, 660, 720):
        store.add(mixed(60, 4, "a1-t1", first=first, time=None))
        sent += [each for each in turn(store) if each.theme]
    (alert,) = sent
    assert (alert.item, alert.column, alert.aspect_name, alert.theme_name) == ("", None, "food", "theme t1")
    assert alert.earlier.rate < 0.02 < 0.2 < alert.recent.rate and alert.until == "2026-06-01"
    assert [(quote.review, quote.theme) for quote in alert.quotes] == [(f"r{at}", "t1") for at in (656, 652, 648)]

    store.serve([profile(themes=[theme("t1", merged_into="t2"), *THEMES[1:]])])
    assert (turn(store), [each["theme"] for each in ask(store, "alerts")]) == ([], ["t2"])
    store.serve([profile(themes=[theme("t1", merged_into="t2"), theme("t2", hidden=True)])])
    assert ask(store, "alerts") == []


def rise_in_one_slice(column, value="small"):
    def review(at):
        is_inside = at % 10 == 0
        has_theme = at >= 1_000 if is_inside else at % 10 < 3
        name = value if is_inside else "large"
        facts = {"meta": {column: name}} if column else {"item": name}
        return reviews(["a1-t1" if has_theme else "a1-t2"], at, **facts)[0]

    return map(review, range(1_200))


@pytest.mark.parametrize("column", [None, "version: app"])
def test_rise_in_one_slice_alerts_though_the_whole_hides_it(store, column):
    store.add(rise_in_one_slice(column))
    (alert,) = turn(store)
    assert (alert.theme, alert.column, alert.value or alert.item, len(alert.quotes)) == ("t1", column, "small", 3)


@pytest.mark.parametrize(("column", "value"), [("author", "small"), ("from", "small@example.com")])
def test_no_alert_names_a_writer(store, column, value):
    store.add(rise_in_one_slice(column, value))
    assert turn(store) == []


@pytest.mark.parametrize("most_reviews", [10_000, 400])
def test_concentration_is_a_slice_that_stands_out_and_not_one_that_only_marks_the_unhappy(
    store, monkeypatch, most_reviews
):
    monkeypatch.setattr(concentrations, "MOST_REVIEWS", most_reviews)
    unhappy = mixed(100, 2, "a1-t1 a1-t2", meta={"cabin": "first", "recommended": "no"})
    unhappy += mixed(300, 2, "a1-t2", first=100, meta={"cabin": "economy", "recommended": "no"})
    store.add(unhappy + reviews(["a1+"] * 200, 400, meta={"cabin": "economy", "recommended": "yes"}))
    found = ask(store, "concentrations")
    assert {name: (each["column"], each["value"]) for name, each in found.items()} == {"t1": ("cabin", "first")}
    assert (found["t1"]["inside"] == {"reviews": 50, "of": 100}) == (most_reviews > 600)
    assert ask(store, "concentrations", where=["cabin:first"]) == {}
