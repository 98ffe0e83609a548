"""An event as a person reads it: the review with its opinions marked, then a line for each."""

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from aspectstream.display.console import printable
from models.event import Event, Opinion
from models.review import Deletion, Polarity

COLOURS: dict[Polarity, str] = {"positive": "green", "negative": "red", "neutral": "yellow"}
_SIGNS: dict[Polarity, str] = {"positive": "+", "negative": "−", "neutral": "·"}


def render_event(event: Event | Deletion) -> RenderableType:
    if isinstance(event, Deletion):
        return Text(f"{printable(event.id)} was deleted\n", "dim")
    opinions = Table.grid(padding=(0, 2))
    opinions.add_column(min_width=14)
    for opinion in event.opinions:
        aspect = printable(opinion.aspect.name) if opinion.aspect else "overall" if opinion.overall else "(no aspect)"
        theme = f"  → {printable(opinion.theme.name)}" if opinion.theme else ""
        opinions.add_row(
            Text(f"{_SIGNS[opinion.polarity]} {aspect}", f"bold {COLOURS[opinion.polarity]}"),
            Text(f"{opinion.confidence:4.0%}", "dim"),
            Text.assemble(printable(_evidence(opinion)), (theme, "cyan")),
        )
    return Group(_heading(event), Padding(Group(_marked_text(event), opinions), (0, 0, 1, 2), expand=False))


def _heading(event: Event) -> Text:
    stars = "" if event.rating is None else f"{'★' * round(event.rating):☆<5} "
    item = f"{printable(event.item)} " if event.item else ""
    model = event.model if event.status == "ok" else f"unsupported language: {event.lang}"
    return Text.assemble((stars, "yellow"), (item, "bold"), (printable(f"{event.id} · {model}"), "dim"))


def _marked_text(event: Event) -> Text:
    text = Text(printable(event.text))
    for opinion in event.opinions:
        for cue in opinion.cues:
            text.stylize(COLOURS[opinion.polarity], cue.start, cue.end)
        if opinion.target:
            text.stylize(f"bold underline {COLOURS[opinion.polarity]}", opinion.target.start, opinion.target.end)
    return text


def describe_cues(opinion: Opinion) -> str:
    return ", ".join(cue.text for cue in opinion.cues)


def _evidence(opinion: Opinion) -> str:
    return f"{opinion.target.text}: {describe_cues(opinion)}" if opinion.target else f"“{describe_cues(opinion)}”"
