"""Requests to `/analyze` cannot starve the stream, or hold on to the worker."""

import asyncio
import json
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from models.review import Review
from streams.web.replies import RequestError
from streams.worker.answering import Answerer

LONG = "The soup was hot. " * 1_000


def recording(calls, *, is_reading=False, seconds=0.0):
    """Stands in for the analysis process."""

    async def answer(reviews):
        calls.append([review.id for review in reviews])
        await asyncio.sleep(0)
        return [review.id for review in reviews], seconds

    return Answerer(SimpleNamespace(answer=answer, is_reading=is_reading))


def reviews(*ids):
    return [Review(id=each, text=LONG) for each in ids]


def test_requests_take_turns_and_one_whose_client_has_gone_is_dropped():
    async def scenario():
        answerer = recording(calls)
        return await asyncio.gather(
            answerer.answer(reviews("a1", "a2", "a3"), lambda: False),
            answerer.answer(reviews("b1", "b2", "b3"), lambda: ["b1"] in calls),
            answerer.answer(reviews("c1"), lambda: False),
            return_exceptions=True,
        )

    calls = []
    whole, abandoned, small = asyncio.run(scenario())
    assert (whole, type(abandoned), small) == (["a1", "a2", "a3"], RequestError, ["c1"])
    assert calls == [["a1"], ["b1"], ["c1"], ["a2"], ["a3"]]


@pytest.mark.parametrize(("is_reading", "slices"), [(False, 2), (True, 1)])
def test_requests_pause_after_a_slice_only_while_the_stream_is_waiting(is_reading, slices):
    async def scenario():
        answerer = recording(calls, is_reading=is_reading, seconds=60)
        await asyncio.wait([asyncio.create_task(answerer.answer(reviews("a", "b"), lambda: False))], timeout=1)

    calls = []
    asyncio.run(scenario())
    assert len(calls) == slices


def test_flood_is_refused_holds_up_no_review_and_leaves_nothing_behind(running):
    body = json.dumps([{"text": LONG}] * 55)
    with ExitStack() as stack:
        clients = [stack.enter_context(closing(HTTPConnection(urlsplit(running.url).netloc))) for _ in range(20)]
        for client in clients:
            client.request("POST", "/analyze", body)
        refusal = clients[-1].getresponse()
        assert (refusal.status, refusal.headers["Retry-After"]) == (429, "1")
        running.send({"id": "amid-the-flood", "text": "Good soup."})
        running.wait_for(lambda: running.redis.exists(running.keys.review("amid-the-flood")))
        clients[0].sock.setblocking(False)
        with pytest.raises(BlockingIOError):  # Not even the first request has had its answer.
            clients[0].sock.recv(1)
    assert running.wait_for(lambda: running.http("/analyze", body.encode())[0] == 200)


def test_half_sent_requests_time_out(deploy):
    deployment = deploy()
    deployment.start_worker("from streams.web import replies; replies.ARRIVAL_SECONDS = 1")
    address, start = urlsplit(deployment.url), b"POST /analyze HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n"
    for half, answer in [(start, b""), (start + b"\r\n{", b"HTTP/1.1 408")]:
        with socket.create_connection((address.hostname, address.port), timeout=30) as client:
            client.sendall(half)
            assert client.recv(12) == answer
