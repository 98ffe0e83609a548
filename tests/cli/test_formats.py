import csv
import gzip
import io
import json
import os
import threading
import time
from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from aspectstream.errors import CommandError
from aspectstream.files.reviews import open_reviews
from aspectstream.files.rows import MAX_ROW_LENGTH

HEADER = ["id", "product", "rating", "date", "review"]
ROWS = [
    [1, "Café Zoë", 5, date(2024, 3, 14), "Great soup, lovely staff."],
    [2, "Deli", 4.5, date(2024, 1, 2), 'The "best" crust; thin.\nRude waiter.'],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
EXPECTED = [(str(id_), item, rating, str(day), text) for id_, item, rating, day, text in ROWS]


def read(file):
    return [(review.id, review.item, review.rating, review.time, review.text) for review in file]


def texts(file):
    return [review.text for review in file]


def as_csv(rows=(HEADER, *ROWS), **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_json(value, **layout):
    return json.dumps(value, default=str, **layout)


def as_workbook(*, corner=0, **sheets):
    with Workbook(stream := io.BytesIO(), {"default_date_format": "dd/mm/yy", "in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner + number, corner, row)
    return stream.getvalue()


def as_parquet(table):
    pq.write_table(table, stream := io.BytesIO())
    return stream.getvalue()


SAVED = {
    "clean.csv": as_csv(),
    "semicolons.csv": as_csv(delimiter=";").replace("4.5", "4,5"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "excel.CSV": "\ufeffsep=;\r\n" + as_csv(delimiter=";", quoting=csv.QUOTE_ALL) + ";;;;\r\n",
    "old-mac.csv": as_csv().replace("\r\n", "\r"),
    "title.csv": "Reviews\n\nExported:,2024-04-01\n" + as_csv(),
    "reordered.csv": as_csv([[f" {name.upper()} " for name in HEADER[::-1]], *(row[::-1] for row in ROWS)]),
    "macos.csv": as_csv().replace("é", "e\u0301"),
    "no-break-spaces.csv": as_csv().replace(" ", "\xa0"),
    "unicode-text.txt": as_csv(delimiter="\t").encode("utf-16"),
    "big-endian.json": ("\ufeff" + as_json(RECORDS, ensure_ascii=False)).encode("utf-16-be"),
    "table.txt": as_csv(delimiter="\t"),
    "no-extension": as_csv(),
    "lines.json": "\n".join(map(as_json, RECORDS)),
    "array.json": as_json(RECORDS),
    "a-record-a-line.json": "[\n" + ",\n".join(map(as_json, RECORDS)) + "\n]",
    "indented.json": as_json(RECORDS, indent=2),
    "wrapped.json": as_json({"message": "ok", "tags": ["a"], "data": {"reviews": RECORDS}}),
    "any-key.json": as_json({"links": [{"rel": "next page"}] * 9, "page": {"guestVoices": RECORDS}, "note": "all ok"}),
    "commented.json": as_json({"comment": "Exported today", "reviews": RECORDS}),
    "pages.jsonl": "\n".join(as_json({"hits": [record], "text_count": 1}) for record in RECORDS),
    "pivot.xlsx": as_workbook(Pivot=[["review", "Count of rating"], [ROWS[0][4], 1]], Data=[HEADER, *ROWS]),
    "totals.xlsx": as_workbook(Totals=[["product", "reviews", "rating"], ["Deli", 1, 4.5]], Data=[HEADER, *ROWS]),
    "stray-cell.xlsx": as_workbook(Data=[HEADER, *ROWS, *[[]] * 50_000, [None] * 25 + ["x"]]),
    "jq.jsonl": "\n".join(as_json(record, indent=2) for record in RECORDS),
    "book.xlsx": as_workbook(Reviews=[HEADER, *ROWS]),
    "notes-first.xlsx": as_workbook(corner=2, Notes=[["Ask Ann"]], Empty=[], Data=[["March"], [], HEADER, *ROWS]),
    "table.parquet": as_parquet(pa.Table.from_pylist(RECORDS)),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_reviews_gzipped_or_not(file_of, name):
    content = SAVED[name].encode() if isinstance(SAVED[name], str) else SAVED[name]
    assert read(file_of(content, name)) == EXPECTED
    assert read(file_of(gzip.compress(content), f"{name}.gz")) == EXPECTED


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text("a ,;|\t\n\"'", max_size=12).map("So {} good".format), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(file_of, written, separator):
    content = as_csv([["comment", "stars"], *([text, 3] for text in written)], delimiter=separator)
    assert texts(file_of(content, "any.csv")) == written


def test_pipe_can_be_read_more_than_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[gzip.compress(as_csv().encode())]).start()
    file = open_reviews(pipe)
    assert read(file) == read(file) == EXPECTED


@pytest.mark.parametrize("name", ["reviews.txt", "reviews.csv"])
def test_lines_of_prose_are_a_review_each_commas_and_all(file_of, name):
    lines = ["Good food, bad wine", "[Edit] Fine", "Bad rating, time, place"]
    assert texts(file_of("\n\n".join(lines), name)) == lines


def test_one_column_keeps_its_text_whether_quoted_or_not(file_of):
    assert texts(file_of('Review\n"Good, hot"\nSlow, dear\n"Wow" is all\n', "one.csv")) == [
        "Good, hot",
        "Slow, dear",
        '"Wow" is all',
    ]


def test_first_row_of_a_file_without_a_header_is_a_review(file_of):
    file = file_of("5,The soup was very good\n1,The wine was far too warm\n", "bare.csv", rating_column="column 1")
    assert [review.rating for review in file] == [5, 1]


def test_stray_quote_swallows_no_row(file_of):
    content = 'stars,text\n5,"Best ever\n4,Fine\n3,"Two\nlines"\n2,"Fresh" it was not\n'
    assert texts(file_of(content, "typed.csv")) == ['"Best ever', "Fine", "Two\nlines", '"Fresh" it was not']


def test_rows_that_do_not_fit_the_header_are_named(file_of, caplog):
    file = file_of("text,stars\nGood, hot,5\nFine,4\ntext,stars\n,12\n", "typed.csv")
    assert texts(file) == ["Fine"]
    assert "line 2: 3 cells under a header of 2" in caplog.text
    assert "line 4: the header again" in caplog.text
    assert "1 of 4 rows have no text, and are left out; the first is line 5" in caplog.text


def test_rows_of_a_sheet_are_named_as_the_spreadsheet_numbers_them(file_of, caplog):
    file_of(as_workbook(corner=3, Data=[["text", "stars"], ["Fine", 4], [None, 5]]), "book.xlsx")
    assert "the first is row 6" in caplog.text


def test_two_sheets_of_reviews_need_the_flag(file_of):
    book = as_workbook(May=[HEADER, ROWS[0]], June=[HEADER, ROWS[1]])
    with pytest.raises(CommandError, match=r"May, June\. Give --sheet"):
        file_of(book, "book.xlsx")
    assert read(file_of(book, "book.xlsx", sheet="june")) == EXPECTED[1:]


@pytest.mark.parametrize(("encoding", "cause"), [("cp1252", "line 2 is not text in UTF-8"), ("utf-16-le", "kind")])
def test_encoding_without_a_mark_needs_the_flag(file_of, encoding, cause):
    with pytest.raises(CommandError, match=f"{cause}.*--encoding"):
        file_of(as_csv().encode(encoding), "old.csv")
    assert read(file_of(as_csv().encode(encoding), "old.csv", encoding=encoding)) == EXPECTED


def test_archive_is_not_taken_for_text(file_of):
    with pytest.raises(CommandError, match="Unpack it"):
        file_of(gzip.compress(b"reviews.csv\0\0" + as_csv().encode()), "reviews.tar.gz")


@pytest.mark.parametrize(
    ("name", "message"),
    [("book.xlsx", "as a workbook"), ("table.parquet", "as Parquet"), ("array.json", "not valid JSON after record 1")],
)
def test_file_cut_short_is_refused(file_of, name, message):
    with pytest.raises(CommandError, match=message):
        file_of(SAVED[name][:-30], name)


def test_workbook_that_unpacks_past_the_limit_is_refused(file_of, monkeypatch):
    monkeypatch.setattr("aspectstream.files.formats.workbook.MAX_UNPACKED_BYTES", 1_000)
    with pytest.raises(CommandError, match="the limit is 1,000"):
        file_of(SAVED["book.xlsx"], "book.xlsx")


@pytest.mark.parametrize(
    ("name", "row"), [("long.jsonl", '{{"text": "{}"}}'), ("long.csv", "{},5"), ("long.txt", "{}")]
)
def test_row_past_the_limit_is_skipped_alone(file_of, caplog, name, row):
    rows = [row.format(text) for text in ("Good", "a" * 2 * MAX_ROW_LENGTH, "Bad")]
    assert texts(file_of("text,stars\n" * (name == "long.csv") + "\n".join(rows), name)) == ["Good", "Bad"]
    assert "longer than 2,000,000 characters" in caplog.text


def test_what_pandas_writes_is_read(file_of):
    moment = pa.array([1_710_410_400_000_000_001], pa.timestamp("ns"))
    table = pa.table({"text": [b"Good"], "rating": [float("nan")], "time": moment, "seen": [datetime(2024, 1, 1)]})
    (review,) = file_of(as_parquet(table), "frame.parquet")
    assert (review.text, review.rating, review.time) == ("Good", None, "2024-03-14T10:00:00")
    assert review.meta == {"seen": "2024-01-01T00:00:00"}
    assert read(file_of('{"id": 7.0, "text": "NaN", "rating": NaN}')) == [("7", None, None, None, "NaN")]


@pytest.mark.parametrize(
    ("value", "message"),
    [('"' + "a" * 2 * MAX_ROW_LENGTH + '"', "a value longer than"), ("[" * 10_000, "more than 100 deep")],
    ids=["long", "deep"],
)
def test_json_array_past_a_limit_is_refused(file_of, value, message):
    with pytest.raises(CommandError, match=message):
        file_of(f'[{{"text": {value}}}]', "array.json")


@pytest.mark.parametrize("first", ["[1, 2]", "{", '{"text": "cut sh', "// exported today"])
def test_bad_first_line_costs_that_line_alone(file_of, first):
    assert texts(file_of(first + '\n{"text": "a"}\n{"text": "b"}\n')) == ["a", "b"]


@pytest.mark.parametrize(
    "frame", [{"text": {"0": "The soup was very good", "1": "Bad"}}, {key: {"review": "So good"} for key in "abc"}]
)
def test_json_with_no_array_of_records_is_refused_with_the_remedy(file_of, frame):
    with pytest.raises(CommandError, match="orient='records'"):
        file_of(as_json(frame), "frame.json")


def test_record_is_not_mistaken_for_a_wrapper_of_its_own_list(file_of):
    lines = [{"Review": "Too salty", "tags": ["a b"], "replies": [{"body": "We are sorry that you found it so"}]}] * 2
    assert texts(file_of("\n".join(map(as_json, lines)))) == ["Too salty"] * 2


def test_places_that_list_their_reviews_give_every_review_with_its_place(file_of):
    places = [
        {"title": "Deli", "rating": 4.1, "reviews": [{"text": "Good", "stars": 5}, {"text": "Bad", "stars": 1}]},
        {"title": "Closed", "reviews": []},
        {"title": "Bar", "reviews": [{"text": "Loud", "stars": 2, "rating": None}]},
    ]
    found = [(review.item, review.rating, review.text) for review in file_of(as_json(places), "places.json")]
    assert found == [("Deli", 5, "Good"), ("Deli", 1, "Bad"), ("Bar", 2, "Loud")]


def test_binary_ids_stay_distinct(file_of):
    ids = [bytes([0x80 + number % 100, number // 100]) * 6 for number in range(1_000)]
    file = file_of(as_parquet(pa.table({"id": ids, "text": ["Good"] * 1_000})), "ids.parquet")
    assert [review.id for review in file] == [each.hex() for each in ids]


def test_nanoseconds_are_read_at_any_depth(file_of):
    at, value = pa.timestamp("ns", "UTC"), 1_710_410_400_000_000_001
    kind = pa.struct({"seen": pa.list_(at), "by": pa.map_(pa.string(), at), "took": pa.duration("ns")})
    audit = pa.array([{"seen": [value], "by": [("ann", value)], "took": 1}], kind)
    (review,) = file_of(as_parquet(pa.table({"text": ["Good"], "audit": audit})), "nested.parquet")
    assert review.meta["audit"]["seen"] == ["2024-03-14T10:00:00Z"]


def test_workbook_that_would_fill_the_memory_is_refused_with_the_cause(file_of):
    with pytest.raises(CommandError, match="stray cell"):
        file_of(as_workbook(Data=[HEADER, *ROWS, *[[]] * 900_000, [None] * 99 + ["x"]]), "stray.xlsx")


def test_millions_of_empty_rows_cost_little_and_keep_the_line_numbers(file_of, caplog):
    content = gzip.compress(b"text,rating\nGood,5\n" + b",\r\n" * 10_000_000 + b"Bad,1\n,2\n", 1)
    started = time.process_time()
    assert texts(file_of(content, "empty.csv.gz")) == ["Good", "Bad"]
    assert time.process_time() - started < 5
    assert "line 10000004" in caplog.text


def test_file_is_not_read_again_once_it_is_open(file_of, tmp_path):
    file = file_of(as_csv(), "gone.csv")
    (tmp_path / "gone.csv").write_text("")
    assert read(file) == read(file) == EXPECTED


@pytest.mark.parametrize("chunk", [1, 7, 1 << 17])
def test_nan_in_a_json_array_is_missing_wherever_a_chunk_ends(file_of, monkeypatch, chunk):
    monkeypatch.setattr("aspectstream.files.source._CHUNK", chunk)
    written = ['Shows "NaN", then NaN] \\', "Infinity pool"]
    records = [{"text": text, "rating": float("nan"), "gain": [float("-inf")]} for text in written]
    file = file_of(as_json({"data": records}), "frame.json")
    assert [(each.text, each.rating, each.meta) for each in file] == [(t, None, {"gain": [None]}) for t in written]


@pytest.mark.parametrize("first", [["Too salty", '{"source": "web"}'], ["Response time", "web"], ["Ответили", "web"]])
def test_first_review_is_not_taken_for_a_surveys_second_header(file_of, first):
    file = file_of(as_csv([["review", "origin"], first, ["Good", first[1]], ["Bad", first[1]]]), "reviews.csv")
    assert texts(file) == [first[0], "Good", "Bad"]


@pytest.mark.parametrize("first", [{"text": None, "photos": []}, {"stars": 5, "tags": ["late night"]}])
def test_first_record_with_no_text_is_not_mistaken_for_a_wrapper(file_of, first):
    assert texts(file_of("\n".join(map(as_json, [first, {"text": "Good", "tags": ["a b"]}])))) == ["Good"]


@pytest.mark.parametrize("related", [[], [{"body": "Another guest wrote this"}]])
def test_review_that_lists_other_reviews_is_not_lost(file_of, related):
    records = [{"body": "Good", "related_reviews": related}, {"body": "Bad"}]
    assert texts(file_of(as_json(records), "reviews.json")) == ["Good", "Bad"]


def test_places_on_lines_of_their_own_give_every_review_with_its_place(file_of):
    places = [{"featured_reviews": [], "reviews": [{"text": "Good"}], "title": name} for name in ("Deli", "Bar")]
    assert [review.item for review in file_of("\n".join(map(as_json, places)))] == ["Deli", "Bar"]


def test_second_array_of_writing_is_named_however_long_the_first_is(file_of, caplog):
    content = as_json({"happy": [{"text": "Good", "tags": [1] * 100}] * 300, "angry": [{"text": "Bad"}]})
    assert file_of(content, "split.json").records == 300
    assert "the array 'angry' is passed over" in caplog.text


def test_one_column_whose_every_text_has_one_comma_is_not_split(file_of):
    assert texts(file_of("Review\n" + "Good food, bad wine\n" * 9, "one.csv")) == ["Good food, bad wine"] * 9


def test_tab_in_a_column_of_prose_costs_no_row(file_of):
    lines = ["Good food", "Slow\tservice", "Fine wine", "Bad"]
    assert texts(file_of("\n".join(lines), "one.csv")) == lines


@pytest.mark.parametrize("name", ["empty.csv", "empty.json", "empty.txt"])
def test_empty_file_gets_one_warning(file_of, caplog, name):
    assert file_of("", name).records == 0
    (message,) = caplog.messages
    assert "it has no rows" in message
