"""Standard error: logs, progress and failures. Standard output is kept for results."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from streams.logs import service_handler

# C0 and C1 controls, line separators, and the marks that reorder the text around them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_OWN_LOGGERS = ("aspectstream", "streams", "dashboard", "trainer", "models")


class PlainConsole(Console):
    """Strings are never markup here, so a review that holds `[red]` is shown as it was written."""

    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)


stderr = PlainConsole(stderr=True)


def printable(text: str) -> str:
    """`text` with nothing that a terminal would obey. Its length stays the same, so spans still fit."""
    return _CONTROLS.sub(" ", text)


def say(message: str, style: str = "") -> None:
    stderr.print(Text("\n".join(map(printable, message.split("\n"))), style), soft_wrap=True)


class _ConsoleHandler(logging.Handler):
    """Writes through the console, so that log lines appear above a progress bar and not across it."""

    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record), "yellow" if record.levelno >= logging.WARNING else "dim")


def set_up_logging(*, service: bool) -> None:
    """A service's lines carry their time and source; a short command's are plain sentences."""
    handler = service_handler() if service else _ConsoleHandler()
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=[handler], force=True)
    logging.captureWarnings(service)
    for name in _OWN_LOGGERS:
        logging.getLogger(name).setLevel(logging.INFO)


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar. The bar is drawn only on a terminal."""
    columns = (TextColumn(description, markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=stderr, transient=True, redirect_stdout=False, disable=not stderr.is_terminal
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda count: bar.advance(task, count)
