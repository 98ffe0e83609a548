"""Ids for reviews whose file gives them none that would hold outside it."""

import hashlib
import unicodedata
from collections import Counter

from aspectstream.files.names import kinds_of
from models.review import Review

_COMMON_LENGTH = 40  # characters, below which two people may well write the same


def tells_apart(column: str) -> bool:
    """It names the writer or holds another id, such as an order's, and so is the same in every export."""
    kinds = set(kinds_of(column)) - {"profile", "review"}
    return kinds <= {"person", "id", "unknown"} if "id" in kinds else bool(kinds) and kinds <= {"person", "name"}


class ContentIds:
    """The same review gets the same id in any export, whatever its row, and whatever votes or replies it has gained."""

    def __init__(self) -> None:
        self._seen: Counter[bytes] = Counter()

    def of(self, review: Review, marks: list[str], number: str = "") -> str:
        """`marks` are other values that stay as they are, such as the author. `number` is the file's own id."""
        text = " ".join(unicodedata.normalize("NFC", review.text).split())
        number = number if len(text) < _COMMON_LENGTH and not review.time else ""
        minute = (review.time or "")[:16]  # A spreadsheet drops the seconds.
        key = "\0".join([text, review.item or "", minute, number, *sorted(marks)])
        digest = hashlib.sha256(key.encode(errors="replace")).digest()[:10]
        self._seen[digest] += 1
        return f"{digest.hex()}-{self._seen[digest]}"
