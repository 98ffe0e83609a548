"""Whose ids an event has. One lineage of models serves all languages, but old events may come from others."""

from collections.abc import Container

import msgspec

from dashboard.tags import NO_ASPECT
from dashboard.transaction import Transaction
from models.catalog import ModelInfo

LineageId = tuple[str, str]  # a lineage, and an id of its own


def key_in(lineage: str, shown_id: str) -> LineageId:
    """An id is that lineage's, unless it names another, as "ru:a13" does."""
    named, colon, own_id = shown_id.partition(":")
    return (named, own_id) if colon else (lineage, shown_id)


def serving_model(reading: Transaction) -> ModelInfo | None:
    info = reading.value("SELECT info FROM models WHERE place = 0")
    return msgspec.json.decode(info, type=ModelInfo) if info else None


class Lineages:
    def __init__(self, reading: Transaction) -> None:
        rows = reading.rows("SELECT lineage, info FROM models ORDER BY place")
        # The serving model, and then the last of each former lineage.
        self.models = {lineage: msgspec.json.decode(info, type=ModelInfo) for lineage, info in rows}
        self.main: str | None = next(iter(self.models), None)

    def stands_for(self, key: LineageId, heir: str, known: Container[LineageId]) -> LineageId:
        """A former id counts as the shared one that means the same, or else apart. `heir` is after its own merges."""
        lineage, own_id = key
        if self.main is None or lineage == self.main:
            return key
        adopted = self.models[self.main].adopted.get(lineage, {})
        for each in (own_id, heir):
            if (shared := (self.main, each if each in NO_ASPECT else adopted.get(each, ""))) in known:
                return shared
        return lineage, heir

    def shown_id(self, key: LineageId) -> str:
        return key[1] if self.main in (None, key[0]) and ":" not in key[1] else ":".join(key)
