"""Which phrases may name a theme."""

import numpy as np
import pytest

from models.review import Review
from tests.reviews import corpus_of, western
from trainer.themes.history import latest_first
from trainer.themes.phrases import Usage, candidates, impersonal_words, phrases_in


def corpus(texts, lang="en"):
    return corpus_of([Review(id=str(at), text=text) for at, text in enumerate(texts)], lang)


@western
@pytest.mark.parametrize(
    ("lang", "text", "phrase"),
    [
        ("de", "Die App funktioniert nicht", "App funktioniert nicht"),
        ("de", "Die App stürzt ab", "App stürzt ab"),
        ("fr", "L'attente est trop longue", "attente est trop longue"),
    ],
)
def test_phrase_may_end_on_its_verbs_particle_and_begin_after_an_elided_article(lang, text, phrase):
    own = corpus([text], lang)
    assert phrase in own.texts(*phrases_in(own, np.array([own.parse.review_bounds], np.int32)).T)


def test_phrase_never_ends_inside_a_hyphenated_word():
    own = corpus(["The chaotic check-in"])
    phrases = own.texts(*phrases_in(own, np.array([own.parse.review_bounds], np.int32)).T)
    assert not [phrase for phrase in phrases if phrase.endswith("check")]


def test_phrase_that_no_writer_stops_after_ranks_below_a_finished_one():
    own = corpus(["rude customer service.", "rude customer support.", "rude customer care."] * 4)
    firsts = own.parse.review_bounds[:-1]
    runs = np.vstack([np.column_stack([firsts, firsts + length]) for length in (2, 3)])
    merits = candidates(own, runs, runs[len(firsts) :], Usage.of(own))
    assert merits["rude customer service"] > merits["rude customer"]


def test_name_that_a_few_write_in_lower_case_is_no_common_word():
    words = impersonal_words(corpus(["We asked Priya for the bill."] * 6 + ["we asked priya for the bill"] * 3))
    assert "bill" in words
    assert "priya" not in words


def test_reviews_of_one_day_have_no_order_though_one_is_undated():
    reviews = [Review(id=str(at), text="Cold soup.", time="2026-03-01" if at else None) for at in range(20)]
    assert latest_first(corpus_of(reviews).reviews) is None
