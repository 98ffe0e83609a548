import asyncio
import json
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
