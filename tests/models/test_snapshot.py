from importlib import resources
from pathlib import Path

import pytest

from models.analyzer import Analyzer
from models.languages import LANGUAGES
from models.snapshot import Snapshot, SnapshotError
from tests.reviews import analyse, sample_model, sample_reviews


def test_saved_snapshot_gives_the_same_events():
    loaded = Snapshot.from_bytes(sample_model().to_bytes())
    assert Analyzer(loaded).analyze(sample_reviews()) == Analyzer(sample_model()).analyze(sample_reviews())


def test_file_of_format_1_gives_the_answers_that_it_gave_when_written():
    """A trimmed model of the sample. Never write it again: it stands for what users have stored."""
    stored = Snapshot.from_bytes(Path(__file__).with_name("format-1.snapshot").read_bytes())
    opinions = analyse("The pasta was delicious, but our waiter was rude.", Analyzer(stored)).event.opinions

    assert [(each.aspect.id, each.polarity, each.confidence) for each in opinions] == [
        ("a1", "positive", pytest.approx(0.945, abs=0.02)),
        ("a5", "negative", pytest.approx(0.559, abs=0.02)),
    ]


def test_file_of_format_2_with_a_rename_a_merge_and_a_hidden_aspect_answers_as_it_did():
    """Never write it again either."""
    analyzer = Analyzer(Snapshot.from_bytes(Path(__file__).with_name("format-2-edited.snapshot").read_bytes()))
    texts = [
        "The pasta was delicious.",
        "The wait was terrible.",
        "The price was terrible.",
        "The wine prices are great.",
    ]
    opinions = [analyse(text, analyzer).event.opinions[0] for text in texts]

    assert [each.aspect and each.aspect.name for each in opinions] == ["kitchen", "service", None, "drinks"]
    assert [each.found_as for each in opinions] == [None, None, "a7", "a7"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda raw: raw[:-1], "damaged"),
        (lambda raw: raw[:5000] + bytes([raw[5000] ^ 1]) + raw[5001:], "damaged"),
        (lambda raw: raw.replace(b" 5 ", b" 6 ", 1), "format 6"),
        (lambda raw: b'{"text": "a review"}', "not an aspectstream snapshot"),
        (lambda raw: b"", "not an aspectstream snapshot"),
    ],
)
def test_spoilt_snapshot_is_refused_with_the_cause(spoil, cause):
    with pytest.raises(SnapshotError, match=cause):
        Snapshot.from_bytes(spoil(sample_model().to_bytes()))


STARTERS = resources.files("models") / "starters"


@pytest.mark.parametrize("lang", [lang for lang in LANGUAGES if (STARTERS / f"{lang}.snapshot").is_file()])
def test_starter_is_at_most_eight_megabytes(lang):
    assert len((STARTERS / f"{lang}.snapshot").read_bytes()) <= 8_000_000
