import pytest
from msgspec.structs import replace

from dashboard.question import QuestionError
from models.catalog import Aspect
from models.correction import Correction
from tests.dashboard.events import ask, event, ids, profile

TEXTS = {
    "en": "No REFUND yet; the Wi-Fi didn’t work (v2.5).Sorry",
    "prefix": "prefund with fish, 2 or 5",
    "de": "Die STRASSE am Café",
    "el": "ΟΔΟΣ",
    "ru": "Возврат денег, всё ещё мой",
    "fr": "L’HÔTEL a du cœur",
    "es": "¡Atención pequeña! Não è così, één",
    "hi": "हिन्दी किताब",
    "zh": "这家店的服务很好👍",
    "long": "x" * 50_000,
}
FOUND = {
    "refu": ["en"],
    "efund": [],
    "wi-fi": ["en"],
    "fi": ["en", "prefix"],
    "DIDN'T sorry": ["en"],
    "v2.5": ["en"],
    "refund fish": [],
    "straße cafe\u0301": ["de"],
    "οδος": ["el"],
    "возВР": ["ru"],
    "ВСЕ еще мой": ["ru"],
    "мои": [],
    "cafe": ["de"],
    "hotel l'hô coeur": ["fr"],
    "atencion PEQUEÑ nao cosi een": ["es"],
    "किता": ["hi"],
    "ताब": [],
    "服务很好": ["zh"],
    "务好": [],
    "👍": ["zh"],
    "x" * 200: ["long"],
    "%": [],
    " ": sorted(TEXTS),
}


def test_search_finds_the_beginnings_of_words_in_any_case_and_script(store):
    store.add(event(name, "", tail=text) for name, text in TEXTS.items())
    assert {q: ids(store, q=q) for q in FOUND} == FOUND


def test_names_are_forgiven_their_case_and_apostrophes_but_an_exact_one_wins(store):
    names = ["Joe’s Café", "Joe’s Café", "joes cafe", "Ёлка"]
    store.add(event(str(n), "a1+", item=name, meta={"shop": name}) for n, name in enumerate(names))
    for typed, found in {" JOE'S  cafe": ["0", "1"], "joes cafe": ["2"], "елка": ["3"], "joe": []}.items():
        assert ids(store, item=typed) == ids(store, where=[f"shop:{typed}"]) == found
    assert [ask(store, "name", item=typed)["name"] for typed in ("JOES CAFE", "joe")] == ["Joe’s Café", None]


def test_columns_whose_values_recur_are_listed_and_any_column_filters(store):
    def meta(n):
        tags = ["new", "gift"][: n % 3]
        return {
            "order": n,
            "source": "web",
            "app": {"version": float(n % 2)},
            "Q1: why": n < 5,
            "Q1": "x",
            "tags": tags,
        }

    store.add(event(str(n), "a1+", meta=meta(n)) for n in range(30))
    assert [each["name"] for each in ask(store, "aspects")["columns"]] == ["Q1: why", "app.version", "tags"]
    assert ids(store, where=["Q1: why:true", "app.version:1", "tags:gift", "tags:"]) == ["3"]
    assert ids(store, where=["order:17"]) == ["17"]
    assert [(row["item"], row["positive"]) for row in ask(store, "items", by="tags", aspect="a1")] == [
        ("new", 20),
        ("gift", 10),
    ]


def test_column_of_mostly_rare_values_is_listed_if_enough_of_them_are_common(store):
    store.add(event(str(n), "", meta={"route": n % 10 if n < 80 else n, "author": min(n, 200)}) for n in range(300))
    assert ask(store, "aspects")["columns"] == [{"name": "route", "values": 230}]


def test_span_leaves_out_future_and_stray_dates_which_still_count(store):
    times = ["2026-01-05"] * 60 + ["2026-03-05", "1999-01-01"] + ["2091-01-01"] * 9 + [None]
    store.add(event(str(n), "a1+", time=time) for n, time in enumerate(times))
    assert ask(store, "aspects")["span"] == {"first": "2026-01", "last": "2026-03"}
    left = ask(store, "left-out")
    assert (left["reviews"], left["stray_dates"], left["undated"]) == (72, 10, 0)


