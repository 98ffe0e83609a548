import csv
import errno
import io

import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from aspectstream.errors import CommandError
from aspectstream.files.opinions import OpinionRow, opinions_output

ROW = OpinionRow(
    "007", None, 4.5, "2024-03-04", "en", "en-1", "a1", "food", "negative", 0.9, "soup", 4, 8, "cold", "Ok"
)
FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "a;=1", 'a;"=1', "a\n=1", "＝1"]


def written(path, rows):
    with opinions_output(path) as write:
        write(rows)
    return path


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whatever_separator_the_spreadsheet_expects(tmp_path, name, separator):
    rows = [ROW._replace(id=text, item=text, sentence=text) for text in [*FORMULAS, "a,=1"]]
    text = written(tmp_path / name, rows).read_bytes().decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]


def test_ordinary_text_is_unchanged_in_csv(tmp_path):
    sentence = 'Café, "so-so"; 2+2=4'
    with written(tmp_path / "out.csv", [ROW._replace(sentence=sentence)]).open(encoding="utf-8-sig") as stream:
        (row,) = csv.DictReader(stream)
    assert (row["id"], row["item"], row["rating"], row["sentence"]) == ("007", "", "4.5", sentence)


@pytest.mark.parametrize("sentence", ["=1+1", "{=1+1}", "<r>A & B</r>", "a\x01b"])
def test_workbook_holds_text_as_text_and_numbers_as_numbers(tmp_path, sentence):
    book = CalamineWorkbook.from_path(written(tmp_path / "out.xlsx", [ROW._replace(sentence=sentence)]))
    _, row = book.get_sheet_by_name("opinions", load_merged_cells=False).to_python()
    assert row == list(ROW._replace(item="", sentence=sentence))


@pytest.mark.parametrize("rows", [[], [ROW, ROW._replace(rating=5, target=None, target_start=None, sentence="=1")]])
def test_parquet_holds_the_rows_as_they_are(tmp_path, rows):
    table = pq.read_table(written(tmp_path / "out.parquet", rows))
    assert table.column_names == list(OpinionRow._fields)
    assert table.to_pylist() == [row._asdict() for row in rows]


def test_name_of_a_kind_that_is_not_written_is_refused(tmp_path):
    with pytest.raises(CommandError, match="--report"):
        opinions_output(tmp_path / "out.html")


def test_sentence_too_long_for_a_cell_is_marked_as_cut_though_an_emoji_counts_twice(tmp_path):
    book = CalamineWorkbook.from_path(written(tmp_path / "out.xlsx", [ROW._replace(sentence="😋" * 20_000)]))
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][-1] == "😋" * 16_383 + "…"


def test_disk_that_fills_while_a_workbook_is_packed_is_reported_and_leaves_no_file(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("zipfile.ZipFile.write", full)
    with pytest.raises(CommandError, match=r"Cannot write .*No space left"):
        written(tmp_path / "out.xlsx", [ROW])
    assert not list(tmp_path.iterdir())
