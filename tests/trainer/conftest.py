import pytest

from trainer.corpus import shared_parser


@pytest.fixture(autouse=True)
def parsers_loaded_once(monkeypatch):
    """These tests make an analyzer for each model, and loading its parser would be a third of their time."""
    monkeypatch.setattr("models.analyzer.load_parser", shared_parser)
