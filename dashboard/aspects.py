"""How the serving model sees the aspects that opinions were found under. No edit here changes an opinion."""

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from dashboard.mentions import regroup_mentions
from dashboard.tags import NO_ASPECT
from dashboard.transaction import Transaction
from models.catalog import ModelInfo


class KnownAspect(Struct, frozen=True):
    """A row of the table `aspects`."""

    code: int
    lang: str
    id: str
    name: str
    title: str
    heir: int
    hidden: bool

    @property
    def is_shown(self) -> bool:
        return self.heir == self.code and not self.hidden


def known_aspects(reading: Transaction) -> list[KnownAspect]:
    """An aspect's code is its place in this list."""
    return [KnownAspect(*row) for row in reading.rows("FROM aspects ORDER BY code")]


def serving_models(reading: Transaction) -> dict[str, ModelInfo]:
    """By language, the main one first."""
    rows = reading.rows("SELECT lang, info FROM models ORDER BY place")
    return {lang: msgspec.json.decode(info, type=ModelInfo) for lang, info in rows}


class AspectCodes:
    """Gives each aspect a small number, the first time that it is named."""

    def __init__(self, writing: Transaction) -> None:
        self._writing, self._stored = writing, known_aspects(writing)
        self._aspects = {(each.lang, each.id): each for each in self._stored}

    def code(self, lang: str, aspect_id: str, name: str | None = None) -> int:
        if not (known := self._aspects.get((lang, aspect_id))):
            code, name = len(self._aspects), NO_ASPECT.get(aspect_id) or name or aspect_id
            known = self._aspects[lang, aspect_id] = KnownAspect(code, lang, aspect_id, name, name, code, False)
        return known.code

    def describe(self, info: ModelInfo) -> None:
        for aspect_id in (*NO_ASPECT, *(each.id for each in info.aspects), *info.id_map, *map(info.heir, info.id_map)):
            self.code(info.lang, aspect_id)
        for aspect in info.aspects:
            self._aspects[info.lang, aspect.id] = replace(self._aspects[info.lang, aspect.id], name=aspect.name)

    def save(self, *, models_changed: bool = False) -> None:
        if not models_changed and len(self._aspects) == len(self._stored):
            return
        aspects = self._as_served()
        self._writing.sql("DELETE FROM aspects")
        self._writing.insert("aspects", list(map(astuple, aspects)))
        pairs = list(zip(self._stored, aspects, strict=False))
        regroup_mentions(self._writing, [new.code for old, new in pairs if old.heir != new.heir])
        for lang in {new.lang for old, new in pairs if (old.heir, old.hidden) != (new.heir, new.hidden)}:
            self._writing.sql(
                "INSERT INTO unchecked SELECT DISTINCT lang, item, $change FROM reviews WHERE lang = $lang",
                lang=lang,
                change=self._writing.note("changes"),
            )

    def _as_served(self) -> list[KnownAspect]:
        models = serving_models(self._writing)
        served = {(lang, each.id): each for lang, info in models.items() for each in info.aspects}
        aspects, titles = [], set()
        # Of two with one name, the one that the model has keeps it.
        for known in sorted(self._aspects.values(), key=lambda each: (each.lang, each.id) not in served):
            lang = known.lang
            heir = self._aspects[lang, models[lang].heir(known.id)] if lang in models else known
            is_hidden = (lang, heir.id) in served and served[lang, heir.id].hidden
            title = known.name
            while (lang, title.casefold()) in titles:
                title += f" ({known.id})"
            if heir is known:
                titles.add((lang, title.casefold()))
            aspects.append(replace(known, title=title, heir=heir.code, hidden=is_hidden))
        return sorted(aspects, key=lambda each: each.code)
