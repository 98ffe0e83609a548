"""How the serving model sees the aspects that opinions were found under. No edit here changes an opinion."""

from functools import cached_property

from msgspec import Struct
from msgspec.structs import astuple, replace

from dashboard.lineages import Lineages, key_in
from dashboard.mentions import regroup_mentions
from dashboard.tags import NO_ASPECT
from dashboard.transaction import Transaction
from models.catalog import ModelInfo, lineage_of


class KnownAspect(Struct, frozen=True):
    """A row of the table `aspects`."""

    code: int
    lineage: str
    id: str
    name: str
    title: str
    heir: int
    hidden: bool
    own_id: str

    @property
    def is_shown(self) -> bool:
        return self.heir == self.code and not self.hidden


def known_aspects(reading: Transaction) -> list[KnownAspect]:
    """An aspect's code is its place in this list."""
    return [KnownAspect(*row) for row in reading.rows("FROM aspects ORDER BY code")]


class AspectCodes:
    """Gives each aspect a small number, the first time that it is named."""

    def __init__(self, writing: Transaction) -> None:
        self._writing, self._stored = writing, known_aspects(writing)
        self._aspects = {(each.lineage, each.own_id): each for each in self._stored}

    @cached_property
    def lineages(self) -> Lineages:
        return Lineages(self._writing)

    def code(self, lineage: str, own_id: str, name: str | None = None) -> int:
        if not (known := self._aspects.get((lineage, own_id))):
            code, name = len(self._aspects), NO_ASPECT.get(own_id) or name or own_id
            known = self._aspects[lineage, own_id] = KnownAspect(code, lineage, own_id, name, name, code, False, own_id)
        return known.code

    def code_of_shown(self, shown_id: str, lineage: str) -> int:
        """Of an id as answers give it. `lineage` stands in for the serving one until that is known."""
        return self.code(*key_in(self.lineages.main or lineage, shown_id))

    def describe(self, info: ModelInfo) -> None:
        lineage = lineage_of(info.version)
        for aspect_id in (*NO_ASPECT, *(each.id for each in info.aspects), *info.id_map, *map(info.heir, info.id_map)):
            self.code(lineage, aspect_id)
        for aspect in info.aspects:
            self._aspects[lineage, aspect.id] = replace(self._aspects[lineage, aspect.id], name=aspect.name)

    def save(self, *, models_changed: bool = False) -> None:
        if not models_changed and len(self._aspects) == len(self._stored):
            return
        aspects = self._as_served()
        self._writing.sql("DELETE FROM aspects")
        self._writing.insert("aspects", list(map(astuple, aspects)))
        pairs = list(zip(self._stored, aspects, strict=False))
        regroup_mentions(self._writing, [new.code for old, new in pairs if old.heir != new.heir])
        if any((old.heir, old.hidden) != (new.heir, new.hidden) for old, new in pairs):
            query = "INSERT INTO unchecked SELECT DISTINCT item, $change FROM reviews"
            self._writing.sql(query, change=self._writing.note("changes"))

    def _as_served(self) -> list[KnownAspect]:
        lineages, models = self.lineages, self.lineages.models
        described = {(lineage, each.id): each for lineage, info in models.items() for each in info.aspects}

        def after_merges(lineage: str, own_id: str) -> str:
            return models[lineage].heir(own_id) if lineage in models else own_id

        aspects, titles = [], set()
        # Of two with one name, the one that the serving model has keeps it.
        for key in sorted(self._aspects, key=lambda key: (key[0] != lineages.main, key not in described)):
            known, meant = self._aspects[key], lineages.stands_for(key, after_merges(*key), self._aspects)
            heir, shown_id, title = (meant[0], after_merges(*meant)), lineages.shown_id(meant), known.name
            while title.casefold() in titles:
                title += f" ({shown_id})"
            if heir == key:
                titles.add(title.casefold())
            is_hidden = heir in described and described[heir].hidden
            aspects.append(replace(known, id=shown_id, title=title, heir=self._aspects[heir].code, hidden=is_hidden))
        return sorted(aspects, key=lambda each: each.code)
