import json
from unittest.mock import Mock

import pytest

from aspectstream.batch import pool
from aspectstream.batch.languages import held_by, switched_on
from aspectstream.commands.analyze import analyze
from aspectstream.files.options import RECOGNISE
from models.cache import FetchError
from models.languages import LANGUAGES
from streams.settings import load_settings
from tests.reviews import russian

ENGLISH, RUSSIAN = "The soup was cold and the waiter was rude.", "Суп был холодный, а официант был очень грубым."


def lines(*counted):
    texts = [text for count, text in counted for _ in range(count)]
    return "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    ("english", "others", "is_held"),
    [(0, 1, True), (1, 1, False), (20, 2, False), (20, 3, True), (300, 9, False), (300, 10, True), (12_000, 30, False)],
)
def test_language_is_held_by_a_file_from_a_least_number_and_share(file_of, english, others, is_held):
    assert ("ru" in held_by([file_of(lines((english, ENGLISH), (others, RUSSIAN)))])) == is_held


def test_one_review_is_enough_in_a_language_that_the_model_has_learned(file_of):
    assert held_by([file_of(lines((300, ENGLISH), (1, RUSSIAN)))], learned=["ru", "de"]) == ["en", "ru"]


def test_named_languages_are_the_only_ones(file_of):
    assert switched_on([file_of(lines((20, RUSSIAN)))], load_settings(languages="en")) == ["en"]


def test_failed_fetch_is_told_and_the_other_reviews_are_analysed(tmp_path, monkeypatch, caplog):
    from models.parsing import pipelines

    def fetch(language, honest=pipelines.fetch_pipeline):
        if language.code == "ru":
            raise FetchError("No route.")
        return honest(language)

    monkeypatch.setattr(pipelines, "fetch_pipeline", fetch)
    assert [event["status"] for event in analysed(tmp_path)] == ["ok"] * 3 + ["unsupported_language"] * 3
    assert "Going on without ru. No route." in caplog.messages


@russian
def test_mixed_file_is_answered_by_one_model_with_no_flag(tmp_path):
    events = analysed(tmp_path)
    assert {(event["lang"], event["model"]) for event in events} == {("en", "en-starter"), ("ru", "en-starter")}
    assert {event["opinions"][0]["aspect"]["id"] for event in events} == {"a1"}


def analysed(folder):
    (path := folder / "mixed.jsonl").write_text(lines((3, ENGLISH), (3, RUSSIAN)))
    analyze(path, load_settings(), RECOGNISE, models=[], out=folder / "out.jsonl", report=None, jobs=1)
    return list(map(json.loads, (folder / "out.jsonl").read_text().splitlines()))


@pytest.mark.parametrize(("jobs", "languages", "processes"), [(None, 2, 8), (None, 8, 2), (6, 8, 6)])
def test_many_languages_mean_fewer_processes_unless_their_number_is_given(monkeypatch, jobs, languages, processes):
    alive = []
    monkeypatch.setattr(pool, "default_jobs", lambda: 8)
    monkeypatch.setattr(pool, "spawn_child", lambda: alive.append(Mock()) or alive[-1])
    monkeypatch.setattr(pool, "kill_child", alive.remove)
    with pool.Pool(pool.AnalyzerRecipe(default_lang="en", pipelines={}), jobs) as started:
        started.expect([Mock(**{"stat.return_value.st_size": 10**9})])
        started.switch_on(list(LANGUAGES)[:languages])
        assert len(alive) == processes
