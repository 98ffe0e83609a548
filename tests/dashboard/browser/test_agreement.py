"""After any history, the live page, the report and a plain recount of the events show the same numbers."""

from collections import Counter
from urllib.parse import urlencode

import pytest

from dashboard.profile import Profile
from dashboard.records import Removal
from dashboard.report import render_report
from tests.dashboard import recount
from tests.dashboard.browser.events import report_of
from tests.dashboard.sequences import NAMES, History

READ_THE_PAGE = """async (choices) => {
  if (location.hash !== choices) {
    location.hash = choices;
    await new Promise((changed) => addEventListener("hashchange", changed, { once: true }));
  }
  while (content.ariaBusy !== "false") await new Promise((later) => setTimeout(later, 5));
  const all = (selector, of) => [...document.querySelectorAll(selector)].map(of);
  const numbers = (row, selector) => [...row.querySelectorAll(selector)].map((each) => Number(each.textContent));
  return {
    reviews: parseInt(document.querySelector(".facts button")?.textContent ?? 0),
    aspects: Object.fromEntries(all(".aspects tbody tr", (row) =>
      [row.querySelector(".name").textContent, numbers(row, ".of-mentions button, .side .number")])),
    costs: all("button.cost", (cost) => cost.title).sort(),
    groups: Object.fromEntries(all(".ranking.of-mentions li", (row) =>
      [row.querySelector(".name").textContent, parseInt(row.querySelector(".of").textContent.slice(3))])),
    themes: Object.fromEntries(all("li.theme", (row) =>
      [row.querySelector(".theme-name").textContent, parseInt(row.querySelector(".size").title)])),
    text: ["headline", "problems", "rising", "praise", "aspects", "stars", "groups", "compare", "notes"].map((id) =>
      document.getElementById(id).innerText.replace(/In no view.*|Declare an? \\w+/, "")
        .replace(/\\s+/g, " ").trim()),
    figures: all(".figure", (figure) => figure.title),
  };
}"""


def recounted(history, filters, names):
    total = Counter()
    for counts in recount.recount_months(history, filters).values():
        total.update(counts)
    aspects, costs = {}, {}
    for aspect, name in names.items():
        negative, neutral, positive = (total[aspect, polarity] for polarity in ("negative", "neutral", "positive"))
        if mentions := negative + neutral + positive:
            aspects[name] = [mentions, negative, positive]
        if lost := total[aspect, "stars_lost"]:
            costs[name] = lost / total["rated"]
    others = filters | {"where": [pair for pair in filters.get("where", ()) if not pair.startswith("country:")]}
    rows = recount.recount_items(history, others, "_", by="country")
    groups = {row["item"]: mentions for row in rows if (mentions := row["positive"] + row["neutral"] + row["negative"])}
    return total["reviews"], aspects, pytest.approx(costs, abs=1e-3), groups


def check(pages, history, names, filters):
    choices = "#" + urlencode(filters | {"aspect": "_", "by": "country", "problems": 1, "praise": 1}, doseq=True)
    first, *others = (page.evaluate(READ_THE_PAGE, choices) for page in pages)
    for other in others:
        assert other == first, choices
    reviews, aspects, costs, groups = recounted(history, filters, names)
    shown_costs = {name: float(cost.split()[0]) for name, cost in (each.split(" costs ") for each in first["costs"])}
    assert (first["reviews"], first["aspects"], shown_costs) == (reviews, aspects, costs), choices
    themes = recount.shown_themes(history)
    counts = recount.recount_themes(history, filters).items()
    assert first["themes"] == {themes[theme].name: reviews for theme, (reviews, _) in counts}, choices
    assert "overall" not in aspects or first["groups"] == groups, choices


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_live_page_and_report_agree_with_a_recount_after_any_history(page, show, browser, server, seed):
    history = History(seed, ids=40)
    with browser.new_page() as live:
        for _ in range(2):
            history.advance(120).play(server.store)
            names = {each.id: each.name for each in server.store.ask("aspects").aspects} | {
                "_": "overall",
                "~": "other",
            }
            for each in (live, page):
                each.goto("about:blank")
            live.goto(server.url)
            show(render_report(server.store, title="history"))
            for filters in [{}, *(history.filters() for _ in range(3))]:
                check([live, page], history, names, filters)


def test_report_of_the_events_as_a_file_agrees_with_a_recount(page, show):
    history = History(3, ids=40).advance(200)
    history.corrections.clear()  # a file has none
    records = sorted(history.records, key=lambda record: record.revision)
    lines = [{"id": each.id, "deleted": True} if isinstance(each, Removal) else each for each in records]
    show(report_of(lines, [Profile(history.info)]))
    names = NAMES | {each.id: each.name for each in history.info.aspects} | {"_": "overall", "~": "other"}
    for filters in [{}, *(history.filters() for _ in range(5))]:
        check([page], history, names, filters)
