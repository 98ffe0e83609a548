"""Runs where the analyzer is: a batch of records in, and out comes whatever is ready to be written."""

from collections import Counter
from typing import TYPE_CHECKING

from msgspec import Struct

from aspectstream.files.opinion_rows import Cells, OpinionColumns
from aspectstream.files.records import encode_record
from models.review import Deletion, Review

if TYPE_CHECKING:
    from models.analyzer import Analyzer


class Answers(Struct, frozen=True):
    lines: bytes
    rows: list[Cells]
    models: Counter[str]  # reviews by the version that answered
    unsupported: Counter[str]  # reviews by language
    without_opinions: int


def answer(
    analyzer: "Analyzer",
    batch: list[tuple[Review | Deletion, bytes | None]],
    *,
    lines: bool,
    table: OpinionColumns | None,
) -> Answers:
    """Each record comes with its parse, if it has one already."""
    records = [record for record, _ in batch]
    reviews = [record for record in records if isinstance(record, Review)]
    parsed = [parse for record, parse in batch if isinstance(record, Review)]
    events = [each.event for each in analyzer.analyze(reviews, parsed=parsed)]
    in_order = iter(events)
    answers = (next(in_order) if isinstance(record, Review) else record for record in records)
    return Answers(
        lines=b"".join(encode_record(each) + b"\n" for each in answers) if lines else b"",
        rows=[row for event in events for row in table.rows(event)] if table else [],
        models=Counter(event.model for event in events if event.model),
        unsupported=Counter(event.lang for event in events if event.status != "ok"),
        without_opinions=sum(not event.opinions for event in events),
    )
