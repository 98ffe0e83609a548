"""Corrections are the labels whose ids are REVIEW@NUMBER."""

from collections.abc import AsyncIterator, Iterable

from msgspec import Struct
from msgspec.structs import replace

from models.catalog import ModelInfo
from models.correction import Correction
from models.labels import OVERALL
from models.review import Review
from streams.state.connection import AsyncState, lua
from streams.state.ledger import read_entries

# The field in which a correction names the lineage of its aspects' ids.
LINEAGE = "lineage"


class StoredCorrection(Struct, frozen=True):
    correction: Correction
    own_lineage: str | None = None  # its review's language, if it was made while that had ids of its own

    def under(self, serving: ModelInfo) -> Correction:
        """With the serving model's ids. An aspect that has none yet is left to the model."""
        if self.own_lineage is None or self.own_lineage == serving.lang:
            return self.correction
        ids: dict[str | None, str] = {OVERALL: OVERALL}
        ids.update(serving.adopted.get(self.own_lineage, {}).items())
        was = replace(self.correction.was, aspect=ids.get(self.correction.was.aspect))
        return replace(self.correction, aspect=ids.get(self.correction.aspect), was=was)


def holds_shared_ids(label: Review, *, is_of_former_lineage: bool) -> bool:
    """A correction tells by itself. Any other label does not, so its language and its place in the topic decide."""
    return LINEAGE in label.meta if "corrects" in label.meta else not is_of_former_lineage


async def read_corrections(state: AsyncState, ids: Iterable[str]) -> list[StoredCorrection]:
    return [
        StoredCorrection(found, None if label.has_shared_ids else entry.corpus_lang)
        for entry in (await read_entries(state.labels, ids)).values()
        if (label := entry.original) and (found := Correction.from_label(label.review))
    ]


async def all_corrections(state: AsyncState, serving: ModelInfo) -> list[Correction]:
    stored = [each async for ids in _ids(state) for each in await read_corrections(state, ids)]
    found = {each.correction.id: each.under(serving) for each in stored}
    return [found[each] for each in sorted(found)]


async def link_corrections(state: AsyncState) -> None:
    """Tie the corrections that release 0.1.0 stored to their reviews, and erase those whose reviews are deleted."""
    link = state.redis.register_script(lua("entries", "erasure", "link_corrections"))
    async for ids in _ids(state):
        await link(args=[state.keys.prefix, *ids])


async def _ids(state: AsyncState) -> AsyncIterator[list[str]]:
    for lang in await state.redis.smembers(state.keys.labels.languages):
        cursor, corpus = None, state.keys.labels.corpus(lang.decode())
        while cursor != 0:
            cursor, found = await state.redis.hscan(corpus, cursor or 0, match="*@[0-9]*", count=500)
            yield [each.decode() for each in found]
