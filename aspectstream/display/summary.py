"""What a set of reviews says, as the top of the page says it: problems, what is rising, praise, and then aspects."""

import re
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from aspectstream.display.aspects import aspect_table
from aspectstream.display.console import printable
from aspectstream.display.events import COLOURS
from dashboard.concentrations import Concentration
from dashboard.evidence import ReviewShare
from dashboard.store import Store
from dashboard.theme_counts import ThemeCounts, ThemeRow
from dashboard.theme_trends import Trend
from dashboard.view import month_number

_PROBLEMS, _RISING, _PRAISE = 6, 5, 3
_QUOTES_TO_CHOOSE_FROM, _LONG_QUOTE = 25, 200


def summary_of(store: Store) -> RenderableType:
    counts: ThemeCounts = store.ask("themes")
    concentrations, names = store.ask("concentrations"), store.ask("aspects").aspect_names
    by_id = {each.id: each for each in counts.themes}
    sections = {
        "Top problems": [each for each in counts.themes if each.polarity == "negative"][:_PROBLEMS],
        "New or rising": [by_id[each] for each in counts.rising[:_RISING]],
        "Top praise": [each for each in counts.themes if each.polarity == "positive"][:_PRAISE],
    }
    parts: list[RenderableType] = []
    for title, themes in sections.items():
        parts += [Text(title, "bold")] if themes else []
        for theme in themes:
            details = [*_findings(theme, concentrations.get(theme.id)), _quote(store, theme)]
            parts += [_heading(theme, names[theme.aspect], counts), Padding(Group(*details), (0, 4), expand=False)]
        parts += [""] if themes else []
    return Group(*parts, aspect_table(store))


def _heading(theme: ThemeRow, aspect: str, counts: ThemeCounts) -> Text:
    share = _percent(ReviewShare(theme.reviews, counts.reviews))
    cost = f", −{theme.stars_lost / counts.rated:.2f}★" if theme.stars_lost else ""
    return Text.assemble(
        (f"  {printable(theme.name)}", f"bold {COLOURS[theme.polarity]}"),
        (f" ({printable(aspect)})", "dim"),
        f": {_reviews(theme.reviews)}, {share}{cost}",
    )


def _findings(theme: ThemeRow, where: Concentration | None) -> Iterator[Text]:
    if theme.trend:
        yield Text(_trend_words(theme.trend))
    if where:
        name = printable(f"{where.column}: {where.value}" if where.column else where.value)
        yield Text(f"Commonest in {name}: {_percent(where.inside)}, against {_percent(where.outside)} elsewhere")


def _trend_words(trend: Trend) -> str:
    months = month_number(trend.since) - month_number(trend.earlier_since)
    before = {1: "month", 12: "year"}.get(months, f"{months} months")
    return (
        f"{'▲' if trend.direction == 'rising' else '▼'} {_reviews(trend.recent.reviews)} since {trend.since}: "
        f"{_percent(trend.recent)}, against {_percent(trend.earlier)} in the {before} before"
    )


def _quote(store: Store, theme: ThemeRow) -> Text:
    """Of the newest, a short one that has most of the words of the theme's name, in any inflection."""
    stems = re.findall(r"\b\w{3,5}", theme.name.casefold())
    texts = [each.text for each in store.ask("quotes", {"theme": theme.id, "limit": _QUOTES_TO_CHOOSE_FROM}).quotes]
    best = max(texts, key=lambda text: sum(stem in text.casefold() for stem in stems) - 2 * (len(text) > _LONG_QUOTE))
    return Text(f"“{printable(best).strip()}”", "dim")


def _reviews(count: int) -> str:
    return f"{count:,} review{'s' * (count != 1)}"


def _percent(share: ReviewShare) -> str:
    rate = share.reviews / share.of
    return f"{rate:.1%}" if 0 < rate < 0.0995 else f"{rate:.0%}"
