"""What teaches the reader. The networks themselves need PyTorch, which the tests do not install."""

import json
from pathlib import Path
from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from models.reader import layout
from models.reader.decoding import decode
from tests.models.hard_reviews import HARD_REVIEWS
from tests.models.phrases import PHRASES
from tests.reviews import sample_reviews
from trainer.evaluation.gold import GoldOpinion, GoldReview
from trainer.reader.forms import made_form
from trainer.reader.noise import spoilt, with_headings
from trainer.reader.passages import passages_of

LABELS = Path(__file__).parents[2] / "labels" / "en"
REVIEW = GoldReview(
    text="The tea and the cake weren't good.\n\nBed, 5/5. Never again",
    opinions=[
        GoldOpinion(target=(4, 7), cue=(21, 33), polarity="negative"),
        GoldOpinion(target=(16, 20), cue=(21, 33), polarity="negative"),
        GoldOpinion(target=(36, 39), cue=(41, 44), polarity="positive"),
        GoldOpinion(cue=(46, 57), polarity="negative"),
    ],
)


def quoted(review):
    return [[span and review.text[slice(*span)] for span in (each.target, each.cue)] for each in review.opinions]


def test_network_that_gave_its_passages_answers_would_be_decoded_to_the_labels():
    (passage,) = passages_of([REVIEW])
    outputs = np.zeros((len(passage.tokens), layout.OUTPUTS), np.float32)
    outputs[:, : layout.TAGS] = 20 * passage.answers["tags"]
    for token, pointer, choice in zip(*np.nonzero(passage.answers["shares"]), strict=True):
        first = layout.TAGS + pointer * layout.POINTER_WIDTH + 2 * layout.KEY_WIDTH
        outputs[token, first + passage.answers["places"][token, pointer, choice]] = 20
    _, found = decode(outputs, passage.tokens, np.array([0, len(outputs)], np.int32))

    def offsets(first, stop):
        return None if first < 0 else (passage.tokens["start"][first], passage.tokens["end"][stop - 1])

    assert [
        GoldOpinion(target=offsets(*target), cue=offsets(*cue), polarity=("positive", "negative")[chances.argmax()])
        for target, cue, chances, _ in zip(*found, strict=True)
    ] == REVIEW.opinions


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_noise_leaves_each_label_on_its_own_words(seed):
    (tea, cue), _, (bed, score), (_, verdict) = quoted(spoilt(REVIEW, Random(seed)))
    assert (tea.lower(), bed.lower(), score) == ("tea", "bed", "5/5")
    assert (cue.lower().split()[0][0], cue.lower().split()[-1][0]) == ("w", "g")
    assert [word[0] for word in verdict.lower().split()] == ["n", "a"]


def test_bare_item_takes_its_new_heading_as_cue():
    labels = [
        GoldOpinion(target=(0, 4), cue=(0, 4), polarity="positive"),
        GoldOpinion(target=(11, 14), cue=(6, 10), polarity="negative"),
    ]
    headed = with_headings(GoldReview(text="View\n\nHard bed", opinions=labels), Random(1))
    assert quoted(headed) == [["View", "Pros"], ["bed", "Hard"]]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_made_forms_mark_the_things_that_they_were_given(seed):
    things = [f"thing {letter}" for letter in "abcdefghijkl"]
    for target, cue in quoted(made_form("en", things, Random(seed))):
        assert target is None or target.lower() in things
        assert cue
        assert cue == cue.strip()


def test_no_case_or_sample_review_is_among_the_written_labels():
    def plain(text):
        return "".join(filter(str.isalnum, text.lower()))

    written = {plain(json.loads(line)["text"]) for line in (LABELS / "written.jsonl").read_bytes().splitlines()}
    tested = [*(case["text"] for case in (*PHRASES, *HARD_REVIEWS)), *(review.text for review in sample_reviews())]
    assert [text for text in tested if plain(text) in written and plain(text)] == []


def test_labels_of_public_reviews_hold_none_of_their_text():
    for name in ("drawn", "doubtful"):
        rows = map(json.loads, (LABELS / f"{name}.jsonl").read_bytes().splitlines())
        assert {key for row in rows for key in row} == {"id", "opinions"}
