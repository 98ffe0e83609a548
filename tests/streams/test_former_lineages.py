"""Format 2 had models, ids, edits and a pin for each language. Delivery is a13 in Russian, and a12 in English."""

import asyncio
import json

import msgspec
import pytest
import zstandard
from confluent_kafka.admin import NewTopic
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.catalog import Aspect, AspectEdits
from models.correction import Answer, Correction
from models.event import Revision
from models.parsed import ParsedReview
from models.review import Review, review_from_fields
from models.snapshot import load_starter
from streams.records import Record, model_or_unread
from streams.retraining.job import train_candidate
from streams.settings import Settings
from streams.state.aspect_edits import waiting_declarations
from streams.state.compatibility import check_redis
from streams.state.connection import open_async_state
from streams.state.corrections import read_corrections
from streams.state.ledger import Change, Ledger
from streams.worker import reading
from tests.reviews import analyse, russian, sample_reviews
from tests.streams.deployment import create
from trainer.corpus import CorpusTooSmallError
from trainer.edits import apply_edits

TEXTS = ["Наш официант был грубый.", "Суп был холодный.", "Доставка очень медленная."]


def model(version, *aspects, **edits):
    starter = load_starter(version[:2])
    info = replace(starter.info, version=version, provisional=False, aspects=[*starter.info.aspects, *aspects])
    return apply_edits(replace(starter, info=replace(info, previous=starter.version)), AspectEdits(**edits))


def as_change(review, analysis, revision):
    """Its parse had seven fields."""
    parsed, event = analysis.parsed, analysis.event
    parsed = parsed and zstandard.compress(
        msgspec.msgpack.encode(msgspec.msgpack.decode(zstandard.decompress(parsed))[:7])
    )
    fields = {
        "lang": event.lang,
        "counts": analysis.counts,
        "parsed": parsed,
        "model": model_or_unread(event.model, event.lang),
    }
    return Change.of_review(review.id, revision, **fields)


def write(deployment, changes, **options):
    async def apply():
        async with open_async_state(deployment.settings) as state:
            await Ledger(state, **options).apply(changes)

    asyncio.run(apply())


def in_format_2(deployment):
    """Returns the correction, which puts the rude waiter under delivery."""
    redis, prefix, topic = deployment.redis, deployment.keys.prefix, deployment.settings.events_topic
    english = model("en-2", rename={"a1": "kitchen"})
    declared = [
        Aspect(id="a900", name="выпечка", words=["круассан"]),
        Aspect(id="a901", name="кальян", words=["кальян"]),
    ]
    pinned, rolled_back = model("ru-6", *declared, rename={"a13": "курьеры"}), model("ru-7", hide=["a13"])
    for each in (english, pinned, rolled_back):
        redis.set(f"{prefix}:snapshot:{each.version}", each.to_bytes())
        redis.hset(f"{prefix}:catalog", each.version, msgspec.json.encode(each.info))
    redis.hset(f"{prefix}:serving", mapping={"en": "en-2", "ru": "ru-6"})
    redis.hset(f"{prefix}:pinned", mapping={"en": "en-2", "ru": "ru-6"})
    redis.rpush(f"{prefix}:trainer:edits:ru", json.dumps({"id": "e", "edits": {"rename": {"a14": "поддержка+"}}}))
    waiting = {"declare": {"веранда": ["веранда"]}, "undeclare": ["кальян"]}
    redis.set(f"{prefix}:trainer:declarations:ru", json.dumps(waiting))

    create(deployment.settings.kafka, NewTopic(topic, 1, config={"cleanup.policy": "compact"}))
    german = [Review(id=f"de{n}", text="Gut.", lang="de") for n in range(5)]
    own = [Review(id=f"ru{n}", text=text) for n, text in enumerate(TEXTS)]
    for analyzer, reviews in [(Analyzer(english), [*sample_reviews()[:150], *german]), (Analyzer(pinned), own)]:
        analyses, revision = analyzer.analyze(reviews, learn=True), Revision(1, 0, 0)
        write(
            deployment, [as_change(*each, revision) for each in zip(reviews, analyses, strict=True)], corpus_reviews=999
        )
        for each in analyses:
            deployment.send(msgspec.json.encode(replace(each.event, revision=revision)), key=each.event.id, topic=topic)

    event = analyses[0].event
    correction = replace(Correction.of(event, event.opinions[0]), aspect="a13", was=Answer("negative", "a13"))
    label = review_from_fields(correction.to_label(event.text, "ru"), fallback_id="")
    change = as_change(label, analyzer.analyze([label], learn=True)[0], revision)
    text = zstandard.compress(msgspec.json.encode({"review": label}))
    write(deployment, [replace(change, entry=change.entry + text)], of_labels=True)
    redis.delete(f"{prefix}:unread:de")
    redis.set(f"{prefix}:format", 2)
    return correction