def test_aspect_that_the_model_lacks_keeps_its_mentions_under_a_name_of_its_own(store):
    store.add([event("r", "a1+ a2- a3- a4-")])
    earlier = profile(Aspect(id="a4", name="Food"), Aspect(id="a9", name="unused")).info
    aspects = [
        Aspect(id="a1", name="food", former_names=["dish", "service"]),
        Aspect(id="a2", name="service", merged_into="a1"),
    ]
    store.serve([profile(*aspects, id_map={"a2": "a1", "a3": None})], history=[earlier])
    overview = ask(store, "aspects")
    listed = [(each["id"], each["name"], each["retired"]) for each in overview["aspects"]]
    assert listed == [("a1", "food", False), ("a3", "price", True), ("a4", "Food (a4)", True)]
    assert overview["aspects"][0]["former_names"] == ["dish"]
    assert overview["merged"] == [{"id": "a2", "name": "service", "into": "a1"}]


def test_quote_of_a_long_sentence_is_cut_around_its_target_and_opens_to_the_whole_review(store):
    store.add([whole := event("r", "a1-", lead="😀 " * 400, rating=2)])
    (quote,) = ask(store, "quotes", aspect="a1")["quotes"]
    assert quote["text"] == whole.text[quote["start"] :] and len(quote["text"]) == 280
    assert [quote["text"][slice(*span[:2])] for span in (quote["target"], *quote["cues"])] == ["food", "bad"]
    review = ask(store, "review", id="r")
    assert review["text"][slice(*quote["opinion"]["target"])] == "food"


def test_quote_is_the_opinion_with_the_searched_word_if_that_backs_the_verdict(store):
    store.add([event("r", "a1- a2- a3+")])
    store.serve([profile(id_map={"a2": "a1", "a3": "a1"})])
    quoted = [ask(store, "quotes", aspect="a1", q=q)["quotes"][0] for q in ("", "SERV", "price")]
    assert [each["text"].split()[1] for each in quoted] == ["food", "service", "food"]
    assert quoted[0]["opinions"] == 3


def test_corrections_are_marked_and_listed_until_they_are_taken_back(store):
    review = event("r", "a1- a2-")
    first, second = (Correction.of(review, opinion) for opinion in review.opinions)
    store.set_corrections(corrections := [replace(first, polarity="positive"), replace(second, polarity="none")])
    store.add([review, event("other", "a1-")])
    quotes = ask(store, "quotes", aspect="*", corrected="true")["quotes"]
    assert [(each["aspect"], each["polarity"], each["corrected"]) for each in quotes] == [("a1", "positive", True)]
    dismissed = ask(store, "review", id="r")["opinions"][1]
    assert (dismissed["polarity"], dismissed["found"]) == (None, {"polarity": "negative", "aspect": "a2"})
    before = ask(store, "changes")
    store.set_corrections(corrections)
    assert (ask(store, "changes"), ask(store, "aspects")["corrected_reviews"]) == (before, 1)
    store.set_corrections([])
    assert ask(store, "changes") != before and ids(store, corrected="true") == []


def test_correction_leaves_alone_an_opinion_that_stands_between_its_cues(store):
    review = event("r", "a1- a2- a1-")
    first, between, last = review.opinions
    outer = replace(first, cues=first.cues + last.cues)
    store.add([review := replace(review, opinions=[outer, replace(between, target=None)])])
    store.set_corrections([replace(Correction.of(review, outer), polarity="positive")])
    assert [each["polarity"] for each in ask(store, "review", id="r")["opinions"]] == ["positive", "negative"]


def test_bad_question_is_told_what_is_wrong(store):
    store.add([event("r", "a1+", meta={"country": "DE"})])
    for parameters, reason in [
        ({"from": "2026-13"}, "^from must be a month such as 2026-05"),
        ({"table": "x"}, "^table must be reviews, opinions or mentions"),
        ({"colour": "red"}, "colour"),
        ({"lang": "ru"}, "switched on: en"),
        ({"aspect": "a9"}, "a1, a2"),
        ({"where": ["country"]}, "COLUMN:VALUE"),
        ({"where": ["county:DE"]}, "'county'"),
        ({"by": "county"}, "'county'"),
        ({"q": "a" * 201}, "200"),
        ({"before": "00"}, "before"),
        ({"item": "\udcff"}, "UTF-8"),
    ]:
        with pytest.raises(QuestionError, match=reason):
            store.ask("items", parameters)
    assert ask(store, "items", {"from": "0000-01", "to": "9999-12"}, limit=10**30)[0]["reviews"] == 1
    assert ask(store, "quotes", aspect="a1", before="f" * 80)["quotes"] == []
