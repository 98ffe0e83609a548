"""The part of a snapshot that the dashboard shows, small enough for a process that has no NumPy."""

from typing import TYPE_CHECKING

import msgspec
from msgspec import Raw, Struct

from models.catalog import Aspect
from streams.insight.summary import OVERALL

if TYPE_CHECKING:
    from models.snapshot import Snapshot


class AspectProfile(Struct, frozen=True):
    id: str
    name: str
    hidden: bool


class Profile(Struct, frozen=True):
    lang: str
    version: str
    provisional: bool
    aspects: list[AspectProfile]
    id_map: dict[str, str | None]
    words: dict[str, Raw]  # by aspect, as JSON: its nouns, and its adjectives from the best, near 1, to the worst

    def heir(self, aspect: str) -> str | None:
        """The id under which an aspect of any earlier model is shown today; None if it was retired."""
        return self.id_map.get(aspect, aspect)

    def ancestors(self, aspect: str) -> list[str]:
        """Every id that is shown under this one, itself included."""
        return [each for each in (aspect, *self.id_map) if self.heir(each) == aspect]

    @property
    def merges(self) -> dict[str, str]:
        return {aspect: heir for aspect, heir in self.id_map.items() if heir}

    @property
    def shown(self) -> list[str]:
        return [OVERALL, *(aspect.id for aspect in self.aspects if not aspect.hidden)]


def profile_of(snapshot: "Snapshot") -> Profile:
    info, lexicon = snapshot.info, snapshot.sentiment.lexicon.adjectives

    def words(aspect: Aspect) -> Raw:
        scores = sorted(lexicon.get(aspect.id, {}).items(), key=lambda pair: -pair[1])
        adjectives = [(word, round(score, 2)) for word, score in scores]
        return Raw(msgspec.json.encode({"nouns": aspect.nouns, "adjectives": adjectives}))

    return Profile(
        lang=info.lang,
        version=info.version,
        provisional=info.provisional,
        aspects=[AspectProfile(each.id, each.name, each.hidden) for each in info.aspects],
        id_map=info.id_map,
        words={each.id: words(each) for each in info.aspects},
    )
