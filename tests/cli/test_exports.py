"""Model-written files in the layouts that real tools write, each read with no flag."""

from pathlib import Path

import pytest

from aspectstream.files.reviews import open_reviews
from models.languages.detection import language_of

EXPORTS = Path(__file__).with_name("exports")
HOTEL = "The pillows were soft and the lobby was spotless."
APP = "The sync is fast and the layout is lovely."
COURIER = "The courier was rude and the box was crushed."
PLAY = {"text": APP, "rating": 5, "time": "2025-03-04T09:15:00Z"}

# The ratings of a file's first five reviews, and what its first review holds.
EXPECTED = {
    "reply_longer_than_review.csv": ([5, 1, 3, 5, 2], {"text": "Lovely stay"}),
    "pros_cons_comment.csv": (
        [5, 1, 3, 5, 2],
        {"text": "Bought in May.\n\nPros: The handle is comfortable.\n\nCons: The cord is too short."},
    ),
    "glassdoor_pros_cons.csv": ([5, 1, 3, 5, 2], {"item": "Example Ltd", "time": "2025-03-04"}),
    "booking_two_columns.csv": (
        [4.82, 1.67, 3.71, 5, 2.24],
        {"text": "Pros: The breakfast was generous and the staff were kind\n\nCons: No Negative"},
    ),
    "title_only.csv": ([1, 5, 1, 5, 2], {"text": "Terrible battery\n\nBought it in May for my son."}),
    "qualtrics.csv": ([5, 1, 3.4, 4.6, 2.2], {"id": "R_a0", "text": HOTEL, "time": "2025-03-04T10:02:01"}),
    "surveymonkey.csv": ([5, 1, 3.4, 4.6, 2.2], {"id": "1100", "text": HOTEL, "time": "2025-03-14T10:03:00"}),
    "nps_no_zero.csv": ([5, 1.4, 3.4, 4.6, 2.2], {"id": "1"}),
    "nps_detractors_only.csv": ([3, 2.6, 3, 2.2, 1.8], {"text": COURIER}),
    "ten_point_unhappy.csv": ([1, 1, 1.44, 1, 1.89], {"time": "2024-05-11"}),
    "score_is_upvotes.csv": ([None] * 5, {"time": "2025-03-04T09:15:00Z"}),
    "steam_api.json": ([5, 1, 5, 5, 1], {"id": "9000", "time": "2025-03-04T09:15:00Z"}),
    "zendesk_csat.csv": ([5, 1, 5, 5, 1], {"id": "70", "time": "2025-03-04T10:00:00"}),
    "google_takeout_maps.json": (
        [5, 1, 3, 5, 2],
        {"text": HOTEL, "item": "Place 0", "time": "2025-03-04T10:00:00.123456Z"},
    ),
    "play_developer_api.json": ([5, 1, 3, 5, 2], PLAY | {"id": "gp-0", "text": f"\t{APP}"}),
    "maps_relative_dates.csv": ([5, 1, 3, 5, 2], {"item": "Burger Stop", "time": None}),
    "play_console_utf16.csv": ([5, 1, 3, 5, 2], PLAY),
    "play_console_device_language.csv": ([5, 1, 3, 5, 2], PLAY),
    "play_console_mostly_unwritten.csv": ([5, 1, 3, 5, 2], PLAY),
    "five_angry_reviews.csv": ([1] * 5, {"text": "Terrible. Do not buy."}),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_export_is_read_with_no_flag(name):
    ratings, first = EXPECTED[name]
    reviews = list(open_reviews(EXPORTS / name))
    assert [review.rating for review in reviews[:5]] == ratings
    assert {field: getattr(reviews[0], field) for field in first} == first


def test_phones_language_does_not_overrule_the_text():
    reviews = open_reviews(EXPORTS / "play_console_device_language.csv")
    assert [language_of(review, "en") for review in reviews] == ["en", "en", "en", "es", "en"]


def test_ratings_with_no_text_get_one_line(caplog):
    assert open_reviews(EXPORTS / "play_console_mostly_unwritten.csv").records == 5
    (line,) = caplog.messages
    assert "150 of 155 rows have no text" in line
