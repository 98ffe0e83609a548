"""Makes themes of the clusters of opinions that have none: find, screen, name, and join those that say the same."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from models.catalog import Side
from models.themes import NO_THEME
from trainer.themes.clusters import Cluster, is_specific, names_true_of, says_nothing, split_by_aspect, with_names
from trainer.themes.density import nearest_within, new_points
from trainer.themes.merging import joined
from trainer.themes.naming import Namer
from trainer.themes.opinion_table import OpinionTable
from trainer.themes.theme_map import LocatedTheme, ThemeMap, new_theme

_CLUSTERS_A_THEME = 2
_LARGE = 4  # times the smallest cluster


@dataclass
class ThemeSearch:
    """Among complaints, or among praise."""

    themes: ThemeMap
    side: Side
    table: OpinionTable
    namer: Namer

    def add_themes(self, *, least: int, most: int) -> None:
        """At `most` so many, each from `least` reviews or more. A cluster that repeats a known theme widens that."""
        located, members = self.themes.located, self.themes.members(self.side, self.table)
        known = {at: Cluster(located[at].points, own) for at, own in members.items() if not located[at].theme.key_words}
        clusters = [*known.values(), *self._named(self._specific_clusters(least, _CLUSTERS_A_THEME * most))]
        aspects = [located[place].theme.aspect for place in known]
        for _ in range(2):  # two that have grown may turn out to be one
            clusters = joined(clusters[: len(known)], aspects, clusters[len(known) :], self.table, few=_LARGE * least)
        for (place, before), after in zip(known.items(), clusters, strict=False):
            theme, has_grown = located[place].theme, len(after.members) > len(before.members)
            located[place] = LocatedTheme(replace(theme, dormant=theme.dormant and not has_grown), after.points)
        for points, own, names in clusters[len(known) :][:most]:
            if name := self.themes.free_name([each.text for each in names], self.side):
                located.append(LocatedTheme(new_theme(located, name, self.side, self.table.aspect_of(own)), points))

    def _specific_clusters(self, least: int, most: int) -> list[Cluster]:
        """The others become blanks."""
        table, (known, _) = self.table, self.themes.points(self.side)
        opinions = table.on(self.side)
        opinions = opinions[table.key_word_themes(self.themes.themes)[opinions] == NO_THEME]
        points = new_points(table.vectors[opinions], table.reviews[opinions], known, least_reviews=least, most=most)
        nearest = nearest_within(table.vectors[opinions], np.vstack([known, points])) - len(known)
        found = []
        for place, point in enumerate(points):
            cluster = Cluster(point[None], opinions[nearest == place])
            if len(cluster.members) < least:
                continue
            if is_specific(cluster, table):
                found += split_by_aspect(cluster, table, least=_LARGE * least)
            else:
                self.themes.add_blank(self.side, point)
        return found

    def _named(self, clusters: Sequence[Cluster]) -> list[Cluster]:
        """Those that have a name. One whose name is no problem, such as "please fix", becomes a blank."""
        named = []
        for cluster, names in zip(
            clusters, self.namer.names([each.members for each in clusters], self.side), strict=True
        ):
            if names and says_nothing(names[0]):
                self.themes.add_blank(self.side, cluster.points[0])
            elif true_names := names_true_of(cluster, names, self.table):
                named.append(with_names(true_names, cluster))
        return named
