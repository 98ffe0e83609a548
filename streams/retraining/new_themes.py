"""When the trainer looks for new problems, and whether a model's new themes are worth a version or re-scoring."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from models.catalog import ModelInfo
from streams.settings import Settings
from streams.state.training import Look
from streams.stats import Attempt

if TYPE_CHECKING:
    from models.snapshot import Snapshot
    from trainer.corpus import Corpus

_CHANGES_A_LOOK = 20
# Among so many of the latest reviews, a theme matters from this many. Any stream has ever new clusters below that.
_LEAST_REVIEWS = {500: 6, 1_000: 10, 2_000: 20}
_LEAST_SHARE_TOGETHER = 0.1


class LatestReviews(NamedTuple):
    """A language's latest reviews."""

    corpus: "Corpus"
    newest_first: list[str]


def is_look_due(settings: Settings, changes: int, last: Look, now: datetime) -> bool:
    """The fewer reviews have come, the longer it waits."""
    unseen = min(changes - last.changes, _CHANGES_A_LOOK)
    return unseen * (now - last.finished) >= _CHANGES_A_LOOK * settings.new_themes_interval


def count_untrained(review_changes: int, label_changes: int, last: Attempt | None) -> int:
    """The changes to reviews since the last training began. All of them, unless that was accepted."""
    if not (last and last.outcome == "accepted"):
        return review_changes
    of_labels = label_changes if last.covers.of_labels is None else last.covers.of_labels
    return review_changes - (last.covers.changes - of_labels)


def new_themes_in(recent: Sequence[LatestReviews], model: "Snapshot", previous: ModelInfo) -> list[list[set[str]]]:
    """By language, for each review from the newest on: its themes that `previous` lacks or has as dormant."""
    from models.judgement import answer_found
    from models.sharing import in_language
    from models.themes import NO_THEME

    themes, known = model.info.themes, {theme.id for theme in previous.themes if not theme.dormant}
    if all(theme.id in known for theme in themes):
        return []
    by_language = []
    for corpus, newest_first in recent:
        found: dict[str, set[str]] = {id_: set() for id_ in newest_first}
        snapshot = in_language(model, corpus.lang)
        reading = corpus.read(snapshot.sentiment)
        judged, tags = answer_found(reading, snapshot)
        themed = judged.kept & (tags.themes != NO_THEME)
        for review, place in zip(reading.review_of(reading.found.targets)[themed], tags.themes[themed], strict=True):
            found[corpus.reviews[review].id].add(themes[place].id)
        by_language.append([own - known for own in found.values()])
    return by_language


def are_common_anywhere(by_language: Sequence[Sequence[set[str]]]) -> bool:
    """In one language, or in all together."""
    in_turn = [themes for rank in zip_longest(*by_language) for themes in rank if themes is not None]
    return any(map(are_common, [in_turn, *by_language]))


def are_common(found: Sequence[set[str]]) -> bool:
    """Whether one of the themes is common enough for an alert, or they are common together. The newest come first."""
    for latest, least in _LEAST_REVIEWS.items():
        counts = Counter(theme for themes in found[:latest] for theme in themes)
        if max(counts.values(), default=0) >= least:
            return True
    return sum(map(bool, found)) >= _LEAST_SHARE_TOGETHER * max(len(found), min(_LEAST_REVIEWS))
