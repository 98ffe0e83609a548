"""Brody and Elhadad's equations and seeds, on cases small enough to be worked out on paper."""

from itertools import product
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.languages import LANGUAGES
from trainer.aspects.topics import Documents, consistency, information_scores, representative_nouns, validate_orders
from trainer.counts import AdjectiveGraph, CoModifications
from trainer.lexicon.propagation import propagate, propagate_seeds
from trainer.lexicon.seeds import given_seeds, negation_seeds
from trainer.options import Seeds


def graph_of(frequencies, edges=""):
    """Edges are written "a b count; a c count"."""
    rows = [edge.split() for edge in edges.split(";") if edge]
    return AdjectiveGraph.of(frequencies, {(a, b): int(count) for a, b, count in rows})


def seeds_of(frequencies, edges="", lang="en"):
    graph = graph_of(frequencies, edges)
    signs = dict(zip(graph.adjectives, negation_seeds(graph, LANGUAGES[lang]), strict=True))
    return {word for word in signs if signs[word] > 0}, {word for word in signs if signs[word] < 0}


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=12))
def test_equation_1_from_a_contingency_table_equals_the_sum_over_all_pairs(sentences):
    together = [(a, b) for a, b in product(sentences, repeat=2) if a[0] == b[0]]
    expected = sum(a[1] == b[1] for a, b in together) / len(together)
    assert consistency(*np.array(sentences).T) == pytest.approx(expected)


def test_validation_picks_the_number_of_planted_topics():
    random = np.random.default_rng(0)
    words = np.concatenate([random.integers(8, size=6) + 8 * (sentence % 4) for sentence in range(240)])
    documents = Documents([str(word) for word in range(32)], np.arange(0, len(words) + 1, 6), words, words)
    scores = validate_orders(documents, np.arange(240), sweeps=100, seed=0, orders=[2, 4, 12])
    assert max(scores, key=scores.get) == 4


def test_equation_2_on_ten_word_instances():
    # p(w0, a0) = 0.4, p(w0) = 0.5, p(a0) = 0.4; p(w0, a1) = 0.1, p(a1) = 0.6; p(w1, a1) = 0.5, p(w1) = 0.5
    expected = [[0.4 * log(2), 0.1 * log(1 / 3)], [0, 0.5 * log(5 / 3)]]
    assert information_scores(np.array([[4.0, 1], [0, 5]])) == pytest.approx(np.array(expected))


def test_representative_nouns_stop_at_three_quarters_and_skip_other_words():
    counts = np.array([[50.0, 0], [30, 0], [20, 0], [90, 0], [0, 100]])
    assert representative_nouns(counts, np.array([True, True, True, False, True])) == [[0, 1], [4]]


def test_counts_of_an_aspects_nouns_fold_into_one_graph_with_logarithmic_weights():
    counts = {"soup\thot": 3, "soup\ttasty": 2, "soup\thot\ttasty": 2, "tea\thot\ttasty": 1, "tea\thot": 1}
    graph = CoModifications(counts | {"room\thot": 9, "room\thot\ttasty": 9}).graph(["soup", "tea"], least=1)

    assert dict(zip(graph.adjectives, graph.frequencies, strict=True)) == {"hot": 4, "tasty": 2}
    assert graph.weights.toarray() == pytest.approx(np.array([[0, 1 + log(3)], [1 + log(3), 0]]))


def test_equation_3_divides_a_chain_evenly_and_follows_the_heavier_edge():
    # x = (1 + y) / 2 and y = x / 2, so x = 2/3. z has an edge of weight 1 + log 5 to good, and one of 1 to bad.
    words = dict.fromkeys(["good", "bad", "x", "y", "z", "alone", "p", "q"], 1)
    graph = graph_of(words, "good x 1; x y 1; y bad 1; good z 5; z bad 1; p q 4")
    scores = propagate_seeds(graph, given_seeds(graph, Seeds(["good"], ["bad"])))

    expected = {"good": 1, "bad": 0, "x": 2 / 3, "y": 1 / 3, "z": (1 + log(5)) / (2 + log(5))}
    expected |= {"alone": 0.5, "p": 0.5, "q": 0.5}
    assert dict(zip(graph.adjectives, scores, strict=True)) == pytest.approx(expected, abs=1e-5)


def test_priors_pull_by_their_share():
    # a = 1/2 + b/2 and b = 0/2 + a/2, so a = 2/3.
    scores = propagate(graph_of({"a": 1, "b": 1}, "a b 1"), np.array([1.0, 0]), np.array([0.5, 0.5]))
    assert scores == pytest.approx([2 / 3, 1 / 3], abs=1e-5)


def test_later_pair_takes_the_polarity_of_its_nearest_labelled_adjective():
    # "rude" is commoner than "not-rude", but two steps from "unfriendly" and three from "friendly".
    words = {"friendly": 50, "unfriendly": 5, "rude": 9, "not-rude": 1, "slow": 3, "busy": 3}
    edges = "rude slow 1; slow unfriendly 1; slow busy 1; busy friendly 1"
    assert seeds_of(words, edges) == ({"friendly", "not-rude"}, {"unfriendly", "rude"})


def test_consistency_pass_turns_a_pair_that_most_of_its_neighbours_contradict():
    # The strong edge to "good" makes "bad" positive at first. Its two other neighbours then turn out negative.
    words = {"good": 90, "not-good": 9, "bad": 30, "not-bad": 1, "fresh": 9, "not-fresh": 1, "clean": 8, "unclean": 1}
    edges = "good bad 3; good fresh 9; good clean 9; bad not-fresh 1; bad unclean 1"
    edges += "; not-good not-fresh 1; not-good unclean 1"
    assert seeds_of(words, edges)[0] == {"good", "not-bad", "fresh", "clean"}


def test_groups_are_swapped_if_the_negative_one_is_more_frequent():
    words = {"bad": 20, "not-bad": 1, "good": 15, "not-good": 1, "fresh": 14, "not-fresh": 1}
    assert seeds_of(words, "bad not-good 1; good fresh 1")[0] == {"good", "fresh", "not-bad"}


def test_graph_without_pairs_has_no_seeds_and_stays_neutral():
    graph = graph_of({"hot": 3, "tasty": 2}, "hot tasty 2")
    assert propagate_seeds(graph, negation_seeds(graph, LANGUAGES["en"])).tolist() == [0.5, 0.5]
    assert seeds_of({}) == (set(), set())


def test_disconnected_or_tied_pair_makes_its_commoner_member_positive():
    words = {"good": 50, "not-good": 5, "inexpensive": 4, "expensive": 3}
    assert seeds_of(words)[0] == {"good", "inexpensive"}
    assert seeds_of(words, "expensive good 2; expensive not-good 2")[0] == {"good", "inexpensive"}


def test_equally_common_pair_makes_the_plain_member_positive():
    assert seeds_of({"unkind": 2, "kind": 2}) == ({"kind"}, {"unkind"})


def test_pairs_that_share_a_member_turn_together():
    assert seeds_of({"kind": 9, "unkind": 2, "not-kind": 2, "not-unkind": 1})[0] == {"kind", "not-unkind"}


def test_prefix_that_does_not_deny_makes_no_pair():
    assert seeds_of({"valuable": 9, "invaluable": 2, "different": 9, "indifferent": 2}) == (set(), set())


def test_russian_prefixes_make_pairs():
    words = {"вкусный": 9, "невкусный": 2, "безвкусный": 2, "полезный": 5, "бесполезный": 1}
    assert seeds_of(words, lang="ru") == ({"вкусный", "полезный"}, {"невкусный", "безвкусный", "бесполезный"})
