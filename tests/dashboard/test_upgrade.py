import json

import duckdb
import pytest

from dashboard.store import Store
from models.correction import Answer, Correction
from tests.dashboard.events import ask, event, ids
from tests.dashboard.test_alerts import turn
from tests.dashboard.two_lineages import RUSSIAN, events, shared, stored_file


@pytest.fixture(params=["upgraded", "rebuilt"])
def old(request, tmp_path):
    """The stored file, and one that is made from the same events."""
    with Store(stored_file(tmp_path) if request.param == "upgraded" else None) as store:
        if request.param == "rebuilt":
            store.add(events())
        store.serve(shared(a2="a1", t2="t1"), history=[RUSSIAN.info])
        yield store


def complaints(store):
    names = store.ask("aspects").aspect_names
    months = [month.aspects.items() for month in store.ask("months")]
    shown = {aspect for month in months for aspect, counts in month if counts.negative}
    return {(each, names[each]): ask(store, "quotes", aspect=each, polarity="negative")["count"] for each in shown}


def test_old_ids_count_under_the_shared_one_that_means_the_same_or_else_apart(old):
    expected = {("a1", "food"): 3 + 25, ("a2", "service"): 7, ("ru:a1", "доставка"): 1, ("_", "overall"): 1}
    assert complaints(old) == expected
    themes = {(each.id, each.name, each.aspect): (each.reviews, each.unread) for each in old.ask("themes").themes}
    assert themes.keys() == {("t1", "cold soup", "a1"), ("t2", "rude staff", "a2"), ("ru:t1", "опоздали", "ru:a1")}
    assert (themes["t1", "cold soup", "a1"], themes["t2", "rude staff", "a2"]) == ((28, 0), (7, 300))
    assert ids(old, theme="ru:t1") == ["ru0"]
    assert (ask(old, "aspects")["merged"], ask(old, "left-out")["hidden_mentions"]) == ([], 1)


def test_old_aspect_stops_counting_apart_once_it_is_adopted_or_its_reviews_are_scored_again(old):
    old.serve(shared(a1="a3", a2="a1"))
    assert complaints(old)["a3", "price"] == 1
    old.serve(shared(a2="a1"))
    old.add(event(f"ru{at}", "a2-", at=at, lang="ru") for at in (0, 1))
    assert [each.id for each in old.ask("aspects").aspects] == ["a1", "a2", "a3"]
    assert complaints(old)["a2", "service"] == 7 + 2


def test_correction_of_an_old_event_names_shared_aspects(old):
    (review,) = (each for each in events() if each.id == "ru1")
    found = [each["found"]["aspect"] for each in ask(old, "review", id="ru1")["opinions"]]
    assert found == ["ru:a1", "ru:a5"]
    place = Correction.of(review, review.opinions[1])
    fields = {name: getattr(place, name) for name in ("id", "review", "sentence", "start", "target", "cue")}
    old.set_corrections([Correction(**fields, aspect="a2", was=Answer("negative", found[1]))])
    assert [each["aspect"] for each in ask(old, "review", id="ru1")["opinions"]] == ["ru:a1", "a2"]
    assert complaints(old)["a2", "service"] == 7 + 1


@pytest.mark.parametrize(
    ("adopted", "aspect", "theme"), [({"a2": "a1", "t2": "t1"}, "a1", "t1"), ({}, "ru:a2", "ru:t2")]
)
def test_alerts_that_were_open_stay_open_and_are_not_sent_again(tmp_path, adopted, aspect, theme):
    with Store(stored_file(tmp_path)) as store:
        store.serve(shared(**adopted))
        store.add([event("new", "a1+", at=1, item="diner", time="2026-01-01")])
        assert turn(store) == []
        rises = {(each.item, each.aspect, each.theme, each.language) for each in store.ask("alerts")}
        assert rises == {("diner", aspect, None, None), ("", aspect, theme, "ru")}


def test_open_alert_in_a_column_named_lang_moves_with_that_column(tmp_path):
    with duckdb.connect(path := stored_file(tmp_path)) as file:
        (body,) = file.execute("SELECT body FROM rises WHERE item IS NULL").fetchone()
        in_column = json.dumps(json.loads(body) | {"column": "lang", "value": "en-GB"})
        file.execute("UPDATE rises SET body = ? WHERE item IS NULL", [in_column])
    with Store(path) as store:
        assert [(each.column, each.value) for each in store.ask("alerts") if each.theme] == [("meta.lang", "en-GB")]


def layout(store):
    with store.reading() as reading:
        return reading.rows(
            "SELECT table_name, column_index, column_name, data_type FROM duckdb_columns() ORDER BY ALL"
        )


def test_file_of_format_2_opens_whole_before_any_worker_has_spoken(tmp_path):
    with Store(stored_file(tmp_path)) as store, Store(None) as fresh:
        assert (layout(store), store.positions()["0"]) == (layout(fresh), 7)
        assert ask(store, "aspects")["reviews_by_language"] == {"ru": 300, "en": 101}
        assert (complaints(store)["a1", "food"], complaints(store)["ru:a2", "еда"]) == (3, 25)
        assert [ask(store, "reviews", q=q)["count"] for q in ("creme", "BRÛL")] == [400, 400]
        assert ids(store, where=["meta.lang:en-GB"]) == ["mapped"]


def test_file_from_before_themes_opens_whole_and_reads_its_events_again(tmp_path):
    with duckdb.connect(path := stored_file(tmp_path)) as file:
        file.execute("DROP TABLE themes; DROP TABLE model_themes; DROP TABLE theme_mentions")
        for column in ("found_theme", "theme", "theme_stars_lost"):
            file.execute(f"ALTER TABLE opinions DROP COLUMN {column}")
        file.execute("DELETE FROM rises WHERE item IS NULL; UPDATE notes SET value = '1' WHERE name = 'format'")
    with Store(path) as store, Store(None) as fresh:
        assert (layout(store), store.positions()) == (layout(fresh), {"identity": 5})
        assert complaints(store)["ru:a2", "еда"] == 25
        store.add(events())
        assert {each.id: each.reviews for each in store.ask("themes").themes} == {
            "t1": 3,
            "t2": 7,
            "ru:t1": 1,
            "ru:t2": 25,
        }
