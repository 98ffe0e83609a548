import asyncio
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from msgspec.structs import replace

from models.catalog import Aspect, AspectEdits, Declaration, ModelInfo, Theme, ThemeDeclaration, ThemeEdits
from models.snapshot import load_starter
from streams.retraining.declarations import declarations_to_train
from streams.retraining.job import edit_candidate, preview, train_candidate
from streams.retraining.role import run_trainer, why_due
from streams.settings import Settings
from streams.state.aspect_edits import submit_edits
from streams.state.connection import open_async_state
from streams.state.versions import Candidate, next_version, publish
from streams.stats import Attempt, Progress
from tests.reviews import analyse
from trainer.corpus import CorpusTooSmallError
from trainer.errors import OptionError

NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


def attempt(outcome="accepted"):
    covers = Progress(changes=500, requests=2)
    return Attempt(trigger="count", outcome=outcome, reason="", version=None, finished=NOON, seconds=1, covers=covers)


@pytest.mark.parametrize(
    ("progress", "last", "minutes", "trigger"),
    [
        (Progress(99, 0), None, 59, None),
        (Progress(100, 0), None, 0, "count"),
        (Progress(1, 0), None, 60, "time"),
        (Progress(599, 2), attempt(), 59, None),
        (Progress(600, 2), attempt(), 0, "count"),
        (Progress(500, 3), attempt(), 0, "request"),
        (Progress(500, 2, ("ru-7",)), attempt(), 0, "request"),
        (Progress(500, 2), attempt(), 600, None),
        (Progress(500, 2), attempt("failed"), 59, None),
        (Progress(500, 2), attempt("failed"), 60, "time"),
    ],
)
def test_retrain_is_due_by_count_by_request_or_by_time_if_there_is_something_to_learn(progress, last, minutes, trigger):
    settings = Settings(retrain_every=100, retrain_interval=timedelta(hours=1))
    assert why_due(settings, progress, last, up_since=NOON, now=NOON + timedelta(minutes=minutes)) == trigger


@pytest.mark.parametrize(("learned", "due_at"), [(0, 500), (200, 700), (1_500, 3_000), (20_000, 25_000)])
def test_young_model_is_retrained_whenever_its_reviews_have_doubled(learned, due_at):
    last = replace(attempt(), covers=Progress(learned))
    triggers = [why_due(Settings(), Progress(n), last, up_since=NOON, now=NOON) for n in (due_at - 1, due_at)]
    assert triggers == [None, "count"]


def test_trainer_that_lost_its_lock_cannot_publish(deploy):
    deployment = deploy()
    redis, keys = deployment.redis, deployment.keys
    redis.set(keys.trainer_lock, "successor")
    assert not publish(deployment.state, "en-1", Candidate(b"raw", b"{}"), lock_token=b"expired")
    assert redis.keys(f"{keys.prefix}:*") == [keys.trainer_lock.encode()]


def test_old_snapshots_are_dropped_but_their_numbers_and_descriptions_stay(deploy):
    deployment = deploy()
    redis, keys = deployment.redis, deployment.keys
    redis.set(keys.trainer_lock, "mine")
    for _ in range(12):
        assert publish(
            deployment.state, next_version(deployment.state, "en"), Candidate(b"raw", b"{}"), lock_token=b"mine"
        )
    assert set(redis.keys(keys.snapshot("*"))) == {keys.snapshot(f"en-{n}").encode() for n in range(3, 13)}
    assert (redis.hget(keys.serving, "en"), redis.hlen(keys.catalog)) == (b"en-12", 12)


def test_model_trained_before_a_pin_or_a_rollback_is_not_published(deploy):
    deployment = deploy()
    redis, keys = deployment.redis, deployment.keys
    redis.set(keys.trainer_lock, "mine")
    redis.hset(keys.serving, "en", "en-1")
    assert not publish(deployment.state, "en-3", Candidate(b"raw", b"{}", base="en-2"), lock_token=b"mine")
    redis.hset(keys.pinned, "en", "en-1")
    assert not publish(deployment.state, "en-3", Candidate(b"raw", b"{}", base="en-1"), lock_token=b"mine")
    assert redis.hget(keys.serving, "en") == b"en-1"


def test_aspect_of_a_version_rolled_back_stays_described_and_can_be_edited(deploy):
    deployment = deploy()
    for version, name in [("en-9", "lens"), ("en-10", "Food")]:
        info = ModelInfo(
            version=version, lang="en", method="", provisional=False, aspects=[Aspect(id="a900", name=name)]
        )
        deployment.redis.hset(deployment.keys.catalog, version, msgspec.json.encode(info))
    edited = edit_candidate(deployment.settings, "en-11", AspectEdits(merge={"a900": "food"}))
    recalled = msgspec.json.decode(edited.candidate.info, type=ModelInfo).aspects[-1]
    assert recalled == Aspect(id="a900", name="Food (a900)", merged_into="a1", dormant=True)


