"""Checks the items whose reviews have changed, and sends an alert when a rise opens."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from dashboard.aspects import OVERALL_ID, serving_models
from dashboard.paging import place_of
from dashboard.question import Question
from dashboard.quotes import Quote, give_quotes
from dashboard.rises import RECENT_REVIEWS, WINDOWS, Share, find_rise
from dashboard.times import write_time
from dashboard.transaction import Transaction, strings, to_json
from dashboard.view import View

if TYPE_CHECKING:
    from dashboard.store import Store

_ITEMS_A_TURN = 100
_QUOTES = 3


class Rise(Struct, frozen=True, kw_only=True):
    item: str  # "" for the reviews that have none
    aspect: str
    since: str | None  # the times of the first and the last recent mention
    until: str | None
    earlier: Share
    recent: Share
    evidence: float


class Alert(Rise, frozen=True, kw_only=True):
    schema: Literal[1] = 1
    lang: str
    model: str
    aspect_name: str | None
    quotes: list[Quote]


class _Check(Struct, frozen=True):
    lang: str
    items: list[str]
    change: int  # the last that it saw
    rises: list[Rise]


async def check_alerts(store: "Store", send: Callable[[Sequence[Alert]], Awaitable[None]]) -> None:
    """One turn. An item leaves the queue only after its alerts are sent, so a crash repeats them and loses none."""
    checks, opened = await asyncio.to_thread(_take_turn, store, _ITEMS_A_TURN, with_alerts=True)
    if opened:
        await send(opened)
    if checks:
        await asyncio.to_thread(store.write, _record, checks)


def settle_alerts(store: "Store") -> None:
    """Checks every item that has changed, and sends nothing."""
    while checks := _take_turn(store, 20 * _ITEMS_A_TURN, with_alerts=False)[0]:
        store.write(_record, checks)


def open_rises(view: View) -> list[Rise]:
    """Strongest first, under today's aspects."""
    heirs = {each.id: view.known[each.heir].id for each in view.known if each.lang == view.lang}
    stored = (
        msgspec.json.decode(body, type=Rise) for (body,) in view.rows("SELECT body FROM rises WHERE lang = $lang")
    )
    strongest: dict[tuple[str, str], Rise] = {}
    for rise in sorted(stored, key=lambda rise: (-rise.evidence, rise.item, rise.aspect)):
        if (heir := heirs[rise.aspect]) in view.shown:
            strongest.setdefault((rise.item, heir), replace(rise, aspect=heir))
    return list(strongest.values())


def _moment() -> str:
    """SQL. A review with no date, or with one that is yet to come, is as new as its arrival on the stream."""
    horizon = datetime.now(UTC) + timedelta(days=2)
    return f"if(time < '{horizon:%Y-%m-%d}', epoch_ms(time), arrival)"


def _take_turn(store: "Store", most_items: int, *, with_alerts: bool) -> tuple[list[_Check], list[Alert]]:
    checks: list[_Check] = []
    opened: list[Alert] = []
    with store.reading() as reading:
        for lang in serving_models(reading):
            query = (
                f"SELECT item FROM unchecked WHERE lang = $lang GROUP BY item ORDER BY min(change) LIMIT {most_items}"
            )
            if items := reading.values(query, lang=lang):
                view = View(reading, Question(lang=lang))
                already = {(rise.item, rise.aspect) for rise in open_rises(view)}
                rises = list(_find_rises(view, items, already))
                checks.append(_Check(lang, items, reading.note("changes"), rises))
                opened += [
                    _alert(view, rise) for rise in rises if with_alerts and (rise.item, rise.aspect) not in already
                ]
    return checks, opened


def _find_rises(view: View, items: Sequence[str], already: set[tuple[str, str]]) -> Iterator[Rise]:
    moment, shares = _moment(), "count(*), count(*) FILTER (polarity = -1)"
    theirs = f"FROM reviews WHERE {view.is_read} AND item IN (FROM items) AND balance IS NOT NULL"
    everyone = {
        code: Share(*share) for code, *share in view.rows(f"SELECT aspect, {shares} FROM mentions GROUP BY ALL")
    }
    rows = view.rows(
        f"""WITH latest AS (
            SELECT item, unnest(newest, max_depth := 2), generate_subscripts(newest, 1) AS age FROM (
                SELECT item, arg_max({{'number': number, 'moment': {moment}}}, ({place_of(moment)}), {RECENT_REVIEWS})
                    AS newest
                {theirs} AND {moment} >= 0 GROUP BY item
            )
        ), histories AS (
            SELECT item, aspect, arg_min(polarity = -1, age, {WINDOWS[-1]}), arg_min(moment, age, {WINDOWS[-1]})
            FROM latest JOIN mentions USING (number) GROUP BY ALL HAVING count(*) >= {WINDOWS[0]}
        )
        FROM histories JOIN (
            SELECT item, aspect, {shares} FROM (SELECT number, item {theirs}) JOIN mentions USING (number) GROUP BY ALL
        ) USING (item, aspect) ORDER BY item, aspect""",
        items=strings(items),
    )
    for item, code, latest, moments, mentions, negative in rows:
        aspect, own = view.known[code], Share(mentions, negative)
        is_open = (item, aspect.id) in already
        if aspect.is_shown and (split := find_rise(latest, own=own, others=everyone[code] - own, is_open=is_open)):
            yield Rise(
                item=item,
                aspect=aspect.id,
                since=_written(moments[split.recent.mentions - 1]),
                until=_written(moments[0]),
                earlier=split.earlier,
                recent=split.recent,
                evidence=round(split.evidence, 1),
            )


def _written(milliseconds: int) -> str | None:
    # A producer may stamp a record with any number.
    return write_time(datetime(1970, 1, 1) + timedelta(milliseconds=min(milliseconds, 250 * 10**12)))


def _alert(view: View, rise: Rise) -> Alert:
    question = Question(lang=view.lang, item=rise.item, aspect=rise.aspect, polarity="negative", limit=_QUOTES)
    return Alert(
        **asdict(rise),
        lang=view.lang,
        model=view.models[view.lang].version,
        aspect_name=None if rise.aspect == OVERALL_ID else view.shown[rise.aspect].title,
        quotes=give_quotes(View(view.reading, question), moment=_moment()).quotes,
    )


def _record(writing: Transaction, checks: Sequence[_Check]) -> None:
    for check in checks:
        theirs, given = "lang = $lang AND item IN (FROM items)", {"lang": check.lang, "items": strings(check.items)}
        # Changes that came during the check keep an item in the queue.
        writing.sql(f"DELETE FROM unchecked WHERE {theirs} AND change <= {check.change}", **given)
        rows = [(check.lang, rise.item, to_json(rise)) for rise in check.rises]  # no quotes, which could be deleted
        if set(writing.rows(f"FROM rises WHERE {theirs}", **given)) != set(rows):
            writing.sql(f"DELETE FROM rises WHERE {theirs}", **given)
            writing.insert("rises", rows)
            writing.count_change()
