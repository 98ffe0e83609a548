from importlib import resources

import pytest

from models.analyzer import Analyzer
from models.languages import LANGUAGES
from models.snapshot import Snapshot, SnapshotError
from tests.reviews import sample_model, sample_reviews


def test_saved_snapshot_gives_the_same_events():
    loaded = Snapshot.from_bytes(sample_model().to_bytes())
    assert Analyzer([loaded]).analyze(sample_reviews()) == Analyzer([sample_model()]).analyze(sample_reviews())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda raw: raw[:-1], "damaged"),
        (lambda raw: raw[:5000] + bytes([raw[5000] ^ 1]) + raw[5001:], "damaged"),
        (lambda raw: raw.replace(b" 1 ", b" 2 ", 1), "format 2"),
        (lambda raw: b'{"text": "a review"}', "not an aspectstream snapshot"),
        (lambda raw: b"", "not an aspectstream snapshot"),
    ],
)
def test_spoilt_snapshot_is_refused_with_the_cause(spoil, cause):
    with pytest.raises(SnapshotError, match=cause):
        Snapshot.from_bytes(spoil(sample_model().to_bytes()))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_starter_is_at_most_eight_megabytes(lang):
    assert len((resources.files("models") / "starters" / f"{lang}.snapshot").read_bytes()) <= 8_000_000
