"""A table of what a set of events talks about, and how its writers feel."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from rich import box
from rich.table import Table
from rich.text import Text

from aspectstream.display.console import printable
from aspectstream.display.events import COLOURS
from models.event import AspectRef, Event, Opinion
from models.review import Polarity

_BAR_CELLS = 12


def aspect_table(events: Iterable[Event]) -> Table:
    by_aspect: defaultdict[AspectRef, list[Opinion]] = defaultdict(list)
    for event in events:
        for opinion in event.opinions:
            if opinion.aspect:
                by_aspect[opinion.aspect].append(opinion)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("aspect", style="bold", no_wrap=True, max_width=24)
    table.add_column("opinions", justify="right", no_wrap=True)
    table.add_column("sentiment", no_wrap=True)
    table.add_column("net", justify="right", no_wrap=True)
    table.add_column("praised", style=COLOURS["positive"])
    table.add_column("criticised", style=COLOURS["negative"])
    for aspect, opinions in sorted(by_aspect.items(), key=lambda pair: -len(pair[1])):
        tally = Counter(opinion.polarity for opinion in opinions)
        positive, negative = tally["positive"] / len(opinions), tally["negative"] / len(opinions)
        praise, criticism = _cues(opinions, "positive"), _cues(opinions, "negative")
        table.add_row(
            printable(aspect.name),
            f"{len(opinions):,}",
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


def _cues(opinions: list[Opinion], polarity: Polarity) -> Counter[str]:
    """Only those said of a named target and not negated, since the others make no sense alone."""
    explicit = (opinion for opinion in opinions if opinion.target and opinion.polarity == polarity)
    return Counter(cue.text.lower() for opinion in explicit for cue in opinion.cues if not cue.negated)


def _commonest(words: Counter[str]) -> str:
    return printable(", ".join(word for word, _ in words.most_common(2)))
