"""Floors on model-written, model-labelled cases that ship here, so that no run of the tests can skip them."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.reader.passages import LONGEST_PASSAGE, passage_bounds
from tests.models.phrases import PHRASES, is_read_rightly
from tests.reviews import analyse, parser, sample_model, sample_reviews, starter_analyzer
from trainer.evaluation.gold import read_gold
from trainer.evaluation.opinions import score_unprompted


def marked_sample():
    texts = {review.id: review.text for review in sample_reviews()}
    return [replace(each, text=texts[each.id]) for each in read_gold(Path(__file__).with_name("sample-opinions.jsonl"))]


def said(text):
    return [(o.target and o.target.text, o.cues[0].text, o.polarity) for o in analyse(text).event.opinions]


@pytest.mark.parametrize("trained", [False, True])
def test_opinions_of_the_sample_are_found_with_nothing_given(trained):
    scores = score_unprompted(Analyzer(sample_model()) if trained else starter_analyzer(), marked_sample(), "en")

    assert scores.found.f1 > 0.81
    assert scores.complaints.f1 > 0.74
    assert scores.exact.f1 > 0.72
    assert scores.confident > 0.5
    assert scores.confident_precision > 0.93


def test_nine_in_ten_kinds_of_phrasing_are_read_rightly():
    missed = [case["id"] for case in PHRASES if not is_read_rightly(case)]
    assert len(missed) <= 0.1 * len(PHRASES), missed


def test_two_targets_of_one_cue_and_two_cues_of_one_target_are_each_two_opinions():
    assert said("The soup and the bread were stale.") == [("soup", "stale", "negative"), ("bread", "stale", "negative")]
    assert said("The room was clean but noisy.") == [("room", "clean", "positive"), ("room", "noisy", "negative")]


def test_heading_judges_its_list_and_shares_a_sentence_with_it():
    event = analyse("Pros:\nparking\n\nCons:\nwifi\nbreakfast").event

    assert [(o.target.text, o.polarity) for o in event.opinions] == [
        ("parking", "positive"),
        ("wifi", "negative"),
        ("breakfast", "negative"),
    ]
    assert [o.sentence for o in event.opinions] == [0, 1, 1]


def test_opinions_are_found_all_through_a_long_review():
    opinions = analyse("We came on a Monday and parked outside. The waiter was rude. " * 300).event.opinions
    assert [(o.target.text, o.polarity) for o in opinions] == [("waiter", "negative")] * 300


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(1, 400), max_size=4), max_size=4))
def test_passages_cover_every_review_and_none_is_too_long(lengths):
    parse = parser().parse(["\n\n".join("word " * length for length in review) for review in lengths])
    bounds = passage_bounds(parse)

    assert set(parse.review_bounds) <= set(bounds)
    assert np.all(np.diff(bounds) > 0)
    assert np.all(np.diff(bounds) <= LONGEST_PASSAGE)


@pytest.mark.parametrize("text", ["The helpdesk cannot fix the fault.", "I cannot log in most of the time."])
def test_cue_is_not_cut_inside_a_word(text):
    (opinion,) = analyse(text).event.opinions
    assert opinion.cues[0].text.startswith("cannot ")
