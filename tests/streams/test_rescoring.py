import asyncio
import json
import time
from types import SimpleNamespace

import pytest

from models.event import Revision
from streams.records import Record
from streams.state.store import connect_async
from streams.worker import reading
from streams.worker.delivery import Delivery
from streams.worker.rescoring import Rescorer, queue_history


@pytest.mark.parametrize("later", [None, b'{"id": "r", "text": "Edited."}'])
def test_edit_or_deletion_that_overtakes_a_rescore_has_the_last_word(deploy, later):
    deployment = deploy()
    settings, sent, overtaking = deployment.settings, [], []
    reading.start(settings, {})

    async def read(records, source):
        return reading.read_batch(records, source)

    async def scenario(redis):
        async def arrive(offset, value):
            records = [Record("reviews", Revision(1, 0, offset), b"r", value)]
            await delivery.deliver(records, await read(records, "reviews"), "reviews")

        async def send(records):
            if overtaking:
                await arrive(1, overtaking.pop())
            sent.extend(record.value and json.loads(record.value)["text"] for record in records)
            return []

        delivery = Delivery(settings, redis, SimpleNamespace(send=send))
        async with redis:
            await arrive(0, b'{"id": "r", "text": "First."}')
            assert await queue_history(redis, deployment.keys, {"en-1"}) == 1
            overtaking.append(later)
            rescorer = Rescorer(settings, redis, SimpleNamespace(read=read, models={}), delivery)
            assert [await rescorer.step(), await rescorer.step()] == [True, False]

    asyncio.run(scenario(connect_async(settings)))
    last_word = later and "Edited."
    assert sent == ["First.", last_word, "First.", last_word]


def test_ids_that_wait_for_a_trained_model_are_forgotten_with_their_reviews(deploy):
    deployment = deploy(retention=60)
    reading.start(deployment.settings, {})
    noted = deployment.keys.provisional("en")
    deployment.redis.zadd(noted, {"expired": time.time() - 61, "kept": time.time() - 30})

    async def send(_):
        return []

    async def deliver(records):
        async with connect_async(deployment.settings) as redis:
            delivery = Delivery(deployment.settings, redis, SimpleNamespace(send=send))
            await delivery.deliver(records, reading.read_batch(records, "reviews"), "reviews")

    asyncio.run(deliver([Record("reviews", Revision(1, 0, 0), None, b'{"id": "new", "text": "Good food."}')]))
    assert deployment.redis.zrange(noted, 0, -1) == [b"kept", b"new"]
