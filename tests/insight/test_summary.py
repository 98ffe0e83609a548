import pytest

from streams.insight.summary import summarise
from tests.insight.events import event


@pytest.mark.parametrize(
    ("opinions", "verdicts"),
    [("a1- a1- a1- a2+", " a1- a2+"), ("a1+ a1- a1+", " a1+"), ("a1+ a1-", " a1="), ("a1= a1-", " a1-"), ("_+", " _+")],
)
def test_review_has_one_vote_on_an_aspect(opinions, verdicts):
    assert summarise(event("r", opinions)).verdicts == verdicts


def test_quote_is_an_opinion_that_agrees_with_the_verdict():
    given = event("r", "a1+ a1- a1-")
    (mention,) = summarise(given).mentions
    assert given.text[mention.start : mention.end] == "The food was bad."


def test_endless_sentence_is_cut_around_its_target():
    given = event("r", "a1-", lead="and then " * 500)
    (mention,) = summarise(given).mentions
    quote = given.text[mention.start : mention.end]
    assert len(quote) == 280
    assert [quote[start:end] for start, end, *_ in (mention.target, *mention.cues)] == ["food", "bad"]


def test_missing_stars_are_split_among_the_aspects_complained_of():
    tally = summarise(event("r", "a1- a2- a3+ _-", rating=2)).tally
    assert {name: parts / 120 for name, parts in tally.items() if "*" in name} == {"a1*": 1.5, "a2*": 1.5}


@pytest.mark.parametrize(
    ("time", "read"),
    [
        ("2026-05-01", "2026-05-01"),
        ("2026-05-31T23:30:00-05:00", "2026-05-31T23:30:00"),
        ("2026/5/1 9:30", "2026-05-01T09:30:00"),
        ("Sun May 31 2026 23:30:00 GMT-0500 (Central Daylight Time)", "2026-05-31T23:30:00"),
        ("31/05/2026", "2026-05-31"),
        ("2026-05", "2026-05-01"),
        ("1777663800", "2026-05-01T19:30:00"),
        ("1777663800123", "2026-05-01T19:30:00"),
        *[(each, "") for each in (None, "", "03/04/2026", "2026-13-01", "0001-01-01", "9999999999", "last\tweek")],
    ],
)
def test_time_is_read_only_where_it_is_unambiguous(time, read):
    assert summarise(event("r", "a1+", time=time)).when == read
