"""The rules by which new themes are looked for, published, and taken to recent reviews."""

import asyncio
import threading
from datetime import UTC, datetime, timedelta
from unittest.mock import AsyncMock, Mock

import msgspec
import pytest

from streams.retraining import role
from streams.retraining.job import JobResult
from streams.retraining.new_themes import are_common, is_look_due
from streams.settings import Settings
from streams.state.connection import open_async_state
from streams.state.training import Look
from streams.state.versions import Candidate
from streams.worker.rescoring import Rescorer

NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(("unseen", "seconds"), [(5_000, 30), (20, 30), (10, 60), (1, 600)])
def test_look_waits_the_longer_the_fewer_reviews_have_come(unseen, seconds):
    def is_due(changes, wait):
        return is_look_due(Settings(), changes, Look(900, NOON), NOON + timedelta(seconds=wait))

    assert (is_due(900 + unseen, seconds - 1), is_due(900 + unseen, seconds)) == (False, True)
    assert not is_due(900, 10**6)


@pytest.mark.parametrize(("is_of_earlier_release", "untrained"), [(False, 30), (True, 130)])
def test_look_counts_the_reviews_since_the_last_training_and_no_label(
    deploy, monkeypatch, is_of_earlier_release, untrained
):
    deployment, jobs = deploy(new_themes_interval=0.000_001), []
    redis, keys = deployment.redis, deployment.keys

    def in_child(_, job, gives_way):
        jobs.append(job)
        return JobResult("accepted", "", Candidate(b"raw", b"{}"))

    def work_after(reviews, labels):
        redis.hincrby(keys.totals, "changes:en", reviews)
        redis.hincrby(keys.labels.totals, "changes:en", labels)
        scheduler.do_what_is_due()

    monkeypatch.setattr(role._Scheduler, "_in_child", in_child)
    scheduler = role._Scheduler(deployment.settings, deployment.state, threading.Event())
    work_after(reviews=600, labels=200)
    if is_of_earlier_release:  # Its record cannot tell, so the labels that came since count as reviews.
        attempt = msgspec.json.decode(redis.hget(keys.attempts, "en"))
        del attempt["covers"]["of_labels"]
        redis.hset(keys.attempts, "en", msgspec.json.encode(attempt))
    work_after(reviews=30, labels=100)
    assert [(job.func.__name__, job.args[2:]) for job in jobs] == [
        ("train_candidate", ()),
        ("themed_candidate", (untrained,)),
    ]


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
            kafka = {"broker": Mock(end_offsets=AsyncMock(return_value=ends)), "events": Mock(pages=pages)}
            idle = {"analysis": None, "delivery": None, "give_way": None}
            await Rescorer(settings=None, state=state, **kafka, **idle)._from_events()

    asyncio.run(search())
    assert asked[0] == {0: (998_500, 1_000_000), 1: (0, 300)}
    for partition, end in ends.items():
        starts, stops = zip(*sorted(each[partition] for each in asked), strict=True)
        assert (0, *stops) == (*starts, end)
