"""Tells the columns of `meta` that say who wrote a review. A report is passed around, so it leaves them out."""

import re

from dashboard.transaction import Transaction

_WRITER = "author|reviewer|user|customer|client|guest|member|patient|buyer|profile"
_NAME = re.compile(
    f"author|reviewer|user|customer|(?:{_WRITER})(?:name|id|login|handle|url|phone|address|ip)"
    "|(?:first|last|full|sur|nick|screen|display)name|.*(?:phonenumber|telephone|ipaddress)|ip"
)
_CONTACT = r"[^\s@]@[^\s@]+\.\pL{2}|^\+[0-9][0-9 ()-]{7,}$"  # an e-mail address or a telephone number


def is_personal(reading: Transaction, column: str) -> bool:
    steps = column.casefold().split(".")
    if any(_NAME.fullmatch(re.sub("[^a-z]", "", "".join(steps[first:]))) for first in range(len(steps))):
        return True
    query = "SELECT 1 FROM cells WHERE name = $column AND regexp_matches(value, $contact) LIMIT 1"
    return bool(reading.value(query, column=column, contact=_CONTACT))
