"""Reviews that no model has read, because their language is not switched on. apply_changes.lua keeps their ids."""

from collections.abc import Mapping, Sequence

from models.languages import LANGUAGES
from streams.state.connection import AsyncState
from streams.state.ledger import scan_entries
from streams.stats import Advice

# A few are in any stream, if only by wrong detection.
_LEAST_REVIEWS, _LEAST_SHARE, _ALWAYS_WORTH = 5, 0.01, 1_000


async def count_unread(state: AsyncState) -> dict[str, int]:
    """Of the languages that could be switched on, the commonest first."""
    reads = state.redis.pipeline()
    for lang in LANGUAGES:
        reads.scard(state.keys.unread(lang))
    counts = sorted(zip(LANGUAGES, await reads.execute(), strict=True), key=lambda pair: -pair[1])
    return {lang: count for lang, count in counts if count}


def advice_on(unread: Mapping[str, int], reviews: int, served: Sequence[str]) -> Advice | None:
    least = min(max(_LEAST_REVIEWS, _LEAST_SHARE * reviews), _ALWAYS_WORTH)
    if not (worth := {lang: count for lang, count in unread.items() if count >= least and lang not in served}):
        return None
    setting = ",".join([*served[1:], *worth])
    return Advice(worth, f"Set ASPECTSTREAM_LANGUAGES={setting}, or languages in the settings file, and restart.")


async def list_unread(state: AsyncState) -> None:
    """Formats 1 and 2 did not. Nor did format 1 keep their language, which only scoring them again can tell."""
    keys = state.keys
    async for entries in scan_entries(state):
        writes = state.redis.pipeline()
        for review_id, entry in entries.items():
            if entry.is_unread:
                writes.sadd(keys.unread(entry.lang) if entry.lang else keys.unread_of_unknown_language, review_id)
        await writes.execute()
