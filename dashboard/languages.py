"""A review's language slices the reviews as a column of its meta does."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from dashboard.transaction import Transaction

LANGUAGE = "lang"  # as a column


def language_name(code: str) -> str:
    from iso639 import Lang, is_language  # slow to load, and one language has no need of it

    return str(Lang(code).name) if is_language(code, "pt1") else code


class Languages(NamedTuple):
    served: list[str]  # those that are switched on, the main one first
    # While there is only one of these, or all are switched on, queries need not look at each review's language.
    ever_read: list[str]

    @classmethod
    def of(cls, reading: Transaction) -> Self:
        notes = reading.notes()
        return cls(notes.get("languages", []), notes.get("read_languages", []))


def note_read(writing: Transaction, languages: Iterable[str]) -> None:
    before = Languages.of(writing).ever_read
    if (after := sorted({*before, *languages})) != before:
        writing.set_note("read_languages", after)
