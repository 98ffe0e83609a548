import json
from datetime import date

import pytest

from dashboard.digest import make_digest
from dashboard.profile import profile_of
from dashboard.question import QuestionError
from dashboard.store import Store
from models.snapshot import load_starter
from streams.notifying.wording import word_alert, word_digest
from tests.dashboard.events import ask, event, ids, in_languages, profile, theme
from tests.dashboard.test_alerts import turn

THEMES = [theme("t1", "cold soup"), theme("t2", "rude staff", "a2")]


@pytest.fixture
def store(store):
    store.serve(in_languages(profile(themes=THEMES), "en", "ru", "fr"))
    return store


def add(store, lang, verdicts, time="2026-05-01", **facts):
    store.add(event(f"{lang}-{time}-{at}", each, lang=lang, time=time, **facts) for at, each in enumerate(verdicts))


def test_languages_count_together_until_one_is_chosen(store):
    add(store, "en", ["a1-", "a1+", ""])
    add(store, "ru", ["a1-"] * 2, meta={"lang": "ru-RU"})
    add(store, "de", [""], model=None)
    add(store, "nl", ["a1-"])  # no longer switched on
    assert ask(store, "aspects")["reviews_by_language"] == {"en": 3, "ru": 2}
    filters = [{}, {"lang": "ru"}, {"where": ["lang:en"]}, {"where": ["lang:en", "lang:RU"]}, {"lang": "fr"}]
    assert [ask(store, "quotes", each, aspect="a1")["count"] for each in filters] == [4, 2, 2, 4, 0]
    rows = ask(store, "items", aspect="a1", by="lang")
    assert [(row["item"], row["reviews"], row["negative"]) for row in rows] == [("en", 3, 1), ("ru", 2, 2)]
    everything, russian = ask(store, "left-out"), ask(store, "left-out", lang="ru")
    assert (everything["reviews"], everything["other_languages"]) == (5, {})
    assert (russian["reviews"], russian["other_languages"]) == (2, {"en": 3})
    assert everything["unsupported"] == russian["unsupported"] == {"de": 1, "nl": 1}
    assert ids(store, where=["meta.lang:ru-RU"]) == ids(store, lang="ru")


def test_quotes_by_language_give_the_newest_of_each_however_small(store):
    add(store, "ru", ["a1-t1"], "2020-01-01")
    for day in ("2026-05-02", "2026-05-03", "2026-05-01"):
        add(store, "en", ["a1-t1"], day)
    for asked in ({"theme": "t1"}, {"aspect": "a1"}, {"aspect": "*"}):
        page = ask(store, "quotes", asked, by="lang", limit=2)
        quotes = [(each["lang"], each["time"]) for each in page["quotes"]]
        assert quotes == [("en", "2026-05-03"), ("en", "2026-05-02"), ("ru", "2020-01-01")]
        assert (page["count"], page["languages"], page["next"]) == (4, {"en": 3, "ru": 1}, None)
    with pytest.raises(QuestionError, match="page through a language with lang="):
        ask(store, "quotes", by="lang", before="0" * 80)


def test_theme_concentrates_in_a_language_only_if_it_stands_out_among_its_problems(store):
    add(store, "en", ["a1-t1"] * 5 + ["a2-t2"] * 45 + ["a1+"] * 450)
    add(store, "ru", ["a1-t1"] * 30 + ["a2-t2"] * 30 + ["a1+"] * 40)
    found = ask(store, "concentrations")
    assert {id_: (each["column"], each["value"]) for id_, each in found.items()} == {"t1": ("lang", "ru")}


def test_rise_in_a_small_language_is_one_alert_that_names_it(store):
    add(store, "en", (["a1-t1"] + ["a2+"] * 9) * 100, "2026-04-01")
    add(store, "ru", ["a2+"] * 200, "2026-04-02")
    add(store, "en", (["a1-t1"] + ["a2+"] * 9) * 3)
    add(store, "ru", ["a1-t1"] * 8 + ["a2+"] * 12)
    (alert,) = turn(store)
    assert (alert.theme, alert.lang, alert.column, alert.value) == ("t1", "ru", "lang", "ru")
    assert {quote.lang for quote in alert.quotes} == {"ru"}
    assert word_alert(alert).title == "Rising problem: “cold soup” in Russian reviews"
    assert [len(ask(store, "alerts", each)) for each in ({}, {"lang": "ru"}, {"lang": "en"})] == [1, 1, 0]


MILD, HARSH = ["a1-"] + ["a1+"] * 9, ["a1-"] * 7 + ["a1+"] * 3


@pytest.mark.parametrize("russian_before_at", ["cafe", "inn", None])
def test_more_reviews_in_a_language_that_complains_more_are_no_rise(store, russian_before_at):
    add(store, "en", MILD * 20, "2026-04-01")
    if russian_before_at:
        add(store, "ru", HARSH * 3, "2026-01-01", item=russian_before_at)
    add(store, "ru", HARSH * 4)
    assert turn(store) == []


def test_rise_that_no_language_has_enough_mentions_to_show_is_found_in_all_together(store):
    for lang in ("en", "ru", "fr"):
        add(store, lang, MILD * 3, "2026-04-01")
        add(store, lang, HARSH)
    (alert,) = turn(store)
    assert (alert.aspect_name, alert.recent.mentions, alert.recent.negative) == ("food", 30, 21)


def test_rise_in_a_language_that_is_new_to_an_item_is_judged_by_the_other_items(store):
    add(store, "en", MILD * 20, "2026-04-01")
    add(store, "ru", MILD * 3, "2026-01-01", item="inn")
    add(store, "ru", HARSH * 4)
    assert [alert.item for alert in turn(store)] == ["cafe"]


def test_language_that_is_switched_off_is_no_baseline_for_an_alert(store):
    store.serve([profile()])
    add(store, "ru", ["a1-"] * 50, "2026-01-01", item="inn")
    add(store, "en", MILD * 3, "2026-04-01")
    add(store, "en", HARSH * 3)
    with Store(None) as alone:
        alone.serve([profile()])
        add(alone, "en", MILD * 3, "2026-04-01")
        add(alone, "en", HARSH * 3)
        assert [each.evidence for each in turn(store)] == [turn(alone)[0].evidence]


def test_one_digest_covers_every_language(store):
    add(store, "en", ["a1-t1"])
    add(store, "ru", ["a1-t1", "a1-t1", "a1+"])
    body = word_digest(make_digest(store, date(2026, 5, 4))).body
    assert body.startswith("Reviews: 4 (Russian 3, English 1)\n\nTop problems\n• “cold soup”: 3 (75%)")


def test_language_that_has_learned_no_words_shows_its_starters_under_the_shared_ids():
    english, russian = (load_starter(lang) for lang in ("en", "ru"))
    (food,) = (each.id for each in english.info.aspects if each.name == "food")
    nouns = [json.loads(profile_of(english, lang).words[food])["nouns"] for lang in ("en", russian.lang)]
    assert ("food" in nouns[0], "еда" in nouns[1], "food" in nouns[1]) == (True, True, False)
