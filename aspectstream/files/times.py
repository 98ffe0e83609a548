"""Dates as people and programs write them, turned into ISO 8601."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from aspectstream.files.options import DateOrder

_NUMERIC_DATE = re.compile(r"(\d{1,2})([-/. ]) ?(\d{1,2})[-/., ]+(\d{4}|\d{2})(?!\d|:)(.*)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d{1,2})?")
_RUSSIAN_MONTHS = "янв фев мар апр ма[йя] июн июл авг сен окт ноя дек"
_ENGLISH_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_YEARS = range(1970, 2100)


def read_time(value: Any, order: DateOrder) -> str | None:
    """A date alone stays one, a time with a zone becomes UTC, and a time without one gets none."""
    if type(value) not in (str, int, float) or len(text := str(value)) > 100:
        return None
    return _read(text, order)


def possible_orders(value: Any) -> tuple[DateOrder, ...] | None:
    """The orders in which a date such as 01/02/2024 can be read. None for a date that needs no order."""
    match = _NUMERIC_DATE.match(value.strip()) if isinstance(value, str) else None
    if not match or int(match[1]) == int(match[3]) <= 12:
        return None
    day_first, month_first = int(match[3]) <= 12, int(match[1]) <= 12
    if day_first and month_first:
        return ("dmy",) if match[2] == "." else ("dmy", "mdy")  # Nobody writes the month first with dots.
    return ("dmy",) if day_first else ("mdy",) if month_first else None


@lru_cache(maxsize=8192)
def _read(text: str, order: DateOrder) -> str | None:
    try:
        moment = _moment(unicodedata.normalize("NFKC", text).strip(), order)
        if moment.tzinfo:
            moment = moment.astimezone(UTC)
    except (ValueError, ArithmeticError, OSError):
        return None
    if moment.year not in _YEARS:
        return None
    if not moment.tzinfo and moment.time() == time():
        return moment.date().isoformat()
    precision = "microseconds" if moment.microsecond % 1000 else "milliseconds" if moment.microsecond else "seconds"
    return moment.isoformat(timespec=precision).replace("+00:00", "Z")


def _moment(text: str, order: DateOrder) -> datetime:
    if _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if match := _NUMERIC_DATE.match(text):
        parts = dict(zip(order, (int(match[1]), int(match[3]), int(match[4])), strict=True))
        year = parts["y"] + (0 if parts["y"] > 99 else 2000 if parts["y"] < 70 else 1900)
        # Checked here, because dateutil would swap a month and a day that do not fit.
        text = f"{datetime(year, parts['m'], parts['d']):%Y-%m-%d} {match[5].lstrip(', T')}"
    from dateutil.parser import parse

    text = text.rpartition(" on ")[2]  # "Reviewed in Canada on March 4, 2024"
    if not text.isascii():
        text = re.sub(r"\bг(ода|\.|\b)|\bв\b", "", text)
        for russian, english in zip(_RUSSIAN_MONTHS.split(), _ENGLISH_MONTHS.split(), strict=True):
            text = re.sub(rf"\b{russian}\w*\.?", english, text, flags=re.IGNORECASE)
    # "GMT+3" is east of Greenwich to everyone but POSIX. A zone's bare name is ignored, whatever this machine's is.
    text = re.sub(r"(?:GMT|UTC)(?=[-+]\d)", " ", text)
    return parse(text, default=datetime.min, tzinfos=lambda _, offset: offset)


def _from_number(number: float) -> datetime:
    if 25_569 <= number < 73_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if 1970_01_01 <= number <= 2099_12_31:
        return datetime.strptime(str(int(number)), "%Y%m%d")
    for per_second in (1, 10**3, 10**6, 10**9):
        if 5e8 <= number / per_second < 4e9:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(number)
