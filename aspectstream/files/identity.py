"""Ids: a file's own, and a hash for reviews that have none that would hold outside it."""

import hashlib
import re
import unicodedata
from collections import Counter
from typing import Any

from aspectstream.files.samples import Column
from models.review import Review

_COMMON_LENGTH = 40  # characters, below which two people may well write the same
_WHOLE_FLOAT = re.compile(r"\A(\d+)\.0+\Z")


def tidied(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").rstrip("\0")


def as_identifier(value: Any) -> Any:
    """An id or an item, which is the same however its accents are stored and whether it is 12 or 12.0."""
    return _WHOLE_FLOAT.sub(r"\1", tidied(str(value))) or None if type(value) in (str, int, float) else value


def tells_apart(column: Column) -> bool:
    """It names the writer or holds another id, such as an order's, and so is the same in every export."""
    kinds = column.kinds - {"profile", "review"}
    return kinds <= {"person", "id", "unknown"} if "id" in kinds else bool(kinds) and kinds <= {"person", "name"}


def content_id(review: Review, marks: list[str], number: str, seen: Counter[bytes]) -> str:
    """The same in any export. `marks` are values that stay as they are, such as the author; `number` is its own id."""
    text = " ".join(unicodedata.normalize("NFC", review.text).split())
    number = number if len(text) < _COMMON_LENGTH and not review.time else ""
    minute = (review.time or "")[:16]  # A spreadsheet drops the seconds.
    key = "\0".join([text, review.item or "", minute, number, *sorted(marks)])
    digest = hashlib.sha256(key.encode(errors="replace")).digest()[:10]
    seen[digest] += 1
    return f"{digest.hex()}-{seen[digest]}"
