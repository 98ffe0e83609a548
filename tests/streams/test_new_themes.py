"""The rules by which new themes are looked for, published, and taken to recent reviews."""

import asyncio
from datetime import UTC, datetime, timedelta
from unittest.mock import AsyncMock, Mock

import pytest

from streams.retraining.new_themes import Look, are_common, is_look_due
from streams.settings import Settings
from streams.state.connection import open_async_state
from streams.worker.rescoring import Rescorer

NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(("unseen", "seconds"), [(5_000, 30), (20, 30), (10, 60), (1, 600)])
def test_look_waits_the_longer_the_fewer_reviews_have_come(unseen, seconds):
    def is_due(changes, wait):
        return is_look_due(Settings(), changes, Look(900, NOON), NOON + timedelta(seconds=wait))

    assert (is_due(900 + unseen, seconds - 1), is_due(900 + unseen, seconds)) == (False, True)
    assert not is_due(900, 10**6)


def test_new_themes_matter_when_one_is_common_of_late_or_all_are_together():
    def found(places, theme=lambda _: "t1"):
        return [{theme(place)} if place in places else set() for place in range(2_000)]

    assert are_common(found(range(0, 500, 90)))
    assert are_common(found(range(1_500, 1_520)))
    assert not are_common(found(range(0, 2_000, 125)))
    assert are_common(found(range(0, 2_000, 10), str))
    assert not are_common(found(range(0, 2_000, 11), str))


def test_rescoring_looks_at_the_end_of_the_events_topic_first_and_at_all_of_it_if_it_must(deploy):
    deployment, asked, ends = deploy(), [], {0: 1_000_000, 1: 300}

    async def pages(starts, stops):
        asked.append({partition: (starts[partition], stop) for partition, stop in stops.items()})
        for page in ():
            yield page

    async def search():
        async with open_async_state(deployment.settings) as state:
            await state.redis.sadd(deployment.keys.being_rescored, *range(2_000))
            kafka = {"broker": Mock(end_offsets=AsyncMock(return_value=ends)), "topic": Mock(pages=pages)}
            idle = {"analysis": None, "delivery": None, "give_way": None}
            await Rescorer(settings=None, state=state, **kafka, **idle)._from_events()

    asyncio.run(search())
    assert asked[0] == {0: (998_500, 1_000_000), 1: (0, 300)}
    for partition, end in ends.items():
        starts, stops = zip(*sorted(each[partition] for each in asked), strict=True)
        assert (0, *stops) == (*starts, end)
