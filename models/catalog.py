"""What a snapshot says about itself, for consumers of events. Importing this loads no numeric library."""

from msgspec import Struct


class Aspect(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    nouns: list[str] = []  # the representative nouns, best first
    words: list[str] = []  # those that a user declared it with
    former_names: list[str] = []  # from before a user renamed it, oldest first
    hidden: bool = False
    merged_into: str | None = None  # the id of the aspect that a user merged it into, which may be merged in turn
    dormant: bool = False  # the reviews that the model learned from did not bring it out


class AspectEdits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a user says about aspects. An existing aspect is named by its id or its name."""

    declare: dict[str, list[str]] = {}  # a name and a few words
    undeclare: list[str] = []
    rename: dict[str, str] = {}
    merge: dict[str, str] = {}  # the first into the second
    unmerge: list[str] = []
    hide: list[str] = []
    show: list[str] = []

    def __post_init__(self) -> None:
        for name in [*self.declare, *self.rename.values()]:
            if not 0 < len(name.strip()) <= 60:
                raise ValueError(f"an aspect's name has 1 to 60 characters, and {name[:70]!r} has {len(name.strip())}")
        for name, words in self.declare.items():
            if not words:
                raise ValueError(f"the aspect {name!r} is declared without a word")


class AspectChanges(Struct, frozen=True, kw_only=True):
    """How a snapshot's aspects differ from its predecessor's."""

    kept: list[str] = []
    added: list[str] = []
    merged: dict[str, str] = {}
    retired: list[str] = []  # only in formats 1 and 2; since then such an aspect is dormant


class ModelInfo(Struct, frozen=True, kw_only=True):
    version: str
    lang: str
    method: str
    provisional: bool
    previous: str | None = None
    reviews: int = 0  # that it was trained on
    labels: int = 0
    ratings: int = 0  # that taught it
    ratings_set_aside: int = 0  # because they contradict their reviews' text
    aspects: list[Aspect] = []
    changes: AspectChanges = AspectChanges()
    # Every id that is no longer answered with: the one that it is merged into, or null if an ancestor retired it.
    id_map: dict[str, str | None] = {}

    @property
    def active(self) -> list[Aspect]:
        """The aspects that its reviews brought out, as they stand after merges."""
        heirs = {self.heir(aspect.id) for aspect in self.aspects if not aspect.dormant}
        return [aspect for aspect in self.aspects if aspect.id in heirs]

    @property
    def declared(self) -> list[Aspect]:
        """The aspects that a user declared. A starter's words are its own."""
        return [] if self.provisional else [aspect for aspect in self.aspects if aspect.words]

    def heir(self, aspect_id: str) -> str:
        """The id under which an aspect's mentions count, after merges."""
        return self.id_map.get(aspect_id) or aspect_id