@russian
@pytest.mark.slow
def test_upgrade_carries_edits_and_corrections_over_and_then_scores_the_second_language_again(deploy, kafka):
    deployment = deploy(languages="ru", partitions=1, new_themes_interval=3_600, rescore_recent=False)
    correction, wait_for = in_format_2(deployment), deployment.wait_for
    counts = deployment.counts()
    deployment.start_worker()
    deployment.start_dashboard()
    deployment.start("trainer")

    # The main language's pin holds for all, and until it is lifted the Russian answers stand.
    stats = wait_for(lambda: (stats := deployment.stats())["unread"] and stats)
    assert stats["models"] == stats["pinned"] == {"en": "en-2", "ru": "en-2"}
    assert (stats["unread"], stats["rescoring"], len(deployment.events("ru0"))) == ({"de": 5}, 0, 1)
    assert "ru-6 is no longer pinned" in deployment.log.read_text()
    assert "can no longer serve" in deployment.http("/models/ru-6/pin", b"")[1]["error"]
    assert list(deployment.http("/declarations?lang=ru")[1]["waiting"]["declare"]) == ["веранда"]

    deployment.command("models", "unpin", "--lang", "ru")
    wait_for(lambda: deployment.events("ru2")[-1]["model"] == "en-3" and not deployment.stats()["rescoring"], 300)
    info = deployment.http("/models/en-3")[1]
    aspects = {each["id"]: each for each in info["aspects"]}
    assert [aspects[id_]["name"] for id_ in ("a1", "a12", "a13")] == ["kitchen", "курьеры", "поддержка+"]
    assert {each["name"] for each in aspects.values() if each["words"]} >= {"выпечка", "веранда"}
    assert not any(each["hidden"] or "кальян" in each["words"] for each in aspects.values())
    assert (info["previous"], info["adopted_models"], info["labels"]) == ("en-2", ["ru-8"], 1)
    assert [each["opinions"][0]["aspect"]["id"] for each in deployment.events("ru2")] == ["a13", "a12"]
    assert len(deployment.events(sample_reviews()[0].id)) == 1
    assert (deployment.stats()["reviews"], deployment.counts()) == (158, counts)
    assert (deployment.http("/declarations")[1]["waiting"], deployment.http("/models/ru-7")[0]) == ({}, 200)

    def corrected():
        shown = deployment.http("/api/review?id=ru0")[1]
        return shown["model"] == "en-3" and next(each for each in shown["opinions"] if each["correction"])

    opinion = wait_for(corrected)
    assert (opinion["correction"], opinion["aspect"]) == (correction.id, "a12")
    for change, aspect in [({"polarity": "neutral"}, "a12"), ({"aspect": "a13"}, "a13")]:
        place = {name: opinion[name] for name in ("target", "cues")}
        assert deployment.http("/corrections", {"review": "ru0", "opinion": place, **change})[0] == 200
        assert corrected()["aspect"] == aspect

    async def stored():
        async with open_async_state(deployment.settings) as state:
            return await read_corrections(state, [correction.id])

    assert asyncio.run(stored())[0].correction.was.aspect == "a12"


