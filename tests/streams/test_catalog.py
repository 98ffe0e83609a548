"""Models' descriptions in Redis and on the models topic."""

import asyncio
from unittest.mock import AsyncMock, Mock

import msgspec
from confluent_kafka.admin import NewTopic

from dashboard.profile import Profile
from models.catalog import Aspect, ModelInfo, Theme
from streams.indexing.mirror import Mirror
from streams.kafka.broker import open_broker
from streams.state.connection import open_async_state
from streams.state.lineage import LineageHistory, read_history
from streams.state.versions import Candidate, next_version, publish, read_descriptions
from streams.worker.following import Follower
from tests.streams.deployment import create


def described(version, aspects=1, themes=0):
    """Forty aspects at most are in use, and every seventh theme is dormant."""
    return ModelInfo(
        version=version,
        lang="en",
        method="default",
        provisional=version == "en-starter",
        aspects=[Aspect(id=f"a{n}", name=f"aspect {n}", dormant=n >= 40) for n in range(aspects)],
        themes=[
            Theme(id=f"t{n}", name=f"refund never arrived {n}", aspect="a1", polarity="negative", dormant=n % 7 == 0)
            for n in range(1, themes + 1)
        ],
    )


def publish_all(deployment, infos):
    redis, keys = deployment.redis, deployment.keys
    redis.set(keys.trainer_lock, "mine")
    for info in infos:
        candidate = Candidate(b"raw", msgspec.json.encode(info))
        assert publish(deployment.state, next_version(deployment.state, "en"), candidate, lock_token=b"mine")


def start_following(deployment, starter, store=None):
    """As a worker does at its start. Returns the descriptions that are then in Redis."""
    profile = AsyncMock(return_value=(starter.version, msgspec.json.encode([Profile(starter)])))
    analysis = Mock(model=starter, profile=profile, swap=AsyncMock())

    async def start():
        async with open_async_state(deployment.settings) as state, open_broker(deployment.settings) as broker:
            await Follower(deployment.settings, state, broker, analysis, LineageHistory("en")).start()
            await Mirror(store or Mock(), state).catch_up()
            return await read_descriptions(state)

    return asyncio.run(start())


def announced(deployment):
    records = deployment.read(deployment.settings.models_topic)
    return [msgspec.json.decode(record.value(), type=ModelInfo) for record in records]


def test_starter_with_more_aspects_replaces_the_stored_one_of_the_same_version(deploy, kafka):
    deployment, store = deploy(), Mock()
    start_following(deployment, old := described("en-starter", aspects=38))
    assert start_following(deployment, new := described("en-starter", aspects=120), store) == [new]
    assert store.serve.call_args.args[0] == [Profile(new)]
    assert announced(deployment) == [old, new]
    deployment.redis.delete(deployment.keys.catalog)
    assert start_following(deployment, new) == [new]


def test_old_descriptions_take_a_tenth_of_the_room_and_still_say_which_themes_their_models_found(deploy, kafka):
    deployment, starter = deploy(), described("en-starter")
    redis, keys = deployment.redis, deployment.keys
    infos = [described(f"en-{number}", aspects=160, themes=690 + number) for number in range(1, 13)]
    publish_all(deployment, infos[:10])
    start_following(deployment, starter)
    publish_all(deployment, infos[10:])
    for _ in ("as published", "as recalled from the topic"):
        _, *read = start_following(deployment, starter)
        assert read[2:] == infos[2:]
        assert (read[0].themes, read[0].aspects) == ([t for t in infos[0].themes if not t.dormant], infos[0].active)
        assert 10 * redis.hstrlen(keys.catalog, "en-2") < redis.hstrlen(keys.catalog, "en-3") < 200_000
        redis.delete(keys.catalog, keys.recalled)
    assert [info for info in announced(deployment) if not info.provisional] == infos


def test_version_that_a_worker_recalls_during_a_training_is_not_given_out_again(deploy, kafka):
    deployment, starter = deploy(), described("en-starter")
    redis, keys = deployment.redis, deployment.keys
    publish_all(deployment, [first := described("en-1", aspects=2)])
    start_following(deployment, starter)
    redis.delete(keys.catalog, keys.recalled, keys.serving)
    in_training = next_version(deployment.state, "en")
    start_following(deployment, starter)
    candidate = Candidate(b"other", msgspec.json.encode(described(in_training)))
    assert not publish(deployment.state, in_training, candidate, lock_token=b"mine")
    assert start_following(deployment, starter) == [starter, first]


def test_worker_that_outlives_redis_gives_it_back_its_lineage_though_another_role_came_first(deploy, kafka):
    deployment, starter, history = deploy(), described("en-starter"), LineageHistory("en", ["ru"], {0: 3}, 1)
    analysis = Mock(model=starter, profile=AsyncMock(return_value=(starter.version, b"[]")), swap=AsyncMock())

    async def outlive():
        async with open_async_state(deployment.settings) as state, open_broker(deployment.settings) as broker:
            await (follower := Follower(deployment.settings, state, broker, analysis, history)).start()
            deployment.redis.delete(*deployment.redis.keys(f"{deployment.keys.prefix}:*"))
            deployment.redis.set(deployment.keys.lineage, "de")
            await follower.catch_up()
            return await read_history(state), deployment.redis.get(deployment.keys.lineage)

    assert asyncio.run(outlive()) == (history, b"en")


def test_description_too_large_for_someone_elses_topic_is_announced_abridged(deploy, kafka):
    deployment = deploy()
    create(kafka, NewTopic(deployment.settings.models_topic, 1, 1, config={"max.message.bytes": "50000"}))
    publish_all(deployment, [info := described("en-1", themes=700)])
    assert start_following(deployment, described("en-starter"))[-1] == info
    assert (announced(deployment)[-1].aspects, announced(deployment)[-1].themes) == (info.aspects, [])
