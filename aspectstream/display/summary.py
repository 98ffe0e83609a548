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
from dashboard.languages import LANGUAGE, language_name
from dashboard.store import Store
from dashboard.theme_counts import ThemeCounts, ThemeRow
from dashboard.theme_trends import Trend
from dashboard.view import month_number

_PROBLEMS, _RISING, _PRAISE = 6, 5, 3
_QUOTES_TO_CHOOSE_FROM, _LONG_QUOTE, _LANGUAGES_QUOTED = 25, 200, 3


def summary_of(store: Store) -> RenderableType:
    counts: ThemeCounts = store.ask("themes")
    concentrations, overview = store.ask("concentrations"), store.ask("aspects")
    names, languages = overview.aspect_names, overview.reviews_by_language
    by_id = {each.id: each for each in counts.themes}
    sections = {
        "Top problems": [each for each in counts.themes if each.polarity == "negative"][:_PROBLEMS],
        "New or rising": [by_id[each] for each in counts.rising[:_RISING]],
        "Top praise": [each for each in counts.themes if each.polarity == "positive"][:_PRAISE],
    }
    parts: list[RenderableType] = []
    if is_multilingual := len(languages) > 1:
        sizes = ", ".join(f"{language_name(lang)} {reviews:,}" for lang, reviews in languages.items())
        parts += [Text.assemble(("Reviews", "bold"), f": {printable(sizes)}"), ""]
    for title, themes in sections.items():
        parts += [Text(title, "bold")] if themes else []
        for theme in themes:
            details = [*_findings(theme, concentrations.get(theme.id)), *_quotes(store, theme, marked=is_multilingual)]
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
        name = printable(_slice_name(where))
        yield Text(f"Commonest in {name}: {_percent(where.inside)}, against {_percent(where.outside)} elsewhere")


def _slice_name(where: Concentration) -> str:
    if where.column == LANGUAGE:
        return f"{language_name(where.value)} reviews"
    return f"{where.column}: {where.value}" if where.column else where.value


def _trend_words(trend: Trend) -> str:
    months = month_number(trend.since) - month_number(trend.earlier_since)
    before = {1: "month", 12: "year"}.get(months, f"{months} months")
    return (
        f"{'▲' if trend.direction == 'rising' else '▼'} {_reviews(trend.recent.reviews)} since {trend.since}: "
        f"{_percent(trend.recent)}, against {_percent(trend.earlier)} in the {before} before"
    )


def _quotes(store: Store, theme: ThemeRow, *, marked: bool) -> Iterator[Text]:
    """For its largest languages: of the newest, a short one that has most words of its name, in any inflection."""
    stems = re.findall(r"\b\w{3,5}", theme.name.casefold())

    def fit(text: str) -> int:
        return sum(stem in text.casefold() for stem in stems) - 2 * (len(text) > _LONG_QUOTE)

    page = store.ask("quotes", {"theme": theme.id, "by": LANGUAGE, "limit": _QUOTES_TO_CHOOSE_FROM})
    for lang in list(page.languages)[:_LANGUAGES_QUOTED]:
        best = max((each.text for each in page.quotes if each.lang == lang), key=fit)
        yield Text(f"{f'[{printable(lang)}] ' * marked}“{printable(best).strip()}”", "dim")


def _reviews(count: int) -> str:
    return f"{count:,} review{'s' * (count != 1)}"


def _percent(share: ReviewShare) -> str:
    rate = share.reviews / share.of
    return f"{rate:.1%}" if 0 < rate < 0.0995 else f"{rate:.0%}"
