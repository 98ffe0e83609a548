"""A table of what a set of reviews talks about, and how its writers feel."""

from collections import Counter, defaultdict

from rich import box
from rich.table import Table
from rich.text import Text

from aspectstream.display.console import printable
from aspectstream.display.events import COLOURS
from dashboard.store import Store
from dashboard.tags import NO_ASPECT
from models.review import Polarity

_ASPECTS, _QUOTES, _BAR_CELLS = 12, 100, 12


def aspect_table(store: Store) -> Table:
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for month in store.ask("months"):
        for aspect in month.aspects.keys() - NO_ASPECT:
            tallies[aspect].update({name: getattr(month.aspects[aspect], name) for name in COLOURS})
    names, rest = store.ask("aspects").aspect_names, len(tallies) - _ASPECTS
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, caption_justify="left")
    table.caption = f"  and {rest} more" if rest > 0 else None
    table.add_column("aspect", style="bold", no_wrap=True, max_width=24)
    table.add_column("mentions", justify="right", no_wrap=True)
    table.add_column("sentiment", no_wrap=True)
    table.add_column("net", justify="right", no_wrap=True)
    table.add_column("praised", style=COLOURS["positive"])
    table.add_column("criticised", style=COLOURS["negative"])
    for aspect, tally in sorted(tallies.items(), key=lambda pair: (-pair[1].total(), pair[0]))[:_ASPECTS]:
        positive, negative = tally["positive"] / tally.total(), tally["negative"] / tally.total()
        praise, criticism = _cues(store, aspect, "positive"), _cues(store, aspect, "negative")
        table.add_row(
            printable(names[aspect]),
            f"{tally.total():,}",
            _bar(positive, negative),
            f"{positive - negative:+.0%}",
            _commonest(praise - criticism),
            _commonest(criticism - praise),
        )
    return table


def _bar(positive: float, negative: float) -> Text:
    # Three different glyphs, so that the bar reads without colour too.
    good, not_bad = round(positive * _BAR_CELLS), round((1 - negative) * _BAR_CELLS)
    return Text.assemble(
        ("█" * good, COLOURS["positive"]),
        ("·" * (not_bad - good), COLOURS["neutral"]),
        ("░" * (_BAR_CELLS - max(good, not_bad)), COLOURS["negative"]),
    )


def _cues(store: Store, aspect: str, polarity: Polarity) -> Counter[str]:
    """Only those said of a named target and not negated, since the others make no sense alone."""
    quotes = store.ask("quotes", {"aspect": aspect, "polarity": polarity, "limit": _QUOTES}).quotes
    explicit = (quote for quote in quotes if quote.target)
    return Counter(
        each.text[start:end].lower() for each in explicit for start, end, negated in each.cues if not negated
    )


def _commonest(words: Counter[str]) -> str:
    return printable(", ".join(word for word, _ in words.most_common(2)))
