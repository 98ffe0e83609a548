import gzip
import json
import subprocess

import psutil
import pytest

REVIEW = {"id": "r-1", "text": "The food was tasty, but our waiter was not friendly.", "table": 7}


@pytest.fixture
def many(shell, sample):
    """A file of the sample repeated under new ids."""
    return lambda count: shell.write("many.jsonl", [sample[n % len(sample)] | {"id": str(n)} for n in range(count)])


def test_small_file_is_answered_by_the_starter_with_a_line_for_each_valid_row(shell):
    rows = [REVIEW, {"rating": 5}, {"id": "r-0", "deleted": True}, {"text": "Bon.", "lang": "fr"}]
    result = shell.run("analyze", shell.write("in.jsonl", rows))
    event, deletion, french = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 0
    assert "in.jsonl, line 2: not a valid review" in result.stderr
    assert [(each["target"]["text"], each["polarity"]) for each in event["opinions"]] == [
        ("food", "positive"),
        ("waiter", "negative"),
    ]
    assert (event["provisional"], event["meta"]) == (True, {"table": 7})
    assert deletion == rows[2]
    assert french["status"] == "unsupported_language"
    assert shell.files() == {"in.jsonl"}


def test_two_processes_write_the_same_events_in_the_same_order_as_one(shell, many):
    alone = shell.output("analyze", many(1_200), "--jobs", 1)
    assert shell.output("analyze", "many.jsonl", "--jobs", 2, "--out", "out.jsonl.gz") == ""
    assert gzip.decompress((shell.folder / "out.jsonl.gz").read_bytes()).decode() == alone
    assert [json.loads(line)["id"] for line in alone.splitlines()] == [str(n) for n in range(1_200)]


def test_large_file_is_learned_from(shell, many):
    events = shell.json_lines("analyze", many(2_000))
    assert len(events) == 2_000
    assert not any(event["provisional"] for event in events)


def test_closed_pipe_ends_it_quietly_and_leaves_no_process(shell, many, eventually, all_dead):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with shell.started("analyze", many(1_500), "--jobs", 2, **pipes) as process:
        assert json.loads(process.stdout.readline())["id"] == "0"
        children = psutil.Process(process.pid).children()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert len(children) >= 2
    eventually(lambda: all_dead(children), 5)
