"""A file's dates, whose months may be named in any language that is read."""

import re
from typing import Any

from aspectstream.files.glossary import without_accents
from dashboard.times import DateOrder, read_time

_MONTHS = (  # how each begins
    "jan|ene|gen fe[bv] maa?r|mr[tz] a[pbv]r ma[iyg]|mei jui?n|giu jui?l|lug aug|ago|aou se[pt] o[ckut]t nov d[ei][cz]"
)
_WRITTEN = re.compile(
    r"\b(\d\d?)(?:\.|er|o|°)? (?:de )?([a-z]{3,9})\.? (?:del? )?(\d{4})\b"
    r"(?:\D+(\d\d?)[:h](\d\d\S*)(?:\s([ap])\.?\s?m\b)?)?"
)
# "Stayed 4 March 2024" is English, and no date to `read_time`. "Rezension vom 4. April 2024" has the same month.
_ENGLISH_MONTH = re.compile(r"(jan|febr)uary|march|april|june|july|august|(septem|octo|novem|decem)ber|sept|[a-z]{3}")
_FOREIGN = re.compile(r"^\d+ \S+ \d+([ ,]+[\d:]+)?$|\d\. |\b(de|el|le|il|op|om|em|alle|a(?= \d))\b")


def read_date(value: Any, order: DateOrder | None) -> str | None:
    """Also "4. März 2024", "4 de marzo de 2024" and "Commenté en France le 4 mars 2024"."""
    if (moment := read_time(value, order)) or not isinstance(value, str):
        return moment
    written = _WRITTEN.search(plain := without_accents(value[:100]))
    if not written or (_ENGLISH_MONTH.fullmatch(written[2]) and not _FOREIGN.search(plain)):
        return None
    day, name, year, hour, minutes, half = written.groups()
    month = next((number for number, opening in enumerate(_MONTHS.split(), 1) if re.match(opening, name)), 0)
    return read_time(f"{year}-{month}-{day}" + (f" {hour}:{minutes}" if hour else "") + (f" {half}m" if half else ""))
