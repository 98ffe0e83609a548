import asyncio
import csv
import io
import json
import threading

import pyarrow.parquet as pq
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from dashboard.alerts import settle_alerts
from dashboard.routes import routes
from tests.dashboard.events import event, in_languages, profile


def with_client(store, scenario):
    async def run():
        app = web.Application()
        app.add_routes(routes(store))
        async with TestClient(TestServer(app)) as client:
            return await scenario(client)

    return asyncio.run(run())


def fetch(store, *paths):
    async def scenario(client):
        return [((reply := await client.get(path)).status, await reply.read()) for path in paths]

    return with_client(store, scenario)


def test_documented_answers_keep_their_fields(store):
    store.add([event("r", "a1- _+", rating=3, time="2026-05-31T22:00:00-05:00"), event("bare", "a1-", item=None)])
    paths = (
        "words?aspect=a1",
        "words",
        "months?item=cafe",
        "items?aspect=a1&item=x",
        "quotes?aspect=a1&item=",
        "quotes",
    )
    words, no_words, (month,), items, bare, overall = (
        json.loads(body) for _, body in fetch(store, *(f"/api/{each}" for each in paths))
    )
    assert (words["nouns"], no_words) == (["soup"], {"nouns": [], "adjectives": []})
    assert month.items() >= {"month": "2026-05", "reviews": 1, "rated": 1, "stars": 3, "models": {"en-1": 1}}.items()
    assert month["aspects"]["a1"] == {"positive": 0, "neutral": 0, "negative": 1, "stars_lost": 2}
    assert items == [{"item": "cafe", "reviews": 1, "positive": 0, "neutral": 0, "negative": 1}]
    assert [quote["review"] for quote in bare["quotes"]] == ["bare"]
    quote = {"review": "r", "item": "cafe", "time": "2026-05-31T22:00:00", "rating": 3, "aspect": "_", "start": 17}
    quote |= {"polarity": "positive", "text": "The place was good.", "target": [4, 9], "cues": [[14, 18, False]]}
    assert overall["quotes"][0].items() >= quote.items() and overall["next"] is None


def test_errors_are_json(store):
    paths = ("months?from=May", "export?table=texts", "words?format=csv", "export?where=a:b", "review?id=r", "nothing")
    replies = fetch(store, *(f"/api/{each}" for each in paths))
    assert [status for status, body in replies if json.loads(body)["error"]] == [400] * 4 + [404] * 2


def test_no_download_has_a_formula_in_any_cell(store):
    verdicts = ["a1+"] * 60 + ["a1-"] * 30
    facts = {"item": "=cmd()", "lead": "@SUM(1);+2 "}
    store.add(event(f"-{n}", each, at=n, meta={"=x": f"={n % 2}"}, **facts) for n, each in enumerate(verdicts))
    store.add([event("-ru", "a1+", lang="ru")])
    store.serve(in_languages(profile(), "en", "ru"))
    settle_alerts(store)
    sizes = {"months?": 1, "items?": 2, "alerts?": 1, "reviews?": 91, "reviews?lang=ru": 1, "export?table=opinions": 91}
    sizes |= {"quotes?aspect=a1&polarity=negative&where==x:=1": 15, "quotes?": 0}
    replies = fetch(store, *(f"/api/{each}&format=csv".replace("?&", "?") for each in sizes))
    for size, (_, body) in zip(sizes.values(), replies, strict=True):
        assert body.startswith(b"\xef\xbb\xbf")
        rows = list(csv.reader(io.StringIO(body.decode("utf-8-sig"))))
        assert len(rows) == size + 1 and len(set(map(len, rows))) == 1
        assert not [part for row in rows for cell in row for part in cell.split(";") if part.startswith(tuple("=+-@"))]


def test_export_comes_through_the_running_store_with_columns_that_differ_only_in_case(store):
    ((_, empty),) = fetch(store, "/api/export?table=opinions")
    assert pq.read_table(io.BytesIO(empty)).num_rows == 0
    store.add(event(str(n), "a1+", meta={"Size": n % 2, "size": "SM"[n // 2]}) for n in range(4))
    ((_, body),) = fetch(store, "/api/export?table=reviews&where=size:M")
    table = pq.read_table(io.BytesIO(body), columns=["id", "meta.Size", "meta.size"])
    assert table.to_pydict() == {"id": ["2", "3"], "meta.Size": ["0", "1"], "meta.size": ["M", "M"]}


def test_slow_questions_hold_up_neither_the_loop_nor_the_ingest(store):
    asked, released = threading.Event(), threading.Event()
    store.answers["months"] = lambda view: (asked.set(), released.wait(30))[1]

    async def scenario(client):
        slow = asyncio.gather(*(client.get("/api/months") for _ in range(40)))
        await asyncio.to_thread(asked.wait)
        await asyncio.to_thread(store.add, [event("r", "a1+")])
        released.set()
        return [await reply.json() for reply in await slow]

    assert with_client(store, scenario) == [True] * 40
