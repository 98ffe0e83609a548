"""The one reader of a review's time, whether it came from a file, a mapped topic or a record's own `time`."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from typing import Any, Literal

DateOrder = Literal["dmy", "mdy", "ymd"]

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?![\d/])(.*)")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/. ]) ?(\d{1,2})[-/., ]+(\d{4}|\d{2})(?!\d|:)(.*)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d{1,2})?")
# JavaScript, Java and Go name the zone after its offset, and Go may add its monotonic clock.
_AFTER_OFFSET = re.compile(r" ?[(\[].*|(?<= [-+]\d{4}) (?!\d{4}).*")
_RUSSIAN_MONTHS = "янв фев мар апр ма[йя] июн июл авг сен окт ноя дек"
_ENGLISH_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_LATIN_MONTHS = (  # how each begins in German, Spanish, French, Italian, Portuguese and Dutch
    "jan|ene|gen fe[bv] maa?r|mr[tz] a[pbv]r ma[iyg]|mei jui?n|giu jui?l|lug aug|ago|aou se[pt] o[ckut]t nov d[ei][cz]"
)
_DAY_MONTH_YEAR = re.compile(
    r"\b(\d\d?)(?:\.|er|o|°)? (?:de )?([a-z]{3,9})\.? (?:del? )?(\d{4})\b"
    r"(?:\D+(\d\d?)[:h](\d\d\S*)(?:\s([ap])\.?\s?m\b)?)?"
)
# "Stayed 4 March 2024" is English, and not the review's date. "Rezension vom 4. April 2024" has the same month.
_ENGLISH_MONTH = re.compile(r"(jan|febr)uary|march|april|june|july|august|(septem|octo|novem|decem)ber|sept|[a-z]{3}")
_FOREIGN = re.compile(r"^\d+ \S+ \d+([ ,]+[\d:]+)?$|\d\. |\b(de|el|le|il|op|om|em|alle|a(?= \d))\b")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_YEARS = range(1970, 2100)


def read_time(value: Any, order: DateOrder | None = None, *, with_offset: bool = True) -> str | None:
    """ISO 8601 on the writer's own clock. Without an `order`, 03/04/2026 is not read: it may be March or April."""
    if type(value) not in (str, int, float) or len(text := str(value)) > 100:
        return None
    return _read(text, order, with_offset) or _read(_month_as_number(text), None, with_offset)


def write_time(moment: datetime | None) -> str | None:
    """Of a moment with no offset, as `read_time` gives it."""
    return moment.isoformat(timespec="seconds").removesuffix("T00:00:00") if moment else None


def possible_orders(value: Any) -> tuple[DateOrder, ...] | None:
    """The orders in which a date such as 01/02/2024 can be read. None for a date that needs no order."""
    match = _YEAR_LAST.match(value.strip()) if isinstance(value, str) else None
    if not match or int(match[1]) == int(match[3]) <= 12:
        return None
    day_first, month_first = int(match[3]) <= 12, int(match[1]) <= 12
    if day_first and month_first:
        return ("dmy",) if match[2] == "." else ("dmy", "mdy")  # Nobody writes the month first with dots.
    return ("dmy",) if day_first else ("mdy",) if month_first else None


@lru_cache(maxsize=8192)
def _read(text: str, order: DateOrder | None, with_offset: bool) -> str | None:
    try:
        moment = _moment(unicodedata.normalize("NFKC", text).strip(), order)
        moment = moment if with_offset else moment.replace(tzinfo=None, microsecond=0)
        precision = "auto" if moment.microsecond % 1000 or not moment.microsecond else "milliseconds"
        written = moment.isoformat(timespec=precision).replace("+00:00", "Z")
    except (ValueError, ArithmeticError, OSError):
        return None
    if moment.year not in _YEARS:
        return None
    return written[:10] if not moment.tzinfo and moment.time() == time() else written


def _moment(text: str, order: DateOrder | None) -> datetime:
    if _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _AFTER_OFFSET.sub("", text)
    # The day is settled here, because dateutil would swap a month and a day that do not fit.
    if match := _YEAR_FIRST.match(text):
        day, clock = datetime(int(match[1]), int(match[2]), int(match[3])), match[4]
    elif match := _YEAR_LAST.match(text):
        (fields,) = [order] if order else possible_orders(text) or ["dmy"]  # Two orders raise a ValueError.
        parts = dict(zip(fields, (int(match[1]), int(match[3]), int(match[4])), strict=True))
        year = parts["y"] + (0 if parts["y"] > 99 else 2000 if parts["y"] < 70 else 1900)
        day, clock = datetime(year, parts["m"], parts["d"]), match[5]
    else:
        return _from_words(text.rpartition(" on ")[2])  # "Reviewed in Canada on March 4, 2024"
    with suppress(ValueError):
        return _from_words(f"{day:%Y-%m-%d} {clock.lstrip(', T')}") if clock else day
    return day


def _from_words(text: str) -> datetime:
    from dateutil.parser import parse

    if not text.isascii():
        text = re.sub(r"\bг(ода|\.|\b)|\bв\b", "", text)
        for russian, english in zip(_RUSSIAN_MONTHS.split(), _ENGLISH_MONTHS.split(), strict=True):
            text = re.sub(rf"\b{russian}\w*\.?", english, text, flags=re.IGNORECASE)
    # "GMT+3" is east of Greenwich to everyone but POSIX. A zone's bare name is ignored, whatever this machine's is.
    text = re.sub(r"(?:GMT|UTC)(?=[-+]\d)", " ", text)
    return parse(text, default=datetime.min, tzinfos=lambda _, offset: offset)


def _month_as_number(text: str) -> str:
    """The date in "4. März 2024" or "Commenté en France le 4 mars 2024", year first. Empty if there is none."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    written = _DAY_MONTH_YEAR.search(plain)
    if not written or (_ENGLISH_MONTH.fullmatch(written[2]) and not _FOREIGN.search(plain)):
        return ""
    day, name, year, hour, minutes, half = written.groups()
    month = next((number for number, opening in enumerate(_LATIN_MONTHS.split(), 1) if re.match(opening, name)), 0)
    return f"{year}-{month}-{day}" + (f" {hour}:{minutes}" if hour else "") + (f" {half}m" if half else "")


def _from_number(number: float) -> datetime:
    if 25_569 <= number < 73_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if 1970_01_01 <= number <= 2099_12_31:
        return datetime.strptime(str(int(number)), "%Y%m%d")
    for per_second in (1, 10**3, 10**6, 10**9):
        if 5e8 <= number / per_second < 4e9:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(number)
