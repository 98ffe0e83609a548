"""What the aspect ids in labels mean is known even after Redis has lost its data."""

import asyncio

import pytest

from models.event import Revision
from models.parsed import ParsedReview
from models.review import Review
from streams.kafka.broker import create_topics, open_broker
from streams.state.compatibility import check_redis
from streams.state.connection import open_async_state
from streams.state.ledger import Change, Ledger, Original, read_corpus
from streams.state.lineage import LineageHistory
from streams.worker.lineages import history_header, settle_history
from tests.reviews import russian


def label(label_id):
    opinion = {"target": [0, 3], "cue": [8, 12], "polarity": "negative", "category": "a13"}
    return {"id": label_id, "text": "The soup was cold.", "lang": "en", "opinions": [opinion]}


def announce(deployment, *versions, **options):
    asyncio.run(create_topics(deployment.settings))
    for version in versions:
        deployment.send({"version": version}, key=version, topic=deployment.settings.models_topic, **options)


def lose_redis(deployment):
    deployment.redis.delete(*deployment.redis.keys(f"{deployment.keys.prefix}:*"))


def settled(deployment):
    async def settle():
        settings = await check_redis(deployment.settings)
        async with open_async_state(settings) as state, open_broker(settings) as broker:
            return await settle_history(settings, state, broker)

    return asyncio.run(settle())


@russian
def test_label_of_a_former_lineage_keeps_its_ids_in_a_replay_into_an_empty_redis_under_another_lang(deploy, kafka):
    deployment = deploy(lang="ru", languages="en", partitions=1)
    labels = deployment.settings.labels_topic

    def read_as_shared():
        deployment.wait_for(lambda: deployment.stats()["labels"] == 2)
        stored = map(ParsedReview.from_bytes, read_corpus(deployment.state.labels, "en"))
        return {each.id: each.has_shared_ids for each in stored}

    announce(deployment, "en-starter", "ru-starter")
    deployment.send(label("before"), topic=labels)
    worker = deployment.start_worker()
    deployment.send(label("after"), topic=labels)
    assert read_as_shared() == {"before": False, "after": True}

    worker.terminate()
    worker.wait(30)
    lose_redis(deployment)
    deployment.given |= {"consumer_group": f"{labels}-replay", "lang": "en", "languages": "ru"}
    deployment.start("trainer")
    deployment.wait_for(lambda: deployment.redis.get(deployment.keys.lineage) == b"en")
    deployment.start_worker()
    assert read_as_shared() == {"before": False, "after": True}
    assert deployment.stats()["models"] == {"ru": "ru-starter", "en": "ru-starter"}
    deployment.http("/retrain", b"")
    deployment.wait_for(lambda: "Training ru-1" in deployment.log.read_text())


def test_history_comes_back_from_the_models_topic(deploy, kafka):
    deployment = deploy()
    announce(deployment, "en-starter", "ru-3", "canary")
    deployment.send(label("before"), topic=deployment.settings.labels_topic)
    history = settled(deployment)
    assert (history.main, history.former, history.shared_from_offsets) == ("en", ["ru"], {0: 1})
    announce(deployment, "en-starter", headers=[history_header(history)])
    deployment.send(label("after"), topic=deployment.settings.labels_topic)
    lose_redis(deployment)
    assert settled(deployment) == history


def test_empty_redis_takes_its_lineage_from_the_models_topic_and_not_from_lang(deploy, kafka):
    deployment = deploy(lang="de")
    announce(deployment, "en-starter", "en-4")
    assert settled(deployment) == LineageHistory("en")
    assert asyncio.run(check_redis(deployment.settings)).served_languages == ("en", "de")


def test_labels_that_are_already_stored_as_shared_stay_so(deploy, kafka):
    deployment = deploy()
    announce(deployment, "en-starter", "ru-3")
    deployment.send(*map(label, "abc"), topic=deployment.settings.labels_topic)

    async def store(label_id, offset, has_shared_ids):
        change = Change.of_review(label_id, Revision(1, 0, offset), lang="ru", counts={}, parsed=b"parsed")
        original = Original(Review(id=label_id, text="Да."), has_shared_ids=has_shared_ids)
        async with open_async_state(deployment.settings) as state:
            await Ledger(state, of_labels=True).apply([change.with_text(original)])

    for stored in [("a", 0, False), ("b", 1, True), ("c", 2, True)]:
        asyncio.run(store(*stored))
    assert settled(deployment).shared_from_offsets == {0: 1}


@pytest.mark.parametrize(
    ("written", "former"),
    [(Revision(900, 0, 4), ["ru"]), (Revision(900, 0, 5), []), (Revision(900, 1, 0), []), (Revision(10**9, 0, 0), [])],
    ids=["before", "after", "in an added partition", "in a topic made anew"],
)
def test_label_is_of_a_former_lineage_by_its_place_in_the_topic(written, former):
    assert LineageHistory("en", ["ru"], {0: 5}, 1_000).former_at(written) == former
