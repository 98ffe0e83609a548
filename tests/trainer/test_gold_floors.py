"""Floors on public training files, a few points under what the starter scores. They need the data folder."""

import os
from pathlib import Path

import pytest

from tests.reviews import starter_analyzer
from trainer.evaluation.opinions import score_opinions
from trainer.semeval import read_semeval

GOLD = Path(os.environ.get("DATA", "data")) / "gold"


@pytest.mark.skipif(not GOLD.is_dir(), reason="set DATA to the folder that docs/quality.md describes")
def test_starter_holds_its_floors_on_semeval():
    restaurants, laptops = (
        score_opinions(starter_analyzer(), read_semeval(GOLD / f"semeval16-{name}-train.xml"), "en")
        for name in ("restaurants", "laptops")
    )
    assert restaurants.polarity.accuracy > 0.86
    assert restaurants.polarity.calibration_error < 0.06
    assert restaurants.targets.f1 > 0.56
    assert laptops.polarity.accuracy > 0.84
