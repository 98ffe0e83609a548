"""What teaches the languages beside English."""

import json

import numpy as np
import pytest

from trainer.encoder.alignment import Runs, translations
from trainer.evaluation.gold import read_gold
from trainer.reader.other_texts import OTHERS
from trainer.reader.texts import LABELS


@pytest.mark.parametrize("lang", OTHERS)
def test_real_reviews_are_labelled_without_their_text_and_a_hundred_teach_nothing(lang):
    drawn, aside = (
        list(map(json.loads, (LABELS.with_name(lang) / f"{name}.jsonl").read_bytes().splitlines()))
        for name in ("drawn", "set-aside")
    )
    assert {key for row in (*drawn, *aside) for key in row} == {"id", "opinions"}
    assert (len(drawn) >= 500, len(aside)) == (True, 100)
    assert {row["id"] for row in drawn}.isdisjoint(row["id"] for row in aside)


@pytest.mark.parametrize("lang", OTHERS)
def test_translations_have_their_spans_on_words_and_none_is_a_parallel_sentence(lang):
    translated, parallel = (read_gold(LABELS.with_name(lang) / f"{name}.jsonl") for name in ("translated", "parallel"))
    spans = (
        (each.text, span) for each in translated for own in each.opinions for span in (own.target, own.cue) if span
    )
    assert all(text[start:end].strip() and end <= len(text) for text, (start, end) in spans)
    assert {each.id for each in translated}.isdisjoint(each.id.rpartition(":")[0] for each in parallel)


def test_words_are_aligned_with_their_translations_though_their_order_differs():
    # soupe froide, cold soup; bonne soupe, good soup; bonne bière, good beer; bière froide, cold beer; soupe, soup
    spans = np.array([[0, 2], [2, 4], [4, 6], [6, 8], [8, 9]] * 3, np.int32)
    own, english = (Runs(np.array(rows), spans) for rows in ([0, 1, 2, 0, 2, 3, 3, 1, 0], [1, 0, 2, 0, 2, 3, 1, 3, 0]))
    a_little_alike = np.sqrt(np.eye(4) * 0.6 + 0.1, dtype=np.float32)
    counts, uses = translations(own, english, a_little_alike, a_little_alike)

    assert counts.toarray().argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert uses.tolist() == [9, 6, 6, 6]
