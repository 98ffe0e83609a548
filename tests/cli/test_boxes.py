import csv
import io
import json

import pytest

ONE, TWO = "The soup was very good", "We waited for an hour"


@pytest.fixture
def text_of(file_of):
    """The first review's text, which must not depend on whether the rows are saved as CSV or as JSON."""

    def read(*records, **options):
        writer = csv.DictWriter(table := io.StringIO(), records[0])
        writer.writeheader()
        writer.writerows(records)
        first, *_ = file_of(table.getvalue(), "boxes.csv", **options)
        assert next(iter(file_of(json.dumps(records), "boxes.json", **options))).text == first.text
        return first.text

    return read


@pytest.mark.parametrize(
    ("record", "text"),
    [
        (
            {"cons": "Price", "pros": "Size", "text": ONE, "title": "Nice"},
            f"Nice\n\n{ONE}\n\nPros: Size\n\nCons: Price",
        ),
        ({"Liked": "Beds", "Disliked": "", "stars": 4}, "Pros: Beds"),
        ({"Достоинства": "Цена", "Недостатки": "Запах"}, "Плюсы: Цена\n\nМинусы: Запах"),
        ({"What did you like best?": ONE, "What didn't you like?": TWO}, f"Pros: {ONE}\n\nCons: {TWO}"),
        ({"What did we do well?": ONE, "What would you like us to improve?": TWO}, f"Pros: {ONE}\n\nCons: {TWO}"),
        ({"What did you enjoy?": "Bread", "What could we do better?": "Prices"}, "Pros: Bread\n\nCons: Prices"),
        ({"Gast": "Loud room", "Management": "Our team will look into the noise"}, "Loud room"),
        ({"Liked most": ONE, "Liked least": TWO}, f"Pros: {ONE}\n\nCons: {TWO}"),
        ({"headline": "Fine", "advice_to_management": TWO}, f"Fine\n\nCons: {TWO}"),
        ({"How was the food?": ONE, "Anything you would like to add?": TWO}, None),
        ({"What did you like or dislike?": ONE, "Why?": TWO}, None),
        ({"What did you like, and what could be improved?": ONE, "Why?": TWO}, None),
        ({"What did you like and not like?": ONE, "Any other comments or suggestions?": TWO}, None),
        ({"How did you like the food?": ONE, "How well were you served?": TWO}, None),
        ({"Essen": ONE, "Bedienung": TWO}, None),
        ({"review": ONE, "comment": "Slow service"}, f"{ONE}\n\ncomment: Slow service"),
        ({"title": "Nice", "description": ONE}, f"Nice\n\n{ONE}"),
        ({"What could we improve?": TWO, "stars": 2}, TWO),
        ({"Question": "What did you think of the soup?", "Response": ONE}, ONE),
    ],
)
def test_boxes_become_one_text_that_keeps_which_was_which(text_of, record, text):
    assert text_of(record) == (text or "\n\n".join(f"{name}: {value}" for name, value in record.items()))


@pytest.mark.parametrize(
    "other",
    [
        {"title": "Five Stars"},
        {"title": "The soup was..."},
        {"job_title": "Head of the night shift"},
        {"cleaned_review": "soup very good"},
        {"review_translated": "La sopa era muy buena"},
        {"product_description": "A rich broth that is made with leeks"},
        {"response": "That is kind of you to say"},
        {"response_text": "That is kind of you to say, and we will tell the cook"},
        {"content": "Thank you for your kind words, which we will pass on to the cook"},
        {"manager_comment": "That is kind of you to say"},
        {"comment": "Thank you for your kind words"},
        {"likes": 3, "reviews": "12 reviews", "Would you return?": "Yes", "What is your name?": "Ann Lee"},
    ],
)
def test_what_the_reviewer_did_not_write_is_left_out(text_of, other):
    assert text_of({"body": ONE} | other) == ONE


def test_reply_under_an_unknown_name_is_known_by_its_words(text_of):
    rows = [
        {"Gast": text, "Haus": f"Dear guest, we hope to see you on day {text[0]}"} for text in ("Nice stay", "Bad bed")
    ]
    assert text_of(*rows) == "Nice stay"


def test_title_that_names_the_thing_reviewed_is_the_item(file_of):
    first, *_ = file_of("title,review\n" + "".join(f"Blade Runner,Good {n}\n" for n in range(6)), "films.csv")
    assert (first.item, first.text) == ("Blade Runner", "Good 0")


def test_text_column_repeats(text_of):
    record = {"review": ONE, "x": "Slow", "minus": "Dear", "title": "Nice"}
    assert text_of(record, text_column=["x", "title", "review"]) == f"Nice\n\n{ONE}\n\nx: Slow"
    assert text_of(record, text_column=["review"]) == ONE


def test_survey_question_under_a_code_gives_the_heading(file_of):
    rows = f"ResponseId,Q1,Q2\nResponse ID,What did you like?,How was the wait?\nR_1,{ONE},{TWO}\n"
    assert [review.text for review in file_of(rows, "survey.csv")] == [f"Pros: {ONE}\n\nHow was the wait?: {TWO}"]


@pytest.mark.parametrize("own", [{"id": "r-1"}, {"targets": [{"start": 4, "end": 8}]}])
def test_own_format_keeps_the_text_that_its_offsets_point_into(file_of, own):
    (review,) = file_of(json.dumps({"text": ONE, "title": "Nice"} | own))
    assert (review.text, review.meta) == (ONE, {"title": "Nice"})


def test_other_peoples_comments_on_a_review_are_not_part_of_it(file_of):
    lines = [{"review": {"body": "Good"}, "comments": [{"text": TWO}]}] * 2
    assert [review.text for review in file_of("\n".join(map(json.dumps, lines)))] == ["Good"] * 2
    assert [review.text for review in file_of(json.dumps([{"review": "Good", "comments": [{"text": TWO}]}]))] == [
        "Good"
    ]
