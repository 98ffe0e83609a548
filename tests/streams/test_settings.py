from datetime import timedelta
from pathlib import Path

import pytest

from models.cache import cache_dir
from streams.settings import SettingsError, load_settings


@pytest.fixture
def config(tmp_path):
    return tmp_path / "aspectstream.toml"


def test_flags_beat_variables_which_beat_the_file(config, monkeypatch):
    config.write_text("port = 1\npartitions = 1\nretrain_every = 1")
    monkeypatch.setenv("ASPECTSTREAM_CONFIG", str(config))
    monkeypatch.setenv("ASPECTSTREAM_PORT", "2")
    monkeypatch.setenv("ASPECTSTREAM_PARTITIONS", "2")
    settings = load_settings(port=0, partitions=None)
    assert (settings.port, settings.partitions, settings.retrain_every) == (0, 2, 1)


def test_variables_hold_lists_tables_and_durations(monkeypatch):
    monkeypatch.setenv("ASPECTSTREAM_LANGUAGES", "ru, en")
    monkeypatch.setenv("ASPECTSTREAM_PIPELINES", '{"en": "my_pipeline"}')
    monkeypatch.setenv("ASPECTSTREAM_RETRAIN_INTERVAL", "90")
    monkeypatch.setenv("ASPECTSTREAM_RETENTION", "P30D")
    monkeypatch.setenv("ASPECTSTREAM_RATING_SCALE", "0,10")
    settings = load_settings()
    assert settings.served_languages == ("en", "ru")
    assert settings.rating_scale == (0, 10)
    assert settings.pipelines == {"en": "my_pipeline"}
    assert (settings.retrain_interval, settings.retention) == (timedelta(seconds=90), timedelta(days=30))


def test_cache_folder_in_the_file_moves_the_downloads(config, monkeypatch):
    monkeypatch.setenv("ASPECTSTREAM_CACHE_DIR", "")
    config.write_text(f'cache_dir = "{config.parent}"')
    load_settings(config)
    assert cache_dir() == config.parent


def test_misspelt_key_in_the_file_is_named(config):
    config.write_text("retrain_evry = 5")
    with pytest.raises(SettingsError, match="retrain_evry"):
        load_settings(config)


def test_events_cannot_be_sent_back_to_the_reviews_topic():
    with pytest.raises(SettingsError, match="same name"):
        load_settings(events_topic="reviews")


def test_password_appears_in_neither_errors_nor_repr():
    with pytest.raises(SettingsError, match="redis") as raised:
        load_settings(redis="reddis://:hunter2@localhost")
    assert "hunter2" not in str(raised.value) + repr(load_settings(redis="redis://:hunter2@localhost"))


@pytest.mark.parametrize(
    "url",
    [
        *(f"redis://me:hun{mark}ter@localhost:6379/0" for mark in "/?#[]℀"),
        *(f"redis://hun:123{mark}ter@localhost" for mark in "/?#"),
        "redis://:/hunter@localhost",
        "redis://me:hunter",
        "unix://:hun/ter@/run/redis.sock",
    ],
)
def test_password_that_breaks_its_url_is_answered_with_the_remedy_and_never_quoted(url):
    with pytest.raises(SettingsError, match="/ as %2F") as raised:
        load_settings(redis=url)
    assert "hun" not in str(raised.value)


@pytest.mark.parametrize(
    "url",
    ["redis://:a%2Fb@c@[::1]:6379/0", "rediss://localhost?password=a@b", "unix://:ab@/run/redis@1.sock?db=1"],
)
def test_url_with_a_whole_password_is_accepted(url):
    assert load_settings(redis=url).redis == url


def test_password_in_kafkas_address_is_refused_before_it_can_be_logged():
    with pytest.raises(SettingsError, match="kafka: write it as HOST:PORT"):
        load_settings(kafka="me:hunter@localhost:9092")


def test_settings_file_may_have_a_byte_order_mark_and_paths_from_the_home_folder(tmp_path):
    (path := tmp_path / "settings.toml").write_text('data_dir = "~/data"\naspects = "~/a.toml"', encoding="utf-8-sig")
    settings = load_settings(path)
    assert (settings.data_dir, settings.aspects) == (Path.home() / "data", Path.home() / "a.toml")


@pytest.mark.parametrize(("name", "form"), [("kafka", "HOST:PORT"), ("redis", "redis://HOST:PORT")])
def test_address_of_the_wrong_form_is_answered_with_the_right_one(name, form):
    with pytest.raises(SettingsError, match=f"{name}: write it as {form}"):
        load_settings(**{name: "localhost"})


def test_rating_scale_needs_two_different_ends():
    with pytest.raises(SettingsError, match="the worst rating, then the best"):
        load_settings(rating_scale=(5, 5))
