import socket
from importlib.metadata import version

import pytest

from aspectstream.local.ports import LOOPBACK


def test_help_lists_every_command_and_loads_no_heavy_library(shell):
    result = shell.run("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    for command in ("demo", "run", "worker", "trainer", "produce", "tail", "status", "train", "analyze"):
        assert f"\n  {command} " in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "spacy", "faust", "pydantic", "confluent_kafka"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("analyze missing.jsonl", "missing.jsonl: No such file"),
        ("analyze one.jsonl --lang xx", "no language 'xx'. Choose from: en"),
        ("analyze one.jsonl --model one.jsonl", "one.jsonl is not a usable model"),
        ("analyze one.jsonl --model en-1", "There is no model en-1"),
        ("analyze one.jsonl --report report.pdf", "must end in .html"),
        ("analyze one.jsonl --out nowhere/out.jsonl", "Cannot write nowhere/out.jsonl"),
        ("analyze one.jsonl --out one.jsonl", "is also an input"),
        ("analyze one.jsonl --text-column body", "no column 'body' for --text-column"),
        ("train one.jsonl --out model", "Cannot train"),
        ("train one.jsonl --out model --labels one.jsonl", "holds no labels"),
        ("produce one.jsonl", "No system is running"),
        ("status", "--http"),
        ("status --http 127.0.0.1", "is not a worker's address"),
        ("worker", "--kafka"),
        ("trainer", "--redis"),
        ("run --retrain-every 0", "retrain_every"),
        ("run --data-dir one.jsonl", "a folder is needed"),
        ("run --config missing.toml", "missing.toml"),
    ],
)
def test_mistake_gets_one_message_and_leaves_no_file(shell, arguments, message):
    shell.write("one.jsonl", [{"text": "Good food."}])
    assert message in shell.error(*arguments.split())
    assert shell.files() == {"one.jsonl"}


@pytest.fixture
def own_port():
    """Bound, so that it is nobody else's, and refusing connections."""
    with socket.socket() as held:
        held.bind((LOOPBACK, 0))
        yield held.getsockname()[1]


def test_flag_beats_variable_which_beats_file(shell):
    (shell.folder / "settings.toml").write_text('data_dir = "from-file"')
    status = ("status", "--config", "settings.toml")
    assert "from-file" in shell.error(*status, env={"ASPECTSTREAM_DATA_DIR": ""})
    assert "from-variable" in shell.error(*status, env={"ASPECTSTREAM_DATA_DIR": "from-variable"})
    assert "from-flag" in shell.error(*status, "--data-dir", "from-flag", env={"ASPECTSTREAM_DATA_DIR": "other"})


def test_stopped_system_is_reported(shell, own_port):
    shell.write("one.jsonl", [{"text": "Good food."}])
    assert "Connection refused" in shell.error("produce", "one.jsonl", "--kafka", f"{LOOPBACK}:{own_port}")
    assert "Is a worker running?" in shell.error("status", "--http", f"http://{LOOPBACK}:{own_port}")


def test_run_refuses_a_port_that_is_taken(shell, own_port):
    assert "--port 0" in shell.error("run", "--port", own_port)


def test_cache_that_cannot_be_made_is_reported_with_its_setting(shell):
    (shell.folder / "settings.toml").write_text('cache_dir = "models.py/cache"')
    message = shell.error("prefetch", "--config", "settings.toml", env={"ASPECTSTREAM_CACHE_DIR": ""})
    assert "models.py/cache: Not a directory. ASPECTSTREAM_CACHE_DIR names another" in message


def test_version_is_the_installed_one(shell):
    assert shell.output("--version") == f"aspectstream {version('aspectstream')}\n"


def test_users_own_models_file_is_not_imported_even_from_the_front_of_the_path(shell):
    assert shell.output("schema", "review", env={"PYTHONPATH": "."})
