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
            "text = summary + reviewText, rating = overall (1 to 5), time = unixReviewTime, item = asin",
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
        (
            {"RESPONSEID": "R_1", "collector_id": 4, "StartDate": "2024-01-01", "RecordedDate": "2024-01-02"}
            | {"store_name": "Deli", "CUSTOMERFEEDBACK": "Good", "scraped_at": "2025-01-01"},
            "text = CUSTOMERFEEDBACK, time = RecordedDate, item = store_name, id = RESPONSEID",
        ),
        (
            {"id": {"label": "7"}, "content": {"label": "Good"}, "im:rating": {"label": "4"}},
            "text = content.label, rating = im:rating.label (1 to 5), id = id.label",
        ),
        (
            {"Which branch did you visit?": "Quay", "review": "Good"},
            "text = review, item = Which branch did you visit?",
        ),
        ({"Meinung": "Das war alles sehr gut", "Datum": "14.03.2024"}, "text = Meinung, time = Datum (day first)"),
        (
            {"body": "Good", "food_rating": 4, "room_rating": 2, "helpful_votes": 3, "average_rating": 4.2}
            | {
                "toxicity_score": 1,
                "thumbsUp": 1,
                "reply_date": "2024-01-01",
                "reviewer": {"id": 1, "location": "Rome"},
            },
            "text = body",
        ),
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
        ("stars,Owner reply\n5,It was a pleasure to have you here", "no column that looks like review text"),
        ("text,How likely are you to recommend us?\nGood,5\nBad,2", "from 2 to 5.*--rating-scale"),
        ("text,score\n" + "So so,1\n" * 8 + "Good,9", "from 1 to 9.*--rating-scale"),
        pytest.param("text,rating\n" + "Good,7\nBad,2\n" * 5, "from 2 to 7.*--rating-scale", id="seven points"),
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
    options = {"text_column": ["Body"], "rating_scale": "0-20", "date_order": "mdy", "item_column": "none"}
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
        ("rating", [1, 1, 2, 1, 3, 9], [1, 1, 1.44, 1, 1.89, 4.56]),
        ("rating", [0.5, 4.5], [1, 4.5]),
        ("Score out of 10", [1, 4], [1, 2.33]),
        ("NPS", [5, 1], [3, 1.4]),
        ("How likely are you to recommend us?", [10, 1], [5, 1.4]),
        ("Recommended", [1, 0], [5, 1]),
        ("voted_up", ["TRUE", "false"], [5, 1]),
        ("Satisfaction", ["Good", "bad.", "Very satisfied", "Neutral"], [5, 1, 5, 3]),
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


def test_slip_among_many_fives_does_not_make_a_scale_of_ten(with_column):
    assert [review.rating for review in with_column("rating", [5, 5, 4, 1, 6])] == [5, 5, 4, 1, None]


def test_rating_of_the_item_as_a_whole_is_not_the_reviews(file_of):
    rows = "hotel,hotel_rating,review\n" + "Ritz,4.5,Good\nRitz,4.5,Bad\nInn,3,Fine\nInn,3,Poor\n"
    assert {review.rating for review in file_of(rows, "hotels.csv")} == {None}
    assert [review.rating for review in file_of(rows.replace("4.5,Bad", "1,Bad"), "hotels.csv")] == [4.5, 1, 3, 3]


def test_exports_language_gives_way_to_a_text_that_is_plainly_in_another(file_of):
    rows = "review,language\nThe login is broken and the support was very rude.,de\nSuper,de\n"
    assert [review.lang for review in file_of(rows, "app.csv")] == ["en", "de"]
    assert [review.lang for review in file_of(rows, "app.csv", lang_column="language")] == ["de", "de"]
    assert [review.lang for review in file_of(rows.replace("language", "user_language"), "app.csv")] == [None, None]


def test_first_review_is_not_taken_for_a_second_header_for_its_missing_values(file_of):
    rows = "review,stars,date\nQuick response,n/a,\nGood,5,2024-01-01\nBad,1,2024-01-02\n"
    assert file_of(rows, "reviews.csv").records == 3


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


def test_scale_on_which_one_is_best_can_be_named(with_column):
    reviews = with_column("rating", [1, 2, "4/5", 5, 6, "good"], rating_scale="5-1")
    assert [review.rating for review in reviews] == [5, 4, 2, 1, None, 5]
    with pytest.raises(CommandError, match="the worst rating, then the best"):
        with_column("rating", [1], rating_scale="5-5")


def test_years_in_a_columns_name_are_no_scale(with_column):
    assert [review.rating for review in with_column("Rating 2023-2024", [5, 1])] == [5, 1]
