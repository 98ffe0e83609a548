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


def stored(name):
    """Models of the sample. Never write one again: they stand for what users have stored."""
    return Snapshot.from_bytes(Path(__file__).with_name(f"{name}.snapshot").read_bytes())


def test_file_of_format_1_tags_and_judges_what_the_reader_finds():
    analyzer = Analyzer(stored("format-1"))
    opinions = analyse("The pasta was delicious, but our waiter was very rude.", analyzer).event.opinions

    assert [(each.aspect.id, each.cues[0].text, each.polarity) for each in opinions] == [
        ("a1", "delicious", "positive"),
        ("a5", "very rude", "negative"),
    ]


def test_file_of_format_1_reports_no_weak_opinion():
    analyses = Analyzer(stored("format-1")).analyze(sample_reviews())
    assert 0.5 <= min(opinion.confidence for each in analyses for opinion in each.event.opinions) < 0.6


@pytest.mark.parametrize("saved_again", [False, True])
def test_corrections_that_were_stored_with_cues_of_single_words_still_hold(saved_again):
    model = stored("format-4-paper")
    analyzer = Analyzer(Snapshot.from_bytes(model.to_bytes()) if saved_again else model)

    def answers(text):
        opinions = analyse(text, analyzer).event.opinions
        return {(each.target.text, each.polarity, each.confidence == 0.99) for each in opinions}

    assert answers("The beer was really cold, and the staff were great.") == {
        ("beer", "positive", True),
        ("staff", "positive", False),
    }
    assert answers("The beer was really cold, and so was the room.") >= {("beer", "negative", False)}
    assert answers("Our waiter was not rude at all that evening.") == {("waiter", "neutral", True)}
    curry = analyse("The curry was very hot and spicy on Friday.", analyzer).event.opinions
    assert {(each.polarity, each.aspect.id, each.aspect.score) for each in curry} == {("negative", "a42", 0.99)}


def test_file_of_format_2_with_a_rename_a_merge_and_a_hidden_aspect_answers_as_it_did():
    analyzer = Analyzer(stored("format-2-edited"))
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


@pytest.mark.parametrize("lang", LANGUAGES)
def test_starter_is_at_most_eight_megabytes(lang):
    assert len((STARTERS / f"{lang}.snapshot").read_bytes()) <= 8_000_000
