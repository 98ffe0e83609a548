import csv
import gzip
import json
import subprocess

import psutil
import pytest

from aspectstream.batch.adaptation import Adaptation, adapt_to
from aspectstream.commands.analyze import analyze
from aspectstream.errors import CommandError
from aspectstream.files.options import RECOGNISE
from aspectstream.files.reviews import open_reviews
from models.review import Review
from streams.settings import load_settings

REVIEW = {"id": "r-1", "text": "The food was tasty, but our waiter was not friendly.", "table": 7}


@pytest.fixture
def many(shell, sample):
    """A file of the sample repeated under new ids."""
    return lambda count: shell.write("many.jsonl", [sample[n % len(sample)] | {"id": str(n)} for n in range(count)])


def test_small_file_is_answered_by_the_starter_with_a_line_for_each_valid_row(shell):
    rows = [REVIEW, {"rating": 5}, {"id": "r-0", "deleted": True}, {"text": "Bon.", "lang": "fr"}]
    rows.append({"text": "Очень вкусный суп, но официант был грубым."})
    piped = "".join(json.dumps(row) + "\n" for row in rows)
    result = shell.run("analyze", "-", stdin=piped, env={"PYTHONPROFILEIMPORTTIME": "1"})
    event, deletion, french, _ = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 0
    assert "standard input, line 2: not a valid review" in result.stderr
    assert [(each["target"]["text"], each["polarity"]) for each in event["opinions"]] == [
        ("food", "positive"),
        ("waiter", "negative"),
    ]
    assert (event["provisional"], event["meta"]) == (True, {"table": 7})
    assert deletion == rows[2]
    assert french["status"] == "unsupported_language"
    assert "unsupported_language: 2 (fr 1, ru 1). To read those in fr,ru too, give --languages fr,ru." in result.stderr
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "spacy" in imported
    assert not imported & {"pyarrow", "python_calamine", "xlsxwriter", "trainer.training"}
    assert not shell.files()


def test_table_and_report_hold_each_reviews_last_version(shell, caplog):
    caplog.set_level("INFO")
    edited = REVIEW | {"text": "The soup was bland."}
    rows = [REVIEW, {"id": "r-2", "text": "Lovely wine."}, edited, {"id": "r-2", "deleted": True}, {"text": ""}]
    path, out, report = (shell.folder / name for name in (shell.write("in.jsonl", rows), "out.csv", "report.html"))
    analyze(path, load_settings(), RECOGNISE, models=[], out=out, report=report, jobs=1)
    (row,) = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert (row["id"], row["target"], row["cues"], row["polarity"]) == ("r-1", "soup", "bland", "negative")
    assert f"Reviews with no opinion, and so no row in {out}: 1" in caplog.messages
    assert report.read_text().lower().startswith("<!doctype html>")


def test_second_model_is_refused_with_the_way_to_join_them(tmp_path):
    with pytest.raises(CommandError, match="train FILE --previous one --previous two"):
        analyze(tmp_path / "in", load_settings(), RECOGNISE, models=["one", "two"], out=None, report=None, jobs=1)


def test_learning_parses_only_a_sample_that_the_languages_share(shell, monkeypatch):
    sampled = []
    monkeypatch.setattr("aspectstream.batch.adaptation._learn", lambda reviews, *_: sampled.extend(reviews))
    rows = [{"id": n, "text": "Ok", "lang": "ru" if n % 110 else "en"} for n in range(3_300)]
    file = open_reviews(shell.folder / shell.write("mixed.jsonl", rows))
    adapt_to(file, ["en", "ru"], None, load_settings(corpus_reviews=100))
    assert [review.lang for review in sampled] == ["en"] * 30 + ["ru"] * 70
    assert max(int(review.id) for review in sampled if review.lang == "ru") > 3_000


def test_two_processes_write_the_same_events_in_the_same_order_as_one(shell, many):
    path, out = shell.folder / many(1_000), shell.folder / "alone.jsonl"
    analyze(path, load_settings(), RECOGNISE, models=["starter"], out=out, report=None, jobs=1)
    alone = out.read_text()
    assert shell.output("analyze", "many.jsonl", "--model", "starter", "--jobs", 2, "--out", "out.jsonl.gz") == ""
    assert gzip.decompress((shell.folder / "out.jsonl.gz").read_bytes()).decode() == alone
    assert [json.loads(line)["id"] for line in alone.splitlines()] == [str(n) for n in range(1_000)]


@pytest.mark.slow
def test_large_file_is_learned_from_alike_by_one_process_and_two(shell, many):
    events = shell.json_lines("analyze", many(600), "--jobs", 1)
    assert len(events) == 600
    assert not any(event["provisional"] for event in events)
    assert any(opinion["theme"] for event in events for opinion in event["opinions"])
    assert shell.json_lines("analyze", "many.jsonl", "--jobs", 2) == events


def test_learning_sample_holds_the_latest_reviews(shell, monkeypatch):
    sampled = []
    monkeypatch.setattr("aspectstream.batch.adaptation._learn", lambda reviews, *_: sampled.extend(reviews))
    rows = [{"id": n, "text": "Ok", "time": "2024-05-01" if n % 100 else "2025-01-01"} for n in range(5_000)]
    file = open_reviews(shell.folder / shell.write("in.jsonl", rows))
    adapt_to(file, ["en"], None, load_settings(corpus_reviews=100))
    assert {str(n) for n in range(0, 5_000, 100)} <= {review.id for review in sampled}
    assert len(sampled) <= 1_600


def test_closed_pipe_ends_it_quietly_and_leaves_no_process(shell, many, eventually, all_dead):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with shell.started("analyze", many(1_500), "--model", "starter", "--jobs", 2, **pipes) as process:
        assert json.loads(process.stdout.readline())["id"] == "0"
        children = psutil.Process(process.pid).children()
        process.stdout.close()
        assert process.stderr.read().count(b"\n") == 1  # how the file is read
    assert len(children) >= 2
    eventually(lambda: all_dead(children), 5)


def test_other_version_of_a_sampled_review_is_parsed_anew():
    sampled, edited = Review(id="1", text="Good soup."), Review(id="1", text="Cold soup, after all.")
    adapted = Adaptation(sample={"1": (sampled, b"its parse")})

    assert [adapted.with_parse(each)[1] for each in (edited, sampled)] == [None, b"its parse"]
