import pytest

from tests.reviews import analyse


def counts(text):
    return {key.replace("\t", " "): count for key, count in analyse(text).counts.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The food was tasty and hot, but our waiter was not friendly.",
            {"food tasty", "food hot", "food hot tasty", "waiter not-friendly"},
        ),
        ("They have a warm, quiet room.", {"room warm", "room quiet", "room quiet warm"}),
        ("The soup and the bread were cold.", {"soup cold", "bread cold"}),
        ("The rice was not fresh or warm.", {"rice not-fresh", "rice not-warm", "rice not-fresh not-warm"}),
        ("The rice was not fresh but tasty.", {"rice not-fresh", "rice tasty", "rice not-fresh tasty"}),
        ("The pizza was not only cheap but delicious.", {"pizza cheap", "pizza delicious", "pizza cheap delicious"}),
        ("I did not finish the cold soup.", {"soup cold"}),
        ("I don't think the soup was fresh.", {"soup not-fresh"}),
        ("We had a steak that was tender.", {"steak tender"}),
        ("I ordered the steak and it was tender.", {"steak tender"}),
        ("The soup was not hot - bland.", {"soup not-hot", "soup bland", "soup bland not-hot"}),
        ("We were hungry.", set()),
    ],
)
def test_adjectives_are_counted_with_their_nouns(text, expected):
    assert counts(text) == dict.fromkeys(expected, 1)


def test_repeats_in_other_sentences_add_up():
    assert counts("The soup was cold. Later the soup was cold.") == {"soup cold": 2}


def test_long_list_of_adjectives_gives_linearly_many_pairs():
    stems = ("red", "warm", "big", "sad", "odd", "dry", "raw", "hot", "new", "old")
    adjectives = [f"{first}{second}ish" for first in stems for second in stems]
    found = counts(f"It was a {', '.join(adjectives)} cake.")
    assert 0 < len(found) <= 9 * len(adjectives)
