"""Checks the themes, and the items whose reviews have changed, and sends an alert when a rise opens."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from dashboard.aspect_rises import AspectRise, find_aspect_rises
from dashboard.languages import LANGUAGE, Languages
from dashboard.lineages import key_in
from dashboard.question import Question
from dashboard.quotes import Quote, give_quotes
from dashboard.rises import NegativeShare
from dashboard.slices import Slice
from dashboard.tags import NO_ASPECT
from dashboard.theme_rises import ThemeRise, find_theme_rises
from dashboard.times import write_time
from dashboard.transaction import Transaction, strings, to_json
from dashboard.view import View

if TYPE_CHECKING:
    from dashboard.store import Store

_ITEMS_A_TURN = 100
_QUOTES = 3
_SLOW_SECONDS, _REST_TIMES = 0.2, 20


class Rise(Struct, frozen=True, kw_only=True):
    """A theme's has an aspect's fields too, for consumers that know no themes. Its `mentions` are all the reviews."""

    item: str  # "" for the reviews that have none, or with a theme for any item
    aspect: str
    since: str | None  # the times of the first and the last recent mention
    until: str | None
    earlier: NegativeShare
    recent: NegativeShare
    evidence: float
    theme: str | None = None
    # If the theme rose among the reviews of a language, or those that have a value in their meta:
    column: str | None = None
    value: str | None = None

    @property
    def watched(self) -> tuple[str, Slice]:
        return self.theme or self.aspect, Slice(self.column, self.value or self.item)

    @property
    def language(self) -> str | None:
        return self.value if self.column == LANGUAGE else None


class Alert(Rise, frozen=True, kw_only=True):
    schema: Literal[1] = 1
    lang: str  # the main one, unless the rise is in one language
    model: str
    aspect_name: str | None
    theme_name: str | None
    quotes: list[Quote]


class _Check(Struct, frozen=True):
    lineage: str
    items: list[str] | None  # None for the check of the themes
    change: int  # the last that it saw
    rises: list[Rise]


class ThemeChecks(Struct):
    """All themes are checked at once, so in a large file the check rests in proportion to its cost."""

    change: int = -1  # the last that was checked
    rests_until: float = 0.0


async def check_alerts(store: "Store", send: Callable[[Sequence[Alert]], Awaitable[None]]) -> None:
    """One turn. An item leaves the queue only after its alerts are sent, so a crash repeats them and loses none."""
    check, opened = await asyncio.to_thread(_take_turn, store, _ITEMS_A_TURN, with_alerts=True)
    await _conclude(store, send, check, opened)
    if time.monotonic() >= store.theme_checks.rests_until:
        check, opened = await asyncio.to_thread(_check_themes, store, with_alerts=True)
        await _conclude(store, send, check, opened)
        if check:
            store.theme_checks.change = check.change


async def _conclude(
    store: "Store", send: Callable[[Sequence[Alert]], Awaitable[None]], check: _Check | None, opened: list[Alert]
) -> None:
    if opened:
        await send(opened)
    if check:
        await asyncio.to_thread(store.write, _record, check)


def settle_alerts(store: "Store") -> None:
    """Checks the themes and every item that has changed, and sends nothing."""
    if check := _check_themes(store, with_alerts=False)[0]:
        store.write(_record, check)
    while check := _take_turn(store, 20 * _ITEMS_A_TURN, with_alerts=False)[0]:
        store.write(_record, check)


def open_rises(view: View) -> list[Rise]:
    """Strongest first, under today's aspects and themes."""
    aspects = {(each.lineage, each.own_id): view.aspects[each.heir] for each in view.aspects}
    themes = {(each.lineage, each.own_id): each.code for each in view.themes}
    rows = view.rows("SELECT lineage, body FROM rises")
    stored = [(lineage, msgspec.json.decode(body, type=Rise)) for lineage, body in rows]
    strongest: dict[tuple[bool, tuple[str, Slice]], Rise] = {}
    for lineage, rise in sorted(stored, key=lambda pair: (-pair[1].evidence, pair[1].item, pair[1].aspect)):
        if view.question.lang and rise.language not in (None, view.question.lang):
            continue
        if rise.theme and (theme := view.shown_as(themes[key_in(lineage, rise.theme)])):
            rise = replace(rise, theme=theme.id, aspect=view.aspect_of(theme).id)
        elif not rise.theme and (aspect := aspects[key_in(lineage, rise.aspect)]).is_shown:
            rise = replace(rise, aspect=aspect.id)
        else:
            continue
        if not view.theme or view.theme.id == rise.theme:
            strongest.setdefault((bool(rise.theme), rise.watched), rise)
    return list(strongest.values())


