"""After any history, the API, an export, a rebuilt file and a plain recount of the events agree."""

import io
from collections import Counter

import pyarrow.parquet as pq
import pytest

from dashboard.export import write_table
from dashboard.store import Store
from tests.dashboard import recount
from tests.dashboard.events import ask
from tests.dashboard.sequences import NAMES, History


def all_quotes(store, parameters):
    pages = [ask(store, "quotes", parameters | {"limit": 7})]
    while pages[-1]["next"]:
        pages.append(ask(store, "quotes", parameters | {"limit": 7, "before": pages[-1]["next"]}))
    quotes = [quote for page in pages for quote in page["quotes"]]
    assert {page["count"] for page in pages} == {len(quotes)}
    return quotes


def check(store, history, filters):
    events, hidden = recount.chosen_events(history, filters), recount.hidden_aspects(history)
    assert recount.flat_months(ask(store, "months", filters)) == recount.recount_months(history, filters)

    aspect = history.dice.choice(
        [each for each in (*NAMES, "_", "~") if history.info.heir(each) == each and each not in hidden]
    )
    by = history.dice.choice([{}, {"by": "country"}, {"by": "version"}])
    items = ask(store, "items", filters | by | {"aspect": aspect})
    assert items == recount.recount_items(history, filters, aspect, **by)

    mentions = [(each.id, *pair) for each in events for pair in recount.verdicts_of(history, each).items()]
    shown = sorted(each for each in mentions if each[1] not in hidden)
    if "theme" in filters:
        quotes = all_quotes(store, filters)
        expected = sorted((each.id, filters["theme"]) for each in events)
        assert sorted((each["review"], each["theme"]) for each in quotes) == expected
    else:
        quotes = all_quotes(store, filters | {"aspect": "*"})
        assert sorted((each["review"], each["aspect"], each["polarity"]) for each in quotes) == shown
    times = [each["time"] or "" for each in quotes]
    assert times == sorted(times, reverse=True)

    themes, described = ask(store, "themes", filters)["themes"], recount.shown_themes(history)
    counts = {each["id"]: (each["reviews"], round(each["stars_lost"], 4)) for each in themes}
    assert counts == recount.recount_themes(history, filters)
    for each in themes:
        assert each["aspect"] == history.info.heir(described[each["id"]].aspect or "~")
        assert each["name"] == described[each["id"]].name

    left = ask(store, "left-out", filters)
    timeless = {name: value for name, value in filters.items() if name not in ("from", "to")}
    sent = [each for each in recount.latest_events(history) if recount.matches(history, each, filters)]
    assert (left["reviews"], left["unsupported"].get("de", 0)) == (len(events), len(sent) - len(events))
    assert left["hidden_mentions"] == len(mentions) - len(shown)
    undated = [each for each in recount.chosen_events(history, timeless) if not each.time]
    assert left["undated"] == (len(undated) if timeless != filters else 0)


@pytest.mark.parametrize("seed", range(5))
def test_api_agrees_with_a_recount_after_any_history(seed):
    history = History(seed).advance(30)
    with Store(None) as store, Store(None) as rebuilt:
        for turn in range(8):
            history.advance(history.dice.choice([1, 5, 30])).play(store)
            if turn == 4:
                store.tidy(now=True)
            check(store, history, history.filters(with_theme=turn % 4 == 3) if turn % 2 else {})

        history.records.sort(key=lambda record: record.revision)
        history.rebuild(rebuilt)
        for subject, parameters in [("months", {}), ("themes", {}), ("quotes", {"aspect": "*", "limit": 200})]:
            assert ask(rebuilt, subject, parameters) == ask(store, subject, parameters)


def test_pivot_of_an_export_gives_the_numbers_of_the_page(monkeypatch):
    monkeypatch.setattr("dashboard.export._BYTES_A_STEP", 5_000)
    history = History(1, ids=60).advance(300)
    with Store(None) as store:
        history.play(store)
        tables = {}
        for name in ("reviews", "opinions", "mentions"):
            rows = write_table(store, name, stream := io.BytesIO())
            tables[name] = [row for row in pq.read_table(stream).to_pylist() if row["meta.country"] == "DE"]
            assert rows > len(tables[name]) > 0 and pq.ParquetFile(stream).num_row_groups > 1
        page = recount.flat_months(ask(store, "months", {"where": ["country:DE"]}))
        themes = store.ask("themes", {"where": ["country:DE"]}).themes

    pivot, leads = Counter(), Counter()
    for row in tables["reviews"]:
        pivot[row["month"], "reviews"] += row["model"] is not None
    for row in (row for row in tables["mentions"] if not row["hidden"]):
        pivot[row["month"], (row["aspect_id"], row["polarity"])] += 1
        pivot[row["month"], (row["aspect_id"], "stars_lost")] += row["stars_lost"]
    assert +pivot == pytest.approx(
        {
            (month, name): value
            for month, counts in page.items()
            for name, value in counts.items()
            if name == "reviews" or (isinstance(name, tuple) and name[0] != "model")
        },
        abs=1e-3,
    )
    assert {row["theme_id"] for row in tables["opinions"]} == {None, *(each.id for each in themes)} != {None}
    for theme in themes:
        own = [row for row in tables["opinions"] if row["theme"] == theme.name]
        assert len({row["id"] for row in own}) == theme.reviews
        assert sum(row["theme_stars_lost"] for row in own) == pytest.approx(theme.stars_lost, abs=1e-4)
    for row in tables["opinions"]:
        assert row["overall"] == (row["aspect_id"] == "_")
        leads[row["id"], row["aspect"]] += recount.SIGNS[row["polarity"]]
        assert row["cues"] == "so-so" and row["sentence"].startswith("The thing") and '"country":"DE"' in row["meta"]
    verdicts = {(row["id"], row["aspect"]): recount.SIGNS[row["polarity"]] for row in tables["mentions"]}
    assert {key: (lead > 0) - (lead < 0) for key, lead in leads.items()} == verdicts
