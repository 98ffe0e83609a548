"""What an event's opinion counts under. Importing this loads no database."""

from collections.abc import Iterable

from models import labels
from models.event import Opinion

# An opinion with no aspect counts under one of these two, as if it were an aspect.
OVERALL_ID, OTHER_ID = "_", "~"
NO_ASPECT = {OVERALL_ID: labels.OVERALL, OTHER_ID: "other"}


def found_aspect_id(opinion: Opinion) -> str:
    """Before merges and hidings. An event from before `overall` was a field meant it by having no aspect."""
    if aspect_id := opinion.found_as or (opinion.aspect and opinion.aspect.id):
        return aspect_id
    return OTHER_ID if opinion.overall is False else OVERALL_ID


def found_theme_id(opinion: Opinion) -> str | None:
    return opinion.theme_found_as or (opinion.theme.id if opinion.theme else None)


def stars_a_complaint(rating: float | None, negative: Iterable[tuple[bool, bool]]) -> float:
    """A review's missing stars, split among its negative opinions: for each, whether it is overall and has a theme."""
    complaints = sum(has_theme or not is_overall for is_overall, has_theme in negative)
    return (5 - rating) / complaints if rating and complaints else 0.0
