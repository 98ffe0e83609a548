"""Takes events, deletions and corrections into the file."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from datetime import datetime
from hashlib import blake2b
from operator import itemgetter
from typing import NamedTuple

import msgspec
from msgspec.structs import astuple

from dashboard.aspects import AspectCodes, known_aspects
from dashboard.cells import cell_key, cells_of
from dashboard.languages import note_read
from dashboard.mentions import add_mentions, add_theme_mentions
from dashboard.opinions import StoredOpinion, found_opinions, store_opinions
from dashboard.records import Removal
from dashboard.search import index_texts
from dashboard.themes import ThemeCodes, known_themes
from dashboard.times import read_time, write_time
from dashboard.transaction import Transaction, among, hashed, strings, to_json
from models.correction import Correction
from models.event import Event, Revision

_CHANGES_A_STEP = 5_000
_FROM_A_FILE = Revision(-1, 0, 0)
_OF_IDS = f"key IN (SELECT {hashed('string')} FROM ids)"


class _Held(NamedTuple):
    """What the file has of an id. A deletion has only its revision."""

    revision: Revision
    number: int | None
    content: int | None


def add_changes(writing: Transaction, changes: Sequence[Event | Removal], positions: Mapping[str, int]) -> None:
    for first in range(0, len(changes), _CHANGES_A_STEP):
        _add_step(writing, changes[first : first + _CHANGES_A_STEP])
    if positions:
        writing.set_note("positions", writing.note("positions", {}) | dict(positions))


def _add_step(writing: Transaction, changes: Sequence[Event | Removal]) -> None:
    held = _held(writing, [change.id for change in changes])
    revisions = {review_id: each.revision for review_id, each in held.items()}
    latest: dict[str, Event | Removal] = {}
    for change in changes:
        before = revisions.get(change.id)
        revision = change.revision or before or _FROM_A_FILE
        if not before or revision >= before:
            revisions[change.id], latest[change.id] = revision, change
    if not latest:
        return
    writing.count_change()
    replaced = {review_id: held[review_id] for review_id in latest if review_id in held}
    if revived := [review_id for review_id, each in replaced.items() if each.number is None]:
        writing.sql(f"DELETE FROM deletions WHERE {_OF_IDS} AND id IN (FROM ids)", ids=strings(revived))
    deletions = [(each.id, *astuple(revisions[each.id])) for each in latest.values() if isinstance(each, Removal)]
    writing.insert("deletions", deletions, computed=hashed("id"))
    _replace_reviews(
        writing, replaced, [(each, revisions[each.id]) for each in latest.values() if isinstance(each, Event)]
    )


def _held(writing: Transaction, ids: Sequence[str]) -> dict[str, _Held]:
    columns = 'id, arrival, "partition", "offset"'
    rows = writing.rows(
        f"""SELECT {columns}, number, content FROM reviews WHERE {_OF_IDS}
        UNION ALL SELECT {columns}, NULL, NULL FROM deletions WHERE {_OF_IDS}""",
        ids=strings(ids),
    )
    return {review_id: _Held(Revision(*revision), number, content) for review_id, *revision, number, content in rows}


def _replace_reviews(
    writing: Transaction, replaced: Mapping[str, _Held], events: Sequence[tuple[Event, Revision]]
) -> None:
    """A review that is only scored again keeps its number, and with it its text, its cells and its postings."""
    first_new, codes = writing.note("numbers", 0), AspectCodes(writing)
    themes, corrections = ThemeCodes(writing, codes), stored_corrections(writing, [event.id for event, _ in events])
    reviews, opinions, kept = [], [], set()
    new: dict[int, Event] = {}
    for event, revision in events:
        content = int.from_bytes(blake2b(f"{to_json(event.meta)}{event.text}".encode(), digest_size=8).digest())
        if (held := replaced.get(event.id)) and held.number is not None and held.content == content:
            kept.add(number := held.number)
        else:
            new[number := first_new + len(new)] = event
        own = store_opinions(number, event, corrections.get(event.id, ()), codes, themes)
        reviews.append((number, event.id, content, *astuple(revision), *_facts_of(event, own)))
        opinions += own

    _remove_reviews(writing, [each.number for each in replaced.values() if each.number is not None], kept)
    if not reviews:
        return
    codes.save()
    themes.save()
    note_read(writing, {event.lang for event, _ in events if event.model})
    writing.insert("reviews", reviews, computed=f"{hashed('id')}, 12 * year(time) + month(time) - 1")
    writing.insert("opinions", list(map(astuple, opinions)))
    for chosen in [among(list(kept))] * bool(kept) + [f"number >= {first_new}"] * bool(new):
        add_mentions(writing, chosen)
        add_theme_mentions(writing, chosen)
        _check_for_alerts(writing, chosen)
    if new:
        writing.set_note("numbers", first_new + len(new))
        _add_texts(writing, new)


def _facts_of(event: Event, opinions: Sequence[StoredOpinion]) -> tuple[object, ...]:
    """The columns of `reviews` from `lang` to `balance`."""
    signs = [each.polarity for each in opinions if each.polarity is not None]
    written = read_time(event.time, with_offset=False)
    facts = (event.lang, event.model, event.item or "", written and datetime.fromisoformat(written), event.rating)
    return (*facts, any(each.correction for each in opinions), sum(signs) if signs else None)


def _remove_reviews(writing: Transaction, numbers: Sequence[int], keeping_text: Container[int]) -> None:
    if numbers:
        _check_for_alerts(writing, among(numbers))
        for table in ("reviews", "opinions", "mentions", "theme_mentions"):
            writing.sql(f"DELETE FROM {table} WHERE {among(numbers)}")
    if gone := [number for number in numbers if number not in keeping_text]:
        for table in ("texts", "cells"):
            writing.sql(f"DELETE FROM {table} WHERE {among(gone)}")
        writing.set_note("holds_deleted_text", True)


def _add_texts(writing: Transaction, events: Mapping[int, Event]) -> None:
    """With their cells and postings. The events are by number."""
    writing.insert("texts", [(number, event.text, to_json(event.meta)) for number, event in events.items()])
    cells = [(number, *cell) for number, event in events.items() for cell in cells_of(event.meta)]
    cells.sort(key=itemgetter(1))  # so that a query for one column can skip the others
    writing.insert("cells", cells, computed=cell_key("name", "value"))
    index_texts(writing, list(events), [event.text for event in events.values()])


def _check_for_alerts(writing: Transaction, chosen: str) -> None:
    writing.sql(
        f"INSERT INTO unchecked SELECT DISTINCT item, $change FROM reviews WHERE {chosen} AND balance IS NOT NULL",
        change=writing.note("changes"),
    )


def stored_corrections(reading: Transaction, review_ids: Sequence[str]) -> dict[str, list[Correction]]:
    """By review, in an order that does not depend on their arrival."""
    by_review = defaultdict(list)
    query = "SELECT review, body FROM corrections WHERE review IN (FROM ids) ORDER BY id"
    for review_id, body in reading.rows(query, ids=strings(review_ids)):
        by_review[review_id].append(msgspec.json.decode(body, type=Correction))
    return by_review


def replace_corrections(writing: Transaction, corrections: Sequence[Correction]) -> None:
    before = set(writing.rows("FROM corrections"))
    wanted = {(each.id, each.review, to_json(each)) for each in corrections}
    if not (touched := [review_id for _, review_id, _ in before ^ wanted]):
        return
    held = _held(writing, touched)
    writing.sql("DELETE FROM corrections WHERE id IN (FROM ids)", ids=strings([row[0] for row in before - wanted]))
    if {row[0] for row in before} - {each.id for each in corrections}:
        writing.set_note("holds_deleted_text", True)
    writing.insert("corrections", list(wanted - before))
    numbers = [each.number for each in held.values() if each.number is not None]
    for first in range(0, len(numbers), _CHANGES_A_STEP):
        _add_step(writing, stored_events(writing, numbers[first : first + _CHANGES_A_STEP]))


def stored_events(reading: Transaction, numbers: Sequence[int]) -> list[Event]:
    """As far as the file holds them: with no correction, and with only the sentences that have an opinion."""
    aspects, themes, opinions = known_aspects(reading), known_themes(reading), stored_opinions(reading, numbers)
    events = []
    for number, review_id, lang, model, item, time, rating, text, meta in reading.rows(
        f"""SELECT number, id, lang, model, nullif(item, ''), time, rating, text, meta
        FROM (FROM reviews WHERE {among(numbers)}) JOIN (FROM texts WHERE {among(numbers)}) USING (number)"""
    ):
        sentences, found = found_opinions(text, opinions[number], aspects, themes)
        events.append(
            Event(
                id=review_id,
                text=text,
                item=item,
                rating=rating,
                time=write_time(time),
                lang=lang,
                meta=msgspec.json.decode(meta),
                status="ok" if model else "unsupported_language",
                model=model,
                provisional=False,
                sentences=sentences,
                opinions=found,
            )
        )
    return events


def stored_opinions(reading: Transaction, numbers: Sequence[int]) -> defaultdict[int, list[StoredOpinion]]:
    by_review = defaultdict(list)
    for row in reading.rows(f"FROM opinions WHERE {among(numbers)} ORDER BY place"):
        by_review[row[0]].append(StoredOpinion(*row))
    return by_review
