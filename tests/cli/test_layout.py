import json

import pytest

from aspectstream.errors import CommandError
from aspectstream.files.records import encode_record
from models.review import decode_review


@pytest.fixture
def with_column(file_of):
    def read(name, values, **options):
        rows = "".join(f"Good {number}\t{value}\n" for number, value in enumerate(values))
        return list(file_of(f"review\t{name}\n{rows}", "reviews.tsv", **options))

    return read


@pytest.mark.parametrize(
    ("record", "choice"),
    [
        (
            {"overall": 5.0, "reviewTime": "09 4, 2015", "reviewerID": "u", "asin": "B1", "reviewText": "Good"}
            | {"summary": "Five Stars", "unixReviewTime": 1441324800},
            "text = reviewText, rating = overall (1 to 5), time = unixReviewTime, item = asin",
        ),
        (
            {"review_id": "r", "user_id": "u", "business_id": "b", "stars": 4, "text": "Good", "date": "2014-10-11"},
            "text = text, rating = stars (1 to 5), time = date, item = business_id, id = review_id",
        ),
        (
            {"Review Date": "March 4, 2024", "Review Text": "Good", "Rating": "50"},
            "text = Review Text, rating = Rating (10 to 50), time = Review Date",
        ),
        ({"Отзыв": "Вкусно", "Оценка": 5, "Язык": "ru"}, "text = Отзыв, rating = Оценка (1 to 5), lang = Язык"),
        (
            {"author": {"stars": 2}, "review": {"body": "Good", "stars": 4}, "product": {"id": 7}},
            "text = review.body, rating = review.stars (1 to 5), item = product.id",
        ),
        ({"Name": "Ann Lee", "How was it?": "It was all very good", "language": "English"}, "text = How was it?"),
    ],
)
def test_columns_are_recognised_and_the_choice_is_printed(file_of, caplog, record, choice):
    caplog.set_level("INFO")
    assert file_of(json.dumps(record)).records == 1
    assert caplog.messages[0].endswith(f"JSON Lines; {choice}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "id,stars,note_1\n1,5,ok",
            r"no column that looks like review text \(columns: id, stars, note_1\).*--text-col",
        ),
        ("review,comment\nGood,Thanks", r"several columns .* \(review, comment\).*--text-column"),
        ("text,text\nGood,Bad", "several columns"),
        ("text,date\nGood,01/02/2024", r"'01/02/2024' in line 2\. Give --date-order"),
        ("text,date\nGood,13/02/2024\nBad,02/13/2024", "both day-first and month-first"),
        ("text,score\nGood,1\nBad,0", "from 0 to 1.*--rating-scale"),
        ("text,score\nGood,17\nBad,3", "from 3 to 17.*--rating-scale"),
    ],
)
def test_ambiguous_file_is_refused_with_the_cause_and_the_flag(file_of, content, message):
    with pytest.raises(CommandError, match=message):
        file_of(content, "reviews.csv")


def test_flags_override_and_a_displaced_column_survives_being_sent(file_of):
    options = {"text_column": "Body", "rating_scale": "0-20", "date_order": "mdy", "item_column": "none"}
    (review,) = file_of("text,body,score,date,item\nTitle,Good,15,01/02/24,x", "reviews.csv", **options)
    assert (review.text, review.rating, review.time, review.item) == ("Good", 4, "2024-01-02", None)
    assert review.meta == {"original_text": "Title", "original_item": "x"}
    assert decode_review(encode_record(review), fallback_id="") == review


def test_own_format_keeps_its_text_and_other_fields_untouched_and_is_not_refused_for_them(file_of, caplog):
    other = {"score": 0.3, "date": "01/02/2024", "product": " x ", "review": "n/a", "user": {"id": [1.0, None]}}
    (review,) = file_of(json.dumps({"text": " Cafe\u0301 ", **other}))
    assert (review.text, review.rating, review.time, review.meta) == (" Cafe\u0301 ", None, None, other)
    assert "--rating-scale" in caplog.text
    assert "--date-order" in caplog.text


def test_own_field_that_first_appears_late_is_read(file_of):
    *_, last = file_of(
        '{"text": "a", "date": "2020-01-01"}\n' * 600 + '{"text": "b", "rating": 2, "time": "2024-01-02"}'
    )
    assert (last.rating, last.time, last.meta) == (2, "2024-01-02", {})


@pytest.mark.parametrize(
    ("name", "values", "stars"),
    [
        ("rating", ["1", "4,5", "5.0", "３", "n/a", ""], [1, 4.5, 5, 3, None, None]),
        ("rating", ["4/5", "2.0 out of 5 stars", "★★★☆☆", "1 star", "FIVE"], [4, 2, 3, 1, 5]),
        ("rating", [1, 10, 7], [1, 5, 3.67]),
        ("rating", [0, 10, 8], [1, 5, 4.2]),
        ("rating", [10, 30, 50], [1, 3, 5]),
        ("rating", [20, 80, 100], [1, 4, 5]),
        ("rating", [0, 75, 100], [1, 4, 5]),
        ("rating", ["1/10", "4/10"], [1, 2.33]),
        ("Rating (1-10)", [1, 4], [1, 2.33]),
        ("rating", [4] * 600 + [10] * 600, [2.33] * 600 + [5] * 600),
    ],
)
def test_ratings_become_stars(with_column, caplog, name, values, stars):
    assert [review.rating for review in with_column(name, values)] == stars
    assert not caplog.messages


def test_slip_in_a_rating_costs_that_rating_alone_and_is_named(with_column, caplog):
    reviews = with_column("stars", [5, 55, 0, "lots", 2, 3])
    assert [review.rating for review in reviews] == [5, None, None, None, 2, 3]
    assert reviews[1].meta == {"stars": "55"}
    assert "line 3: '55' is not on the scale of 1 to 5, which --rating-scale sets" in caplog.text
    assert "line 5: 'lots' is not a rating" in caplog.text


def test_one_date_anywhere_in_the_file_settles_the_order_of_all(with_column):
    assert with_column("date", ["01/02/2024"] * 600 + ["13/02/2024"])[0].time == "2024-02-01"
    assert with_column("date", ["01/02/2024", "2/13/2024"])[0].time == "2024-01-02"
    assert with_column("date", ["01.02.2024"])[0].time == "2024-02-01"


def test_id_that_different_texts_share_is_not_used_unless_named(with_column, caplog):
    assert len({review.id for review in with_column("id", ["p1", "p1", "p2"])}) == 3
    assert "--id-column id" in caplog.text
    assert [review.id for review in with_column("id", ["p1", "p1"], id_column="id")] == ["p1", "p1"]


def test_wild_rating_in_own_format_sets_no_scale(file_of, caplog):
    assert [review.rating for review in file_of('{"text": "a", "rating": 4}\n{"text": "b", "rating": 99}')] == [4, None]
    assert "line 2: '99' is not on the scale of 1 to 5" in caplog.text
