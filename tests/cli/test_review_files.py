import gzip

import pytest

from aspectstream.errors import CommandError
from aspectstream.files.output import atomic_output
from aspectstream.files.records import encode_record
from aspectstream.files.reviews import live_reviews
from models.review import decode_review


def test_bad_rows_are_named_by_line_and_cause_and_the_rest_are_read(file_of, caplog):
    file = file_of(b'{"text": "a"}\n\n{"text": 5}\n{"text": "\xff"}\n{"text": "b"}')
    assert [review.text for review in file] == ["a", "b"]
    assert "line 3: not a valid review: Expected `str`, got `int` - at `$.text`" in caplog.messages[0]
    assert "line 4: not text in UTF-8" in caplog.messages[1]
    assert "skipping 2 of 4 rows" in caplog.messages[2]


def test_file_with_only_bad_rows_gets_one_message(file_of, caplog):
    with pytest.raises(CommandError, match=r"no valid review\. Read as JSON Lines, line 1: not a JSON object"):
        file_of(b"Good\nBad\n")
    assert not caplog.messages


def test_file_saved_on_windows_is_read(file_of):
    assert [review.text for review in file_of(b'\xef\xbb\xbf{"text": "a"}\r\n{"text": "b"}\r\n')] == ["a", "b"]


def test_gzipped_file_is_read_unless_it_is_cut_short(file_of):
    zipped = gzip.compress(b'{"text": "a"}\n' * 100)
    assert file_of(zipped, "whole.jsonl.gz").records == 100
    with pytest.raises(CommandError, match="not a whole gzip file"):
        file_of(zipped[:-10], "cut.jsonl.gz")


def test_live_reviews_are_the_last_versions_across_files(file_of, caplog):
    first = file_of(b'{"id": 1, "text": "old"}\n{"id": 2, "text": "gone"}\n{"id": 3, "deleted": true}', "1.jsonl")
    second = file_of(b'{"id": 1, "text": "new"}\n{"id": 2, "deleted": true}\n{"id": 3, "text": "back"}', "2.jsonl")
    assert [review.text for review in live_reviews([first, second])] == ["new", "back"]
    assert "same id: 3" in caplog.text


@pytest.mark.parametrize(
    "raw",
    [
        b'{"text": "ok", "rating": 4.5, "meta": {"a": [1]}, "note": null, "targets": [{"start": 0, "end": 2}]}',
        b'{"id": "r", "deleted": true}',
    ],
)
def test_record_survives_being_sent(raw):
    record = decode_review(raw, fallback_id="row")
    assert decode_review(encode_record(record), fallback_id="offset") == record


def test_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    out = tmp_path / "out"
    out.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_output(out) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [out]
    assert out.read_text() == "old"


def test_private_file_stays_private_when_it_is_written_again(tmp_path):
    (out := tmp_path / "out").touch(mode=0o600)
    with atomic_output(out) as stream:
        stream.write(b"new")
    assert (out.read_text(), out.stat().st_mode & 0o777) == ("new", 0o600)
