"""A service's log: one JSON object a line, or plain lines on a terminal."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime


def service_handler() -> logging.Handler:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(plain=sys.stderr.isatty()))
    return handler


def describe_failure(error: BaseException) -> str:
    """An error's type and place. Its message is left out, because it may quote a review."""
    return " in ".join([type(error).__name__, *_frames(error)[-1:]])


def _frames(error: BaseException) -> list[str]:
    frames = traceback.extract_tb(error.__traceback__)
    return [f"{frame.name} ({frame.filename.rpartition('/')[2]}:{frame.lineno})" for frame in frames]


class _Formatter(logging.Formatter):
    def __init__(self, *, plain: bool) -> None:
        super().__init__()
        self._plain = plain

    def format(self, record: logging.LogRecord) -> str:
        # A traceback goes without the error's message, which may quote a review or a request's headers.
        error = record.exc_info[1] if record.exc_info else None
        if self._plain:
            line = f"{self.formatTime(record)} {record.levelname} {record.name}: {record.getMessage()}"
            return "\n  ".join([line, *_frames(error), type(error).__name__]) if error else line
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
        }
        return json.dumps(fields | ({"error": type(error).__name__, "stack": _frames(error)} if error else {}))
