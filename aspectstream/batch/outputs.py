"""Where the answers of `analyze` go: events or a table of opinions, the report, and the summary on the terminal."""

import logging
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from aspectstream.batch.answers import Answers
from aspectstream.batch.languages import about_left_out, how_to_read
from aspectstream.display.console import stderr
from aspectstream.errors import CommandError
from aspectstream.files.opinion_rows import OpinionColumns
from aspectstream.files.opinions import WriteRows, opinions_output
from aspectstream.files.output import atomic_output, open_output
from aspectstream.files.reviews import ReviewFile, live_reviews

if TYPE_CHECKING:
    from dashboard.report import Report
    from models.snapshot import Snapshot

log = logging.getLogger(__name__)


class AnalysisOutputs:
    """Opens its files at once, so that a bad path fails before the work. They appear when `stack` closes."""

    def __init__(self, stack: ExitStack, out: Path | None, report: Path | None, *, all_reviews: bool) -> None:
        table_output = opinions_output(out) if out else None
        if report and report.suffix.lower() not in (".html", ".htm"):
            raise CommandError(f"--report writes a web page, so its name must end in .html, and {report} does not.")
        if all_reviews and not table_output:
            raise CommandError(
                "--all-reviews adds rows to a table, so it needs --out FILE.csv, .tsv, .xlsx or .parquet."
            )
        self._stack, self._out, self._all_reviews = stack, out, all_reviews
        self._paths = [path for path in (out, report) if path and path != Path("-")]
        self._begin_table = stack.enter_context(table_output) if table_output else None
        self._write_rows: WriteRows | None = None
        # Someone who asks for a page at a terminal does not want it flooded with events as well.
        omits_events = table_output or (report and not out and sys.stdout.isatty())
        self._events = None if omits_events else stack.enter_context(open_output(out))
        self._page = stack.enter_context(atomic_output(report)) if report else None
        # Summing up takes time, so it is left out where nobody would read it.
        self.sums_up = bool(report or (self._paths and stderr.is_terminal))
        self.needs_events = self.sums_up or not omits_events
        self._reviews_by_model, self._unsupported, self._without_opinions = Counter[str](), Counter[str](), 0

    def begin(self, file: ReviewFile, model: "Snapshot | None") -> OpinionColumns | None:
        """Write the header of the table, if one is wanted, and return how its rows are to be made."""
        if not self._begin_table:
            return None
        reviews = live_reviews([file], quiet=True)
        table = OpinionColumns.of(reviews, model.info if model else None, all_reviews=self._all_reviews)
        self._write_rows = self._stack.enter_context(self._begin_table(table.columns))
        return table

    def add(self, answers: Answers) -> None:
        if self._events:
            self._events.write(answers.lines)
        if self._write_rows:
            self._write_rows(answers.rows)
        if self.sums_up:
            self._report.add(answers.lines)
        self._reviews_by_model += answers.models
        self._unsupported += answers.unsupported
        self._without_opinions += answers.without_opinions

    @cached_property
    def _report(self) -> "Report":
        from dashboard.report import Report  # DuckDB is slow to load.

        return self._stack.enter_context(Report())

    def sum_up(self, file: ReviewFile, model: "Snapshot", languages: Sequence[str]) -> None:
        from aspectstream.display.summary import summary_of
        from dashboard.profile import profile_of
        from dashboard.report import FileRows, render_report

        store = self._report.finished([profile_of(model, lang) for lang in dict.fromkeys([model.lang, *languages])])
        stderr.print(summary_of(store))
        if self._page:
            faults, advice = file.faults, how_to_read(self._unsupported, languages)
            rows = FileRows(no_text=faults["no text"], invalid=faults["invalid"], valid=file.records, advice=advice)
            title = Path(file.name).name.encode(errors="replace").decode()  # A file's name need not be UTF-8.
            self._page.write(render_report(store, title=title, rows=rows).encode())

    def log_outcome(self, languages: Sequence[str]) -> None:
        for version, count in self._reviews_by_model.most_common():
            log.info("Reviews analysed with %s: %s", version, f"{count:,}")
        if self._unsupported:
            left_out = about_left_out(self._unsupported, languages)
            log.warning("Reviews with the status unsupported_language: %s", left_out)
        if self._write_rows and self._without_opinions and not self._all_reviews:
            log.info("Reviews with no opinion, and so no row in %s: %s", self._out, f"{self._without_opinions:,}")
            log.info("To count reviews and average their stars as the page does, give --all-reviews.")
        for path in self._paths:
            log.info("Wrote %s", path)
