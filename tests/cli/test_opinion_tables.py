import csv
import errno
import io
from collections import Counter

import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from aspectstream.errors import CommandError
from aspectstream.files.opinion_rows import MOST_META_COLUMNS, OpinionColumns, OpinionRow
from aspectstream.files.opinions import opinions_output
from dashboard.store import Store
from tests.dashboard import recount
from tests.dashboard.browser.events import event
from tests.dashboard.sequences import History

REVIEW = ("007", None, 4.5, "2024-03-04", "en", "en-1")
ROW = OpinionRow(*REVIEW, "a1", "food", "negative", 0.9, "soup", 4, 8, "cold", "Ok", "2024-03", "negative", 0.5, "a2")
ROW = ROW._replace(overall=0, theme_id="t1", theme="cold soup", theme_stars_lost=0.5, theme_found_as="t2")
FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "a;=1", 'a;"=1', "a\n=1", "＝1"]


def written(path, rows, columns=OpinionRow._fields):
    with opinions_output(path) as begin, begin(columns) as write:
        write(rows)
    return path


def table_of(path, events, info=None, **options):
    table = OpinionColumns.of(events, info, **options)
    return written(path, [row for each in events for row in table.rows(each)], table.columns)


@pytest.mark.parametrize("seed", range(3))
def test_pivot_of_the_table_gives_the_numbers_of_the_page(tmp_path, seed):
    history = History(seed, ids=60).advance(150)
    history.corrections.clear()
    for _ in range(200):
        history._rescore()  # as in a file, one model reads all
    silent = event("silent", "", rating=2, version=2)
    with Store(None) as store:
        history.play(store)
        store.add([silent])
        months = store.ask("months", {"where": ["version:2"]})
        themes = store.ask("themes", {"where": ["version:2"]}).themes
    page = {
        (row.month, aspect, name): getattr(counts, name)
        for row in months
        for aspect, counts in row.aspects.items()
        for name in counts.__struct_fields__
        if getattr(counts, name)
    }
    page |= {(row.month, name): getattr(row, name) for row in months for name in ("reviews", "rated", "stars")}
    pivot, events = Counter(), [*recount.latest_events(history), silent]
    rows = pq.read_table(table_of(tmp_path / "t.parquet", events, history.info, all_reviews=True)).to_pylist()
    for row in (row for row in rows if row["meta.version"] == "2"):
        pivot[row["month"], "reviews"] += row["reviews"] or 0
        pivot[row["month"], "rated"] += row["stars"] is not None
        pivot[row["month"], "stars"] += row["stars"] or 0
        if row["mention"]:
            pivot[row["month"], row["aspect_id"] or "~_"[row["overall"]], row["mention"]] += 1
            pivot[row["month"], row["aspect_id"], "stars_lost"] += row["stars_lost"] or 0
    assert page and +pivot == pytest.approx(+Counter(page), abs=1e-4)
    assert themes
    for theme in themes:
        own = [row for row in rows if row["meta.version"] == "2" and row["theme_id"] == theme.id]
        assert len({row["id"] for row in own}) == theme.reviews
        assert sum(row["theme_stars_lost"] or 0 for row in own) == pytest.approx(theme.stars_lost, abs=1e-4)


def test_meta_is_kept_whole_and_its_names_are_no_formulas(tmp_path):
    common = {"user": {"age": 30}, "tags": ["a", "b"], "x,=1": "y" * 300}
    common |= {f"c{place}": place for place in range(MOST_META_COLUMNS - len(common))}
    events = [event("1", "a1-", rare=True, **common), event("2", "a1-", **common)]
    with table_of(tmp_path / "out.csv", events).open(encoding="utf-8-sig") as stream:
        first, second = csv.DictReader(stream)
    assert (first["meta.user.age"], first["meta.tags"], first["meta.x,'=1"]) == ("30", '["a","b"]', "y" * 300)
    assert (first["meta"], second["meta"]) == ('{"rare":true}', "")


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
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][14] == "😋" * 16_383 + "…"


def test_disk_that_fills_while_a_workbook_is_packed_is_reported_and_leaves_no_file(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("zipfile.ZipFile.write", full)
    with pytest.raises(CommandError, match=r"Cannot write .*No space left"):
        written(tmp_path / "out.xlsx", [ROW])
    assert not list(tmp_path.iterdir())
