import os

import pytest

from models.cache import cache_dir


@pytest.fixture
def without_maven(tmp_path_factory, redis_url):
    """Variables for a machine whose cache lacks Kafka and whose Maven cannot reach its repository."""
    folder = tmp_path_factory.mktemp("offline")
    for entry in cache_dir().iterdir():
        if entry.is_dir() and not entry.name.startswith("kafka"):
            (folder / entry.name).symlink_to(entry)
    (folder / "mvn").write_text("#!/bin/sh\necho '[ERROR] Could not transfer artifact'\nexit 1\n")
    (folder / "mvn").chmod(0o755)
    return {"ASPECTSTREAM_CACHE_DIR": str(folder), "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.slow
def test_demo_shows_events_a_retrain_the_swap_and_a_table_then_cleans_up(shell):
    (shell.folder / "tmp").mkdir()
    output = shell.output("demo", env={"TMPDIR": str(shell.folder / "tmp"), "ASPECTSTREAM_REDIS": "unix:///nowhere"})
    before, after = output.split("The new model is swapped in")
    assert "en-starter" in before
    assert "Trained en-1" in before
    assert "· en-1" in after
    assert after.split("criticised")[1].count("%") >= 3  # A row for each aspect.
    assert shell.files() == {"tmp"}
    assert not list((shell.folder / "tmp").iterdir())


def test_without_maven_run_names_the_kafka_flag(shell, without_maven):
    message = shell.error("run", "--port", 0, env=without_maven)
    assert "Could not transfer artifact" in message
    assert "--kafka" in message


@pytest.mark.slow
def test_without_maven_demo_goes_on_with_the_mock_and_says_so(shell, without_maven):
    elsewhere = {"XDG_CACHE_HOME": str(shell.folder / "default-cache")}
    result = shell.run(
        "demo", shell.write("one.jsonl", [{"text": "The soup was tasty."}]), env=without_maven | elsewhere
    )
    assert result.returncode == 0, result.stderr
    assert "mock cluster" in result.stderr
    assert "soup: tasty" in result.stdout
    assert "The starter goes on serving" in result.stdout
    assert not (shell.folder / "default-cache" / "aspectstream").exists()  # Its worker uses the cache that was named.


def test_demo_of_reviews_in_a_language_that_is_left_off_is_refused(shell):
    message = shell.error("demo", "--lang", "ru", env={"ASPECTSTREAM_LANGUAGES": "ru"})
    assert "the sample is in en, which is not switched on" in message
