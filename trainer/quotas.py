"""How many reviews of each language a training reads. Importing this loads no numeric library."""

from collections.abc import Mapping

LEAST_REVIEWS = 100  # in all for a model, and in one language for topics and an SVM of its own
PREVIEWED_REVIEWS = 2_000
_MOST_TOGETHER = 20_000


def quotas(sizes: Mapping[str, int], budget: int | None = None) -> dict[str, int]:
    """Small corpora are read whole, and large ones share what is left. By default, one that is alone is never cut."""
    left, given = budget or max([_MOST_TOGETHER, *sizes.values()]), {}
    for waiting, lang in zip(range(len(sizes), 0, -1), sorted(sizes, key=sizes.__getitem__), strict=True):
        given[lang] = min(sizes[lang], left // waiting)
        left -= given[lang]
    return {lang: given[lang] for lang in sizes}
