"""When the trainer looks for new problems, and whether a model's new themes are worth a version or re-scoring."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from models.catalog import ModelInfo
from models.review import Review
from streams.settings import Settings

if TYPE_CHECKING:
    from models.parsed import ParsedReview
    from models.snapshot import Snapshot

RECENT_REVIEWS = 2_000
_CHANGES_A_LOOK = 20
# Among so many of the latest reviews, a theme matters from this many. Any stream has ever new clusters below that.
_LEAST_REVIEWS = {500: 6, 1_000: 10, 2_000: 20}
_LEAST_SHARE_TOGETHER = 0.1


class Look(Struct, frozen=True):
    """The trainer's last look at a language's latest reviews."""

    changes: int
    finished: datetime


def is_look_due(settings: Settings, changes: int, last: Look, now: datetime) -> bool:
    """The fewer reviews have come, the longer it waits."""
    unseen = min(changes - last.changes, _CHANGES_A_LOOK)
    return unseen * (now - last.finished) >= _CHANGES_A_LOOK * settings.new_themes_interval


def new_themes(info: ModelInfo, previous: ModelInfo) -> set[str]:
    """Those that `previous` could not find."""
    now, before = ({theme.id for theme in each.themes if not theme.dormant} for each in (info, previous))
    return now - before


def do_new_themes_matter(
    settings: Settings, snapshot: "Snapshot", previous: ModelInfo, recent: Sequence["ParsedReview"]
) -> bool:
    """Whether one is common enough for an alert, or they are common together. `recent` is newest first."""
    from models.analyzer import Analyzer

    if not recent or not (new := new_themes(snapshot.info, previous)):
        return False
    reviews = [Review(id=each.id, text=each.text, lang=snapshot.lang) for each in recent]
    analyzer = Analyzer([snapshot], pipelines=settings.pipelines)
    found = [
        {opinion.theme_found_as or opinion.theme.id for opinion in analysis.event.opinions if opinion.theme} & new
        for first in range(0, len(reviews), settings.batch_reviews)
        for analysis in analyzer.analyze(reviews[first : first + settings.batch_reviews])
    ]
    return are_common(found)


def are_common(found: Sequence[set[str]]) -> bool:
    """`found` has some themes of each review, the newest first."""
    for latest, least in _LEAST_REVIEWS.items():
        counts = Counter(theme for themes in found[:latest] for theme in themes)
        if max(counts.values(), default=0) >= least:
            return True
    return sum(map(bool, found)) >= _LEAST_SHARE_TOGETHER * max(len(found), min(_LEAST_REVIEWS))
