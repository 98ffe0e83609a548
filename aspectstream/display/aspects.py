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
        table.add_row(
            printable(aspect.name),
            f"{len(opinions):,}",
            _bar(positive, negative),
            f"{positive - negative:+.0%}",
            _commonest_cues(opinions, "positive"),
            _commonest_cues(opinions, "negative"),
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


def _commonest_cues(opinions: list[Opinion], polarity: Polarity) -> str:
    cues = Counter(
        cue.text.lower()
        for opinion in opinions
        if opinion.polarity == polarity
        for cue in opinion.cues
        if not cue.negated
    )
    return printable(", ".join(word for word, _ in cues.most_common(2)))
