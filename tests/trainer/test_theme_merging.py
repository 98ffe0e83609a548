"""Which clusters of opinions become one theme, and under which name."""

import numpy as np

from trainer.themes.clusters import Cluster, names_true_of
from trainer.themes.merging import joined
from trainer.themes.naming import Name
from trainer.themes.opinion_table import OpinionTable


def near(similarity):
    """A vector with that similarity to `near(1)`."""
    return np.array([similarity, np.sqrt(1 - similarity**2)], np.float32)


def table_of(vectors, aspects):
    """Each opinion has a word of its own."""
    rows = np.arange(len(vectors), dtype=np.int32)
    return OpinionTable._make([None] * len(OpinionTable._fields))._replace(
        vectors=np.array(vectors),
        languages=np.zeros_like(rows),
        shares=np.eye(3)[aspects],
        content_runs=np.column_stack([rows, rows + 1]),
        content_lemmas=rows.astype(np.uint32),
        aspects=["a1", "a2"],
    )


def themes_from_two(*, opinions, names, size=30, aspect=0):
    """`opinions` and `names` are the second cluster's similarities to the first."""
    table = table_of([near(1)] * 50 + [near(opinions)] * size, [0] * 50 + [aspect] * size)
    first = Cluster(near(1)[None], np.arange(50), [Name("first", near(1))])
    second = Cluster(near(opinions)[None], np.arange(50, 50 + size), [Name("second", near(names))])
    return len(joined([], [], [first, second], table, few=16))


def test_large_cluster_joins_its_neighbour_only_under_a_related_name():
    assert themes_from_two(opinions=0.89, names=0.85) == 1
    assert themes_from_two(opinions=0.89, names=0.7) == 2


def test_broad_clusters_with_close_centres_and_unrelated_names_stay_apart():
    table = table_of([near(1)] * 50 + [near(0.95)] * 30, [0] * 80)
    first = Cluster(near(1)[None], np.arange(50), [Name("first", near(1))])
    second = Cluster(near(0.84)[None], np.arange(50, 80), [Name("second", near(0.55))])
    assert len(joined([], [], [first, second], table, few=16)) == 2


def test_small_cluster_joins_its_neighbour_under_any_name():
    assert themes_from_two(opinions=0.89, names=0.7, size=5) == 1


def test_clusters_whose_names_say_the_same_are_one_theme_even_across_aspects():
    assert themes_from_two(opinions=0.82, names=0.98, aspect=1) == 1
    assert themes_from_two(opinions=0.82, names=0.85, aspect=1) == 2


def test_cluster_whose_best_name_is_true_of_few_takes_one_that_is_true_of_many():
    cluster, names = Cluster(near(1)[None], np.arange(20)), [Name("narrow", near(0.8)), Name("true", near(0.95))]
    assert [name.text for name in names_true_of(cluster, names, table_of([near(1)] * 20, [0] * 20))] == ["true"]