def review_moment() -> str:
    """SQL. A review with no date, or with one that is yet to come, is as new as its arrival on the stream."""
    horizon = datetime.now(UTC) + timedelta(days=2)
    return f"if(time < '{horizon:%Y-%m-%d}', epoch_ms(time), arrival)"


def _take_turn(store: "Store", most_items: int, *, with_alerts: bool) -> tuple[_Check | None, list[Alert]]:
    with store.reading() as reading:
        items = reading.values(f"SELECT item FROM unchecked GROUP BY item ORDER BY min(change) LIMIT {most_items}")
        if not items or not Languages.of(reading).served:
            return None, []
        view = View(reading, Question())
        already = {(rise.item, rise.aspect) for rise in open_rises(view) if not rise.theme}
        rises = [_aspect_rise(each) for each in find_aspect_rises(view, items, review_moment(), already)]
        opened = [_alert(view, rise) for rise in rises if with_alerts and (rise.item, rise.aspect) not in already]
        return _Check(view.lineage, items, reading.note("changes"), rises), opened


def _check_themes(store: "Store", *, with_alerts: bool) -> tuple[_Check | None, list[Alert]]:
    began = time.thread_time()
    with store.reading() as reading:
        if (change := reading.note("changes")) == store.theme_checks.change or not Languages.of(reading).served:
            return None, []
        view = View(reading, Question())
        already = {rise.watched for rise in open_rises(view) if rise.theme}
        found = find_theme_rises(view, store.columns(reading), review_moment(), already) if view.shown_themes else []
        rises = [_theme_rise(view, each) for each in found]
        opened = [_alert(view, rise) for rise in rises if with_alerts and rise.watched not in already]
    if (cost := time.thread_time() - began) > _SLOW_SECONDS:
        store.theme_checks.rests_until = time.monotonic() + _REST_TIMES * cost
    return _Check(view.lineage, None, change, rises), opened


def _theme_rise(view: View, found: ThemeRise) -> Rise:
    column, value = found.slice
    return Rise(
        item="" if column else value,
        aspect=view.aspect_of(view.shown_themes[found.theme]).id,
        since=_written(found.since),
        until=_written(found.until),
        earlier=NegativeShare(found.earlier.of, found.earlier.reviews),
        recent=NegativeShare(found.recent.of, found.recent.reviews),
        evidence=round(found.evidence, 1),
        theme=found.theme,
        column=column,
        value=value if column else None,
    )


def _aspect_rise(found: AspectRise) -> Rise:
    return Rise(
        item=found.item,
        aspect=found.aspect,
        since=_written(found.since),
        until=_written(found.until),
        earlier=found.split.earlier,
        recent=found.split.recent,
        evidence=round(found.split.evidence, 1),
    )


def _written(milliseconds: int) -> str | None:
    # A producer may stamp a record with any number.
    return write_time(datetime(1970, 1, 1) + timedelta(milliseconds=min(milliseconds, 250 * 10**12)))


def _alert(view: View, rise: Rise) -> Alert:
    question = Question(item=rise.item, aspect=rise.aspect, polarity="negative", limit=_QUOTES)
    if rise.theme:
        where = [f"{rise.column}:{rise.value}"] if rise.column else []
        question = Question(item=rise.item or None, where=where, theme=rise.theme, limit=_QUOTES)
    return Alert(
        **asdict(rise),
        lang=rise.language or view.lang,
        model=view.model.version,
        aspect_name=None if rise.aspect in NO_ASPECT else view.shown_aspects[rise.aspect].title,
        theme_name=view.shown_themes[rise.theme].name if rise.theme else None,
        quotes=give_quotes(View(view.reading, question), moment=review_moment()).quotes,
    )


def _record(writing: Transaction, check: _Check) -> None:
    theirs, items = f"item {'IS NULL' if check.items is None else 'IN (FROM items)'}", strings(check.items or [])
    # Changes that came during the check keep an item in the queue.
    writing.sql(f"DELETE FROM unchecked WHERE {theirs} AND change <= {check.change}", items=items)
    # They have no quotes, which could be deleted.
    rows = [(check.lineage, None if rise.theme else rise.item, to_json(rise)) for rise in check.rises]
    if set(writing.rows(f"FROM rises WHERE {theirs}", items=items)) != set(rows):
        writing.sql(f"DELETE FROM rises WHERE {theirs}", items=items)
        writing.insert("rises", rows)
        writing.count_change()
