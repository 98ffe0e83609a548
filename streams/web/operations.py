"""What each HTTP endpoint takes and answers. `openapi.py` makes the description from this, and a test tries it."""

from typing import Any, Literal, TypedDict

from msgspec import Struct

from dashboard.alerts import Rise
from dashboard.concentrations import Concentration
from dashboard.counts import ItemRow, LeftOut, MonthRow
from dashboard.overview import Overview
from dashboard.quotes import QuotePage
from dashboard.theme_counts import ThemeCounts
from dashboard.whole_reviews import ReviewPage, WholeReview
from models.catalog import AspectEdits, ModelInfo
from models.event import Event
from streams.stats import Stats
from streams.web.corrections import CorrectionRequest
from streams.web.declaring import Declarations
from streams.worker.dead_letters import LetterReport


class SentReviews:
    """Stands for one review as it is sent, or a list of them. They are read more leniently than `Review` would be."""


class Lines(Struct, frozen=True):
    """JSON Lines, each of this type."""

    of: Any


class Operation(Struct, frozen=True):
    summary: str
    answer: Any = None
    """The type of the JSON, `Lines`, or None if it has only `other_media`."""
    query: str = ""
    """Names with spaces between them. A star marks one that is required."""
    body: Any = None
    example: Any = None
    """Of the body."""
    statuses: tuple[int, ...] = (200,)
    other_media: tuple[str, ...] = ()


def _object(name: str, /, **fields: Any) -> Any:
    """For an answer that the code builds as a dict."""
    return TypedDict(name, fields)  # type: ignore[operator]


Error = _object("Error", error=str)
_Pinned = _object("Pinned", lang=str, pinned=str | None)
_Status = _object("Status", status=Literal["ok", "ready"])
_Preview = _object("Preview", reviews=int, opinions=int, taken_from=dict[str, int], quotes=list[Any])
_Words = _object("Words", nouns=list[str], adjectives=list[tuple[str, float]])

_FILTERS = "lang item from to where q theme corrected"
_CSV, _PARQUET = ("text/csv",), "application/vnd.apache.parquet"
_LETTERS = Lines(LetterReport)
_REVIEW = {"id": "r-1", "text": "The soup was cold.", "item": "cafe-7", "rating": 2, "time": "2026-05-01"}
_LABEL = {"id": "l-1", "text": "The view was grim.", "targets": [{"start": 4, "end": 8, "polarity": "negative"}]}
_DECLARED = {"declare": {"parking": ["parking", "valet"]}}
_CORRECTION = {"review": "r-1", "opinion": {"target": [4, 8], "cues": [[13, 17, False]]}, "polarity": "neutral"}

OPERATIONS = {
    "GET /": Operation("The dashboard's page", other_media=("text/html",)),
    "GET /openapi.json": Operation("This description", dict[str, Any]),
    "GET /healthz": Operation("Whether the process runs", _Status),
    "GET /readyz": Operation("Whether the worker is reading reviews", _Status),
    "GET /stats": Operation("The state of the whole cluster", Stats),
    "GET /metrics": Operation("Prometheus metrics", other_media=("text/plain",)),
    "POST /analyze": Operation(
        "Events for reviews, which are not stored", Event | list[Event], "", SentReviews, _REVIEW
    ),
    "POST /labels": Operation(
        "Store labelled reviews", _object("Labelled", ids=list[str]), "", SentReviews, _LABEL, (202,)
    ),
    "POST /corrections": Operation(
        "Correct one opinion", _object("Corrected", id=str), "", CorrectionRequest, _CORRECTION
    ),
    "POST /aspects": Operation(
        "Edit or declare aspects and themes. 202 if no new version holds the edits yet",
        _object("Edited", version=str | None),
        "lang",
        AspectEdits,
        _DECLARED,
        (200, 202),
    ),
    "GET /declarations": Operation("What is declared, and what waits for a training", Declarations, "lang"),
    "POST /declarations/preview": Operation(
        "What one declaration would catch", _Preview, "lang", AspectEdits, _DECLARED
    ),
    "POST /retrain": Operation(
        "Ask for a training", _object("Requested", requested=list[str]), "lang", statuses=(202,)
    ),
    "POST /rescore": Operation("Score stored reviews again", _object("Queued", queued=int), statuses=(202,)),
    "GET /models": Operation("Every version's description, oldest first", list[ModelInfo]),
    "GET /models/{version}": Operation("One version's description", ModelInfo),
    "POST /models/{version}/pin": Operation("Serve this version, and stop retraining", _Pinned),
    "POST /models/rollback": Operation("Pin the version before the serving one", _Pinned, "lang"),
    "POST /models/unpin": Operation("Let retraining go on", _Pinned, "lang"),
    "GET /dead-letters": Operation("The unresolved dead letters", _LETTERS, "position"),
    "POST /dead-letters/resend": Operation("Analyse dead letters again", _LETTERS, "position"),
    "POST /dead-letters/discard": Operation(
        "Give up on dead letters: all, unless some are named", _LETTERS, "position"
    ),
    "GET /api/aspects": Operation("What there is to choose from", Overview, "lang"),
    "GET /api/words": Operation("An aspect's nouns, and its adjectives from best to worst", _Words, "lang aspect"),
    "GET /api/months": Operation("Counts by month", list[MonthRow], f"{_FILTERS} format", other_media=_CSV),
    "GET /api/themes": Operation(
        "Themes and their trends", ThemeCounts, f"{_FILTERS} aspect polarity limit format", other_media=_CSV
    ),
    "GET /api/concentrations": Operation(
        "By theme, the slice in which it is commonest", dict[str, Concentration], _FILTERS
    ),
    "GET /api/items": Operation(
        "Counts by item, or by a column's value", list[ItemRow], f"{_FILTERS} aspect by limit format", other_media=_CSV
    ),
    "GET /api/quotes": Operation(
        "Quotes, newest first", QuotePage, f"{_FILTERS} aspect polarity by limit before format", other_media=_CSV
    ),
    "GET /api/reviews": Operation("Whole reviews", ReviewPage, f"{_FILTERS} limit before format", other_media=_CSV),
    "GET /api/review": Operation("One whole review", WholeReview, "id*"),
    "GET /api/left-out": Operation("What a view leaves out", LeftOut, _FILTERS),
    "GET /api/name": Operation(
        "The name that an item or a value is taken for", _object("Name", name=str | None), "item by"
    ),
    "GET /api/alerts": Operation("The open alerts, strongest first", list[Rise], "lang theme format", other_media=_CSV),
    "GET /api/changes": Operation("A number that differs whenever another answer may", _object("Changes", changes=int)),
    "GET /api/export": Operation("A whole table", None, f"{_FILTERS} table format", other_media=(_PARQUET, *_CSV)),
}
