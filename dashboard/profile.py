"""The part of a snapshot that the dashboard shows, small enough to pass between processes."""

from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from models.catalog import Aspect, ModelInfo

if TYPE_CHECKING:
    from models.snapshot import Snapshot


class Profile(Struct, frozen=True):
    info: ModelInfo
    words: dict[str, str] = {}  # by aspect, as JSON: its nouns, and its adjectives from the best, near 1, to the worst


def profile_of(snapshot: "Snapshot") -> Profile:
    lexicon = snapshot.sentiment.lexicon.adjectives

    def words(aspect: Aspect) -> str:
        scores = sorted(lexicon.get(aspect.id, {}).items(), key=lambda pair: -pair[1])
        adjectives = [(word, round(score, 2)) for word, score in scores]
        return msgspec.json.encode({"nouns": aspect.nouns, "adjectives": adjectives}).decode()

    return Profile(snapshot.info, {each.id: words(each) for each in snapshot.info.aspects})