def test_correction_that_is_replayed_from_before_the_upgrade_keeps_its_languages_ids():
    event = analyse("The soup was cold.").event
    old = replace(Correction.of(event, event.opinions[0]), aspect="a13").to_label(event.text, "en")
    reading.start(Settings(), None)
    records = [
        Record("labels", Revision(1, 0, 0), None, json.dumps(each).encode()) for each in (old, old | {"lineage": "en"})
    ]
    outcomes = reading.read_batch(records, "labels")
    assert [ParsedReview.from_bytes(each.change.parsed).has_shared_ids for each in outcomes] == [False, True]


def test_upgrade_under_another_main_language_keeps_the_only_lineage_there_is(deploy):
    deployment = deploy()
    deployment.redis.set(deployment.keys.format, 2)
    deployment.redis.hset(deployment.keys.catalog, "ru-3", "{}")
    assert asyncio.run(check_redis(deployment.settings)).served_languages == ("ru", "en")
    assert not deployment.redis.exists(deployment.keys.former)


def test_upgrade_takes_no_foreign_record_of_the_models_topic_for_a_lineage(deploy):
    deployment = deploy()
    deployment.redis.set(deployment.keys.format, 2)
    deployment.redis.hset(deployment.keys.catalog, mapping={"ru-3": "{}", "canary": "{}"})
    assert asyncio.run(check_redis(deployment.settings)).lineage == "ru"


def left_waiting(deployment, waiting, *declared_in_english):
    redis, keys = deployment.redis, deployment.keys
    for each in (model("en-2", *declared_in_english), model("ru-6")):
        redis.hset(keys.catalog, each.version, msgspec.json.encode(each.info))
        redis.hset(keys.serving, each.lang, each.version)
    redis.sadd(keys.former, "ru")
    redis.set(keys.declarations("ru"), json.dumps(waiting))
    return waiting_declarations(deployment.settings, deployment.state)


def test_declaration_left_waiting_under_a_former_id_does_not_take_the_shared_aspect_of_that_id(deploy):
    themes = {"declare": {"опоздал": {"words": ["опоздал"], "aspect": "a13"}}}
    waiting = left_waiting(deploy(languages="ru"), {"declare": {"a13": ["курьер"]}, "themes": themes})
    assert (waiting.declare, waiting.themes.declare["опоздал"].aspect) == ({"доставка": ["курьер"]}, "доставка")


def test_declaration_left_waiting_does_not_replace_the_main_lineages_of_that_name(deploy):
    left = {"declare": {"wifi": ["вайфай"], "веранда": ["веранда"]}}
    waiting = left_waiting(deploy(languages="ru"), left, Aspect(id="a900", name="WiFi", words=["router"]))
    assert list(waiting.declare) == ["веранда"]


@pytest.mark.parametrize("given", ["a13", "Доставка"])
@pytest.mark.parametrize("is_taken", [False, True])
def test_declaration_left_waiting_joins_the_shared_aspect_that_means_the_same(deploy, monkeypatch, given, is_taken):
    deployment, trained = deploy(languages="ru"), []
    themes = {"declare": {"опоздал": {"words": ["опоздал"], "aspect": given}}}
    left_waiting(deployment, {"declare": {given: ["курьер"], "веранда": ["веранда"]}, "themes": themes})
    deployment.redis.set(deployment.keys.snapshot("en-2"), model("en-2").to_bytes())
    deployment.redis.set(deployment.keys.snapshot("ru-6"), model("ru-6").to_bytes())
    if is_taken:
        deployment.redis.set(deployment.keys.declarations("en"), json.dumps({"declare": {"delivery": ["courier"]}}))

    def retrain(materials, options, *_, **__):
        trained.append(options.edits)
        raise CorpusTooSmallError

    monkeypatch.setattr("trainer.retraining.retrain", retrain)
    train_candidate(deployment.settings, "en-3")
    of_delivery = {"delivery": ["courier"]} if is_taken else {"a12": ["курьер"]}
    assert trained[0].declare == of_delivery | {"веранда": ["веранда"]}
    assert trained[0].themes.declare["опоздал"].aspect == "a12"
