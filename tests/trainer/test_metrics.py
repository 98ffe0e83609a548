from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.review import InvalidReviewError, Target
from trainer.evaluation.metrics import polarity_scores, ranking_scores, span_scores
from trainer.semeval import read_semeval


def test_polarity_scores_of_four_opinions():
    gold = ["positive", "positive", "negative", "conflict"]
    scores = polarity_scores(gold, ["positive", "negative", "negative", "positive"], [0.75] * 4, [0, 0, 1, 2])

    assert scores.accuracy == 0.5
    assert scores.f1 == pytest.approx({"positive": 0.5, "negative": 2 / 3, "neutral": 0})
    assert scores.interval[0] < 0.5 < scores.interval[1]
    assert scores.calibration_error == pytest.approx(0.25)


def test_span_scores_count_exact_matches():
    scores = span_scores({(0, 3), (5, 9), (12, 14), (20, 22)}, {(0, 3), (5, 8)})
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((0.5, 0.25, 1 / 3))


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.tuples(st.integers(-2, 2), st.integers(0, 4)), min_size=2, max_size=12))
def test_kendall_counts_only_pairs_that_the_gold_orders(words):
    signs = [(a[0] - b[0]) * (a[1] - b[1]) for a, b in combinations(words, 2) if a[0] != b[0]]
    scores = ranking_scores(*zip(*words, strict=True))
    if signs:
        assert scores.tau == pytest.approx((sum(s > 0 for s in signs) - sum(s < 0 for s in signs)) / len(signs))
        assert scores.distance == pytest.approx(sum(1 if s < 0 else 0.5 * (s == 0) for s in signs) / len(signs))


def test_semeval_offsets_become_offsets_into_the_whole_review(tmp_path):
    (path := tmp_path / "gold.xml").write_text(
        """<Reviews><Review rid="7"><sentences>
        <sentence><text>Yum!</text><Opinions>
          <Opinion target="NULL" category="FOOD#QUALITY" polarity="positive" from="0" to="0"/></Opinions></sentence>
        <sentence><text>Bad tea.</text><Opinions>
          <Opinion target="tea" category="DRINKS#QUALITY" polarity="negative" from="4" to="7"/></Opinions></sentence>
        </sentences></Review></Reviews>"""
    )
    (review,) = read_semeval(path)

    assert review.text == "Yum!\n\nBad tea."
    assert review.targets == [
        Target(0, 4, "FOOD#QUALITY", True, "positive"),
        Target(10, 13, "DRINKS#QUALITY", False, "negative"),
    ]


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("<sentences>", "not well-formed"),
        ("<html/>", "not SemEval"),
        ('<sentences><sentence id="9"><text>Hi</text><aspectTerm from="0" to="5"/></sentence></sentences>', "review 9"),
    ],
)
def test_bad_semeval_file_names_the_cause(tmp_path, xml, cause):
    (path := tmp_path / "gold.xml").write_text(xml)
    with pytest.raises(InvalidReviewError, match=cause):
        read_semeval(path)
