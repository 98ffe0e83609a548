"""How many reviews several exports make, sent one after another."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aspectstream.files.reviews import live_reviews

LONG = "The soup was hot, and it came with plenty of bread"


@pytest.fixture
def export(file_of):
    def make(header, rows, **options):
        return file_of("\n".join("\t".join(map(str, row)) for row in [header.split(), *rows]), "export.tsv", **options)

    return make


def total(*files):
    return len(list(live_reviews(files)))


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["Great!", "Slow", LONG]), min_size=2, max_size=12), st.data())
def test_export_sent_again_with_more_rows_in_any_order_counts_each_review_once(export, texts, data):
    old = export("review helpful_votes reply", [(text, 0, "") for text in texts[: len(texts) // 2]])
    grown = export("review helpful_votes reply", [(text, 3, "Thanks") for text in data.draw(st.permutations(texts))])
    assert total(old, grown) == len(texts)


@pytest.mark.parametrize(
    ("column", "one", "other"),
    [("author", "Ann", "Bob"), ("date", "2024-01-01", "2024-01-02"), ("product", "a", "b"), ("order_id", 71, 72)],
)
def test_two_people_who_write_the_same_in_two_exports_stay_two(export, column, one, other):
    assert total(export(f"review {column}", [("Great!", one)]), export(f"review {column}", [("Great!", other)])) == 2


def test_ids_do_not_depend_on_how_the_file_was_saved(export, file_of):
    table = export("Stars Review Date", [("5.0", "Café", "14/03/2024 10:00")])
    records = file_of('{"date": "2024-03-14T10:00:27", "review": "Cafe\u0301", "stars": 5}')
    assert [review.id for review in table] == [review.id for review in records]


def test_two_exports_numbered_from_one_do_not_overwrite_each_other(export):
    may = export("id review", enumerate([f"{LONG} in May", "Great!"], 1))
    june = export("id review", enumerate(["Great!", f"{LONG} in June"], 1))
    assert (total(may, june), total(may, june, may)) == (4, 4)
    assert [review.id for review in may] == ["1", "2"]
    assert [review.meta for review in may.with_content_ids()] == [{"original_id": "1"}, {"original_id": "2"}]


def test_export_numbered_afresh_counts_each_review_once(export):
    rows = [("Great!", "2024-01-02"), (LONG, "2024-01-01")]
    old, new = ([(n, *row) for n, row in enumerate(each, 1)] for each in (rows, [("Slow", "2024-01-03"), *rows]))
    assert total(export("id review date", old), export("id review date", new)) == 3


def test_ids_that_start_later_stay_as_the_export_grows(export):
    early, later = (export("id review", [(n, f"Good {n}") for n in range(5, end)]) for end in (7, 40))
    assert total(early, later) == 35


@pytest.mark.parametrize(("id_", "options"), [(1100, {}), ("r1", {}), (1, {"id_column": "id"})])
def test_real_id_makes_a_later_exports_row_an_edit(export, id_, options):
    files = [export("id review", [(id_, text)], **options) for text in ("Good", "Bad after all")]
    assert [(review.id, review.text) for review in live_reviews(files)] == [(str(id_), "Bad after all")]


def test_row_id_does_not_make_an_old_review_new(export):
    old, new = (export("row_id review", enumerate(texts, 1)) for texts in ([LONG], ["Slow", LONG]))
    assert total(old, new) == 2


def test_missing_id_does_not_let_two_numbered_exports_overwrite_each_other(export):
    files = [export("id review", [(1, f"{LONG} in {month}"), ("n/a", month)]) for month in ("May", "June")]
    assert total(*files) == 4
