"""The facts that the dashboard is made of: how they get in, and how they are asked for."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from msgspec.structs import replace

from dashboard.alerts import ThemeChecks, open_rises
from dashboard.cells import ListedColumn, sensible_columns
from dashboard.concentrations import find_concentrations
from dashboard.counts import count_items, count_left_out, count_months
from dashboard.database import Database, StoreBusyError, StoreDamagedError, StoreError
from dashboard.ingest import add_changes, replace_corrections
from dashboard.overview import give_overview, give_words
from dashboard.profile import Profile
from dashboard.question import Question, QuestionError, read_question
from dashboard.quotes import give_quotes
from dashboard.records import Removal
from dashboard.serving import serve_models
from dashboard.theme_counts import count_themes
from dashboard.transaction import Transaction
from dashboard.view import View, find_name
from dashboard.whole_reviews import give_review, give_reviews
from models.catalog import ModelInfo
from models.correction import Correction
from models.event import Event

__all__ = ["Store", "StoreBusyError", "StoreDamagedError", "StoreError"]

# A rewrite takes time in proportion to the file, and so does the pause after it.
_SHORTEST_PAUSE_SECONDS, _BYTES_A_SECOND_OF_PAUSE = 5, 2_000_000
_SLOW_SECONDS, _STALE_SECONDS = 0.1, 60


class Store:
    """Every method blocks, and may be called from any thread. With no path, the file is a temporary one."""

    def __init__(self, path: Path | None) -> None:
        with ExitStack() as stack:
            path = path or Path(stack.enter_context(TemporaryDirectory(prefix="aspectstream-"))) / "dashboard.duckdb"
            self._database = Database(path)
            stack.callback(self._database.close)
            self.close = stack.pop_all().close
        self.folder = path.parent
        self.reading, self.write = self._database.reading, self._database.write
        self._next_rewrite = self._columns_good_until = 0.0
        self.theme_checks = ThemeChecks()
        self._columns: tuple[int, list[ListedColumn]] = (-1, [])
        self.answers: dict[str, Callable[[View], Any]] = {
            "changes": lambda view: {"changes": view.reading.note("changes")},
            "aspects": lambda view: give_overview(view, self.columns(view.reading)),
            "words": give_words,
            "months": count_months,
            "themes": count_themes,
            "concentrations": lambda view: find_concentrations(view, self.columns(view.reading)),
            "items": count_items,
            "name": lambda view: {"name": find_name(view.reading, view.question.item or "", view.question.by)},
            "left-out": count_left_out,
            "quotes": give_quotes,
            "review": give_review,
            "reviews": give_reviews,
            "alerts": open_rises,
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def positions(self) -> dict[str, int]:
        with self.reading() as reading:
            return dict(reading.note("positions", {}))

    def serve(self, profiles: Iterable[Profile], *, history: Iterable[ModelInfo] = ()) -> None:
        """The serving model in each language, the main one first. `history`, oldest first, names other aspects."""
        self.write(serve_models, list(profiles), list(history))

    def add(self, changes: Iterable[Event | Removal], *, positions: Mapping[str, int] | None = None) -> None:
        """All or nothing. An id's highest revision wins; of equal ones, or where there is none, the last."""
        self.write(add_changes, list(changes), dict(positions or {}))

    def set_corrections(self, corrections: Iterable[Correction]) -> None:
        """All that there are. One may come before its review, and outlasts a deletion, which may be an old one."""
        self.write(replace_corrections, list({each.id: each for each in corrections}.values()))

    def tidy(self, *, now: bool = False) -> bool:
        """Rewrites the file if it holds deleted text and the last rewrite was long enough ago. Says whether it did."""
        with self.reading() as reading:
            if not reading.note("holds_deleted_text") or (not now and time.monotonic() < self._next_rewrite):
                return False
            size = reading.value(
                "SELECT total_blocks * block_size FROM pragma_database_size() WHERE database_name = 'facts'"
            )
        try:
            self._database.rewrite()
        finally:
            self._next_rewrite = time.monotonic() + max(_SHORTEST_PAUSE_SECONDS, size / _BYTES_A_SECOND_OF_PAUSE)
        return True

    def ask(self, endpoint: str, parameters: Mapping[str, object] | None = None) -> Any:
        """What `/api/ENDPOINT` answers."""
        return self.answer(endpoint, read_question(parameters or {}))

    def answer(self, endpoint: str, question: Question) -> Any:
        if endpoint not in self.answers:
            raise QuestionError(
                f"there is no /api/{endpoint[:50]}; there are {', '.join(self.answers)} and export", 404
            )
        is_ranking_items = endpoint == "items" and question.by is None
        if is_ranking_items or (not question.item and endpoint not in ("quotes", "reviews")):
            question = replace(question, item=None)
        with self.reading() as reading:
            return self.answers[endpoint](View(reading, question))

    def columns(self, reading: Transaction) -> list[ListedColumn]:
        """They change rarely, so in a file where they are slow to find they may be a minute old."""
        began, changes = time.monotonic(), reading.note("changes")
        if changes != self._columns[0] and began >= self._columns_good_until:
            cost = time.thread_time()
            self._columns = (changes, sensible_columns(reading))
            if time.thread_time() - cost > _SLOW_SECONDS:
                self._columns_good_until = began + _STALE_SECONDS
        return self._columns[1]