def test_training_is_given_the_snapshots_that_a_rollback_left_behind(deploy, monkeypatch):
    deployment, starter, given = deploy(), load_starter("en"), []
    redis, keys = deployment.redis, deployment.keys
    for version, previous in [("en-1", "en-starter"), ("en-2", "en-1"), ("en-3", "en-2"), ("en-4", "en-1")]:
        info = replace(starter.info, version=version, previous=previous)
        redis.hset(keys.catalog, version, msgspec.json.encode(info))
        if version != "en-2":  # it has expired
            redis.set(keys.snapshot(version), replace(starter, info=info).to_bytes())
    redis.hset(keys.serving, "en", "en-4")

    def retrain(materials, options, previous, *, abandoned, **_):
        given.extend(each.version for each in (previous, *abandoned))
        raise CorpusTooSmallError

    monkeypatch.setattr("trainer.retraining.retrain", retrain)
    train_candidate(deployment.settings, "en-5")
    assert given == ["en-4", "en-3"]


def test_too_few_reviews_is_an_outcome_and_a_missing_aspects_file_is_named(deploy, tmp_path):
    assert train_candidate(deploy().settings, "en-1").outcome == "too_few_reviews"
    with pytest.raises(OptionError, match=r"absent\.toml"):
        run_trainer(Settings(aspects=tmp_path / "absent.toml"))


def test_preview_on_too_few_reviews_says_so(deploy):
    deployment, edits = deploy(), AspectEdits(declare={"soup": ["soup"]})
    with pytest.raises(OptionError, match="no reviews to try it on"):
        preview(deployment.settings, edits)
    deployment.redis.hset(deployment.keys.corpus("en"), "r", analyse("The soup was cold.").parsed)
    with pytest.raises(OptionError, match="too few reviews to try it on"):
        preview(deployment.settings, edits)


def refusal_of(deployment, **edits):
    async def submit():
        async with open_async_state(deployment.settings) as state:
            return await submit_edits(state, "en", AspectEdits(**edits))

    deployment.wait_for(lambda: deployment.redis.exists(deployment.keys.trainer_alive))
    return asyncio.run(submit()).error


def next_trainings_edits(deployment):
    return declarations_to_train(deployment.settings, deployment.state)


def test_papers_method_refuses_a_declaration_and_trains_past_one_that_is_already_waiting(deploy, tmp_path):
    deployment = deploy(method="paper")
    deployment.redis.hset(deployment.keys.declared("en"), "wine", '["wine"]')
    deployment.start("trainer")
    assert "cannot declare" in refusal_of(deployment, declare={"parking": ["valet"]})
    assert deployment.redis.hkeys(deployment.keys.declared("en")) == [b"wine"]
    assert next_trainings_edits(deployment) == AspectEdits()

    (file := tmp_path / "aspects.toml").write_text('[declare]\nwine = ["wine"]')
    with pytest.raises(OptionError, match=r"Remove \[declare\] from"):
        run_trainer(Settings(aspects=file, method="paper"))


def test_declarations_wait_beside_stored_word_lists_and_can_be_taken_back(deploy):
    deployment = deploy()
    redis, keys = deployment.redis, deployment.keys
    aspects = [Aspect(id="a1", name="food"), Aspect(id="a2", name="wine", words=["merlot"])]
    themes = [
        Theme(id=f"t{n}", name=name, aspect="a1", polarity="negative", words=[name]) for n, name in enumerate("xy")
    ]
    info = ModelInfo(version="en-1", lang="en", method="default", provisional=False, aspects=aspects, themes=themes)
    redis.hset(keys.catalog, "en-1", msgspec.json.encode(info))
    redis.hset(keys.serving, "en", "en-1")
    redis.hset(keys.declared("en"), mapping={"parking": '["valet"]', "view": '["view"]', "old": "[]"})
    assert next_trainings_edits(deployment).declare == {"parking": ["valet"], "view": ["view"]}
    deployment.start("trainer")

    refunds = Declaration(description="Getting money back", examples=["Where is my money?"])
    late, praise = (
        ThemeDeclaration(words=["late"], aspect="Refunds"),
        ThemeDeclaration(words=["y"], polarity="positive"),
    )
    declared = ThemeEdits(declare={"late": late, "y": praise}, undeclare=["t0"])
    assert "no aspect 'Refunds' for the theme 'late'" in refusal_of(deployment, themes=declared)
    assert refusal_of(deployment, declare={"refunds": refunds}, themes=declared, strict=True) is None
    assert refusal_of(deployment, undeclare=["food"]).endswith("is declared. Declared: parking, refunds, view, wine.")
    assert "1,006 declared words" in refusal_of(deployment, declare={"more": 1_001 * ["w"]})
    assert "With strict" in refusal_of(deployment, undeclare=["parking", "a2", "view", "refunds"])
    assert refusal_of(deployment, undeclare=["Parking", "a2"]) is None
    assert next_trainings_edits(deployment) == AspectEdits(
        declare={"view": ["view"], "refunds": refunds},
        undeclare=["old", "parking", "wine"],
        strict=True,
        themes=replace(declared, undeclare=["x", "y"]),
    )
