"""What a snapshot says about itself, for consumers of events. Importing this loads no numeric library."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct

Side = Literal["negative", "positive"]

LONGEST_NAME = 60


def lineage_of(version: str) -> str:
    """The language whose ids a model answers with: "en" for en-12, en-starter and en-file-3fa2."""
    return version.partition("-")[0]


class Declaration(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a user means by an aspect."""

    description: str = ""
    examples: list[str] = []
    words: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.description or self.examples or self.words)


class ThemeDeclaration(Declaration, frozen=True, kw_only=True):
    aspect: str | None = None  # an id or a name. Without one, the theme goes under the aspect of most of its opinions
    polarity: Side = "negative"


class Entry(Struct, frozen=True, kw_only=True):
    """An aspect or a theme."""

    id: str
    name: str
    # These three are a user's declaration.
    description: str = ""
    examples: list[str] = []
    words: list[str] = []
    former_names: list[str] = []  # from before a user renamed it, oldest first
    hidden: bool = False
    merged_into: str | None = None  # the id of the one that a user merged it into, which may be merged in turn
    dormant: bool = False  # the reviews that the model learned from did not bring it out

    @property
    def declaration(self) -> Declaration:
        return Declaration(description=self.description, examples=self.examples, words=self.words)


class Aspect(Entry, frozen=True, kw_only=True):
    nouns: list[str] = []  # the representative nouns, best first


class Theme(Entry, frozen=True, kw_only=True):
    """One thing that people say, such as "refund never arrived"."""

    aspect: str | None  # an id, before any merge
    polarity: Side
    # By language: lemmas that burst out together, and claim the complaint beside them.
    key_words: dict[str, list[str]] = {}


def heirs_of(entries: Iterable[Entry]) -> dict[str, str]:
    """For each one that is merged, the id at the end of its merges."""
    merges = {entry.id: entry.merged_into for entry in entries if entry.merged_into}

    def heir(id_: str) -> str:
        return heir(merges[id_]) if id_ in merges else id_

    return {id_: heir(id_) for id_ in merges}


def _check(kind: str, declarations: Mapping[str, Declaration], renames: Mapping[str, str]) -> None:
    for name in [*declarations, *renames.values()]:
        if not 0 < (length := len(name.strip())) <= LONGEST_NAME:
            raise ValueError(f"each {kind}'s name has 1 to {LONGEST_NAME} characters, and {name[:70]!r} has {length}")
    for name, declaration in declarations.items():
        if name.strip().casefold() == "overall":
            raise ValueError(f"{name!r} stands for verdicts on the whole, so no {kind} can be declared by that name")
        if not declaration:
            raise ValueError(f"the {kind} {name!r} is declared without a word, an example or a description")


class Edits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a user says about aspects or about themes. An existing one is named by its id or its name."""

    undeclare: list[str] = []
    rename: dict[str, str] = {}
    merge: dict[str, str] = {}  # the first into the second
    unmerge: list[str] = []
    hide: list[str] = []
    show: list[str] = []


class ThemeEdits(Edits, frozen=True, kw_only=True):
    declare: dict[str, ThemeDeclaration] = {}

    def __post_init__(self) -> None:
        _check("theme", self.declare, self.rename)


class AspectEdits(Edits, frozen=True, kw_only=True):
    declare: dict[str, list[str] | Declaration] = {}  # a list is short for `words`
    strict: bool | None = None  # no aspects but the declared ones. None leaves it as it is
    themes: ThemeEdits = ThemeEdits()

    def __post_init__(self) -> None:
        _check("aspect", self.declarations, self.rename)

    @property
    def declarations(self) -> dict[str, Declaration]:
        return {name: Declaration(words=own) if isinstance(own, list) else own for name, own in self.declare.items()}


class AspectChanges(Struct, frozen=True, kw_only=True):
    """How a snapshot's aspects differ from its predecessor's."""

    kept: list[str] = []
    added: list[str] = []
    merged: dict[str, str] = {}
    retired: list[str] = []  # only in formats 1 and 2; since then such an aspect is dormant


class ModelInfo(Struct, frozen=True, kw_only=True):
    version: str
    lang: str  # the main one, after which the lineage is named
    method: str
    provisional: bool
    previous: str | None = None
    reviews: int = 0  # that it was trained on
    languages: dict[str, int] = {}  # those reviews, by language
    labels: int = 0
    ratings: int = 0  # that taught it
    ratings_set_aside: int = 0  # because they contradict their reviews' text
    aspects: list[Aspect] = []
    strict: bool = False
    themes: list[Theme] = []
    changes: AspectChanges = AspectChanges()
    # Every id that is no longer answered with: the one that it is merged into, or null if an ancestor retired it.
    id_map: dict[str, str | None] = {}
    # By the language of another lineage: the aspect or theme here that means the same as each of its ids.
    adopted: dict[str, dict[str, str]] = {}
    adopted_models: list[str] = []  # the versions in those lineages whose edits have been carried over

    @property
    def active(self) -> list[Aspect]:
        """The aspects that its reviews brought out, as they stand after merges."""
        heirs = {self.heir(aspect.id) for aspect in self.aspects if not aspect.dormant}
        return [aspect for aspect in self.aspects if aspect.id in heirs]

    @property
    def declared(self) -> list[Aspect]:
        """The aspects that a user declared. A starter's words are its own."""
        return [] if self.provisional else [aspect for aspect in self.aspects if aspect.declaration]

    def heir(self, aspect_id: str) -> str:
        """The id under which an aspect's mentions count, after merges."""
        return self.id_map.get(aspect_id) or aspect_id
