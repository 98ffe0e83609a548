"""How the serving model sees the themes that opinions were found under. No edit here changes an opinion."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace

from dashboard.aspects import AspectCodes
from dashboard.lineages import LineageId, key_in
from dashboard.mentions import regroup_theme_mentions
from dashboard.tags import OTHER_ID
from dashboard.transaction import Transaction, as_bits
from models.catalog import ModelInfo, Side, Theme, lineage_of


class KnownTheme(Struct, frozen=True, gc=False):
    """A row of the table `themes`."""

    code: int
    lineage: str
    id: str
    name: str
    aspect: int
    polarity: Side
    heir: int
    hidden: bool
    own_id: str


def known_themes(reading: Transaction) -> list[KnownTheme]:
    """A theme's code is its place in this list."""
    return [KnownTheme(*row) for row in reading.rows("FROM themes ORDER BY code")]


class ThemeCodes:
    """Gives each theme a small number, the first time that it is named."""

    def __init__(self, writing: Transaction, aspects: AspectCodes) -> None:
        self._writing, self._aspects, self._stored = writing, aspects, known_themes(writing)
        self._themes = {(each.lineage, each.own_id): each for each in self._stored}
        # By model, those that its events have. A theme that it describes as dormant may be among them.
        self.found: defaultdict[str, set[int]] = defaultdict(set)

    def code(self, lineage: str, own_id: str, name: str, aspect: int, polarity: Side) -> int:
        if not (known := self._themes.get((lineage, own_id))):
            code = len(self._themes)
            known = KnownTheme(code, lineage, own_id, name, aspect, polarity, code, False, own_id)
            self._themes[lineage, own_id] = known
        return known.code

    def describe(self, info: ModelInfo) -> None:
        found, lineage = [], lineage_of(info.version)
        for theme in info.themes:
            facts = (theme.name, self._aspects.code(lineage, theme.aspect or OTHER_ID), theme.polarity)
            code = self.code(lineage, theme.id, *facts)
            self._themes[lineage, theme.id] = KnownTheme(code, lineage, theme.id, *facts, code, False, theme.id)
            found += [] if theme.dormant else [code]
        self._note_found(info.version, found, is_described=True)

    def _note_found(self, model: str, codes: Iterable[int], *, is_described: bool) -> None:
        own = f"FROM model_themes WHERE model = $model AND is_described = {is_described}"
        before = _unpacked(self._writing.value(f"SELECT codes {own}", model=model) or b"", len(self._themes))
        after = before.copy()
        after[list(codes)] = True
        if (after != before).any():
            self._writing.sql(f"DELETE {own}", model=model)
            self._writing.insert("model_themes", [(model, is_described, as_bits(after))])

    def save(self, *, models_changed: bool = False) -> None:
        for model, codes in self.found.items():
            self._note_found(model, codes, is_described=False)
        if not models_changed and len(self._themes) == len(self._stored):
            return
        models = self._aspects.lineages.models
        described = {(lineage, each.id): each for lineage, info in models.items() for each in info.themes}
        themes = [self._as_served(key, described) for key in self._themes]
        self._writing.sql("DELETE FROM themes")
        self._writing.insert("themes", list(map(astuple, themes)))
        pairs = zip(self._stored, themes, strict=False)
        regroup_theme_mentions(self._writing, [new.code for old, new in pairs if old.heir != new.heir])

    def _as_served(self, key: LineageId, described: Mapping[LineageId, Theme]) -> KnownTheme:
        lineages = self._aspects.lineages
        meant = lineages.stands_for(key, _after_merges(key, described)[1], self._themes)
        heir = _after_merges(meant, described)
        is_hidden = heir in described and described[heir].hidden
        return replace(self._themes[key], id=lineages.shown_id(meant), heir=self._themes[heir].code, hidden=is_hidden)


def _after_merges(key: LineageId, described: Mapping[LineageId, Theme]) -> LineageId:
    chain = [key]
    while last := described.get(chain[-1]):
        if (into := (key[0], last.merged_into or "")) not in described or into in chain:
            break
        chain.append(into)
    return chain[-1]


def themes_found_by(
    reading: Transaction, models: Sequence[str], themes: Sequence[KnownTheme], serving: ModelInfo
) -> np.ndarray:
    """For each model and each theme's code, whether the model could find the theme, with all that is merged into it.

    A review that another model read says nothing of the theme: it would lack it whatever its writer said.
    """
    versions = np.array([*models, serving.version], object)
    finds = np.zeros((len(versions), len(themes)), np.bool_)
    for model, codes in reading.rows("SELECT model, codes FROM model_themes"):
        finds[versions == model] |= _unpacked(codes, len(themes))
    main, parts = lineage_of(serving.version), defaultdict(list)
    codes = {(each.lineage, each.own_id): each.code for each in themes}
    for theme in themes:
        if theme.lineage != main:
            finds[:, codes[key_in(main, theme.id)]] |= finds[:, theme.code]
        elif theme.heir != theme.code:
            parts[theme.heir].append(theme.code)
    for heir, merged in parts.items():
        in_use = [code for code in (heir, *merged) if finds[-1, code]]
        finds[:, heir] = finds[:, in_use or [heir]].all(axis=1)
    return finds[:-1]


def _unpacked(bits: bytes, size: int) -> np.ndarray:
    return np.unpackbits(np.frombuffer(bits.ljust(size // 8 + 1, b"\0"), np.uint8), count=size).astype(np.bool_)
