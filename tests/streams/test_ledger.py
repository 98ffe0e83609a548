import struct
from collections import Counter

import hypothesis
import msgspec
import numpy as np
import pytest
import zstandard
from hypothesis import strategies as st

from models.event import Revision
from models.parsed import ParsedReview
from models.parsing.parse import TOKEN, Pos
from models.review import Review
from streams.state.ledger import Change, LedgerEntry, read_recent
from tests.streams.book import FORMAT_1, Book


def review(review_id, at, counts, lang="en"):
    revision = at if isinstance(at, Revision) else Revision(at, 0, 0)
    parsed = f"{review_id}@{revision.timestamp}".encode()
    return Change.of_review(review_id, revision, lang=lang, counts=counts, parsed=parsed)


def deletion(review_id, at):
    return Change.of_deletion(review_id, Revision(at, 0, 0))


@pytest.fixture
def book(redis_url):
    return Book(redis_url)


def test_redelivered_review_is_sent_again_but_counted_once(book):
    change = review("a", 1, {"food\tgood": 2})
    assert book.apply(change) == [True]
    assert book.apply(change, change) == [True, True]
    assert (book.counts(), book.total(), book.total("changes:en")) == ({"food\tgood": 2}, 1, 1)


def test_edit_replaces_counts_and_training_text(book):
    book.apply(review("a", 1, {"food\tgood": 1}), review("a", 2, {"food\tbad": 1}))
    assert (book.counts(), book.corpus(), book.total()) == ({"food\tbad": 1}, [b"a@2"], 1)


def test_latest_reviews_are_listed_newest_first_as_edited_and_without_the_deleted(redis_url):
    book = Book(redis_url, corpus_reviews=10)
    book.apply(*(review(name, 1, {}) for name in "abcd"), review("b", 2, {}), deletion("c", 2), review("a", 1, {}))
    assert read_recent(book.state, "en", 4) == [b"b@2", b"d@1"]


def test_edit_into_another_language_leaves_the_first(book):
    book.apply(review("a", 1, {"food\tgood": 1}), review("a", 2, {"еда\tвкусный": 1}, lang="ru"))
    assert (book.counts(), book.corpus()) == ({}, [])
    assert (book.counts("ru"), book.corpus("ru")) == ({"еда\tвкусный": 1}, [b"a@2"])


def test_revisions_are_ordered_by_timestamp_then_partition_then_offset(book):
    now = 1_800_000_000_000
    revisions = [(now, 1, 5), (now, 1, 4), (now, 0, 9), (now - 1, 9, 9), (now, 1, 2**40), (now + 1, 0, 0)]
    latest = book.apply(*(review("a", Revision(*each), {}) for each in revisions))
    assert latest == [True, False, False, False, True, True]


def test_missing_and_nanosecond_timestamps_are_ordered_like_any_other(book):
    assert book.apply(*(scored("en-1", {}, at=at) for at in (-1, 1_800_000_000 * 10**9, 5))) == [True, True, False]


def test_replay_cannot_revive_a_deleted_review(book):
    original = review("a", 1, {"food\tgood": 1})
    book.apply(original)
    assert book.stored("a").is_live
    assert book.apply(deletion("a", 2), original) == [True, False]
    assert (book.counts(), book.corpus(), book.total()) == ({}, [], 0)
    assert not book.stored("a").is_live


def test_full_corpus_makes_room_for_new_reviews_while_counts_keep_all(redis_url):
    book = Book(redis_url, corpus_reviews=10)
    book.apply(*(review(f"{number:03}", 1, {"food\tgood": 1}) for number in range(500)))
    corpus = book.corpus()
    assert len(corpus) == 10
    assert corpus[0] > b"250"
    assert corpus[-1] == b"499@1"
    assert book.redis.llen(book.keys.recent("en")) == 10
    assert book.counts() == {"food\tgood": 500}


def scored(model, counts, at=1):
    return Change.of_review("a", Revision(at, 0, 0), lang="en", counts=counts, parsed=b"-", model=model)


def rescored(model, at=1):
    return Change.of_rescore("a", Revision(at, 0, 0), model)


@pytest.mark.parametrize("again", [scored("en-2", {"food\tother": 5}), rescored("en-2")])
def test_equal_revision_from_another_model_is_noted_and_changes_no_count(book, again):
    book.apply(scored("en-1", {"food\tbad": 1}))
    assert book.apply(again) == [True]
    assert book.stored("a").model == "en-2"
    assert (book.counts(), book.total(), book.total("changes:en")) == ({"food\tbad": 1}, 1, 1)
    book.apply(deletion("a", 2))
    assert book.counts() == {}


def test_rescoring_a_review_that_has_gone_or_changed_is_superseded(book):
    assert book.apply(rescored("en-2"), scored("en-1", {}, at=2), rescored("en-2")) == [False, True, False]
    assert book.apply(deletion("a", 2), rescored("en-2", at=2)) == [True, False]
    assert book.total() == 0


def test_revision_can_be_withdrawn_and_come_back(book):
    book.apply(review("a", 1, {"food\tgood": 1}), deletion("a", 1))
    assert (book.counts(), book.total()) == ({}, 0)
    book.apply(review("a", 1, {"food\tgood": 1}))
    assert (book.counts(), book.total()) == ({"food\tgood": 1}, 1)


# Like FORMAT_1, these bytes must never change.
PARSED_IN_FORMAT_1 = bytes.fromhex(
    "28b52ffd206a51030096a161a942616420666f6f642e0290c44e000000000300000001000000fb392b82fb392b8220c56b4a030104000000"
    "0800000000000000f72938d4f72938d4ef14612001000800000009000000ffffffff42e2d40e42e2d40e172ce0380f00aa62616420666f6f"
    "64202e"
)


def with_later_fields(entry):
    head_length, summary_length = struct.unpack_from(">II", entry)
    head, summary, body = struct.unpack(
        f"8x{head_length}s{summary_length}s{len(entry) - 8 - head_length - summary_length}s", entry
    )
    head = msgspec.msgpack.encode([*msgspec.msgpack.decode(head), None, None, None, "later"])
    body = zstandard.compress(zstandard.decompress(body).replace(b"{", b'{"later":1,', 2))
    return struct.pack(">II", len(head), len(summary)) + head + summary + body


@pytest.mark.parametrize("entry", [FORMAT_1, with_later_fields(FORMAT_1)], ids=["as released", "with later fields"])
def test_entry_of_format_1_is_read_and_taken_back(book, entry):
    book.apply(Change("a", entry))
    stored = book.stored("a")
    assert stored.original.review == Review(
        id="a", text="The food was bad.", item="cafe", rating=2, time="2026-05-01", meta={"shop": 7}
    )
    assert (stored.revision, list(stored.original.headers)) == (Revision(1777663800000, 2, 41), [("trace", b"\xff")])
    assert (stored.model, book.counts()) == ("en-1", {"food\tbad": 1})
    book.apply(deletion("a", 1777663800001))
    assert (book.counts(), book.total()) == ({}, 0)


FORMAT_2 = bytes.fromhex("00000022000000019693cf0000019de504f2c00229a2656e81a8666f6f640962616401c0c0a4656e2d31c0")


def test_entry_of_format_2_is_written_read_and_taken_back(book):
    revision = Revision(1777663800000, 2, 41)
    book.apply(Change.of_review("a", revision, lang="en", counts={"food\tbad": 1}, parsed=b"-", model="en-1"))
    assert book.redis.get(book.keys.review("a")) == FORMAT_2
    assert book.stored("a") == LedgerEntry(revision, revision.timestamp, True, "en-1", b"", False, "en")
    book.apply(deletion("a", 1777663800001))
    assert book.counts() == {}


def test_corpus_entry_of_format_1_is_read():
    parsed = ParsedReview.from_bytes(PARSED_IN_FORMAT_1)
    assert (parsed.id, parsed.text, parsed.rating, parsed.lemmas) == ("a", "Bad food.", 2, "bad food .")
    tokens = np.frombuffer(parsed.tokens, TOKEN)[["start", "end", "head", "pos"]]
    assert tokens.tolist()[:2] == [(0, 3, 1, Pos.ADJ), (4, 8, 0, Pos.NOUN)]


effects = st.none() | st.dictionaries(st.sampled_from(["n\ta", "n\tb", "n\ta\tb"]), st.integers(1, 3))
histories = st.lists(st.tuples(st.sampled_from("xyz"), effects), min_size=1, max_size=10)


@hypothesis.seed(1)
@hypothesis.settings(max_examples=60, deadline=None, database=None)
@hypothesis.given(history=histories, data=st.data())
def test_any_order_repetition_and_batching_of_revisions_gives_the_same_state(redis_url, history, data):
    changes = [
        deletion(review_id, at) if counts is None else review(review_id, at, counts)
        for at, (review_id, counts) in enumerate(history)
    ]
    deliveries = data.draw(st.permutations(changes + data.draw(st.lists(st.sampled_from(changes), max_size=10))))
    size = data.draw(st.integers(1, len(deliveries)))
    book = Book(redis_url)
    for start in range(0, len(deliveries), size):
        book.apply(*deliveries[start : start + size])

    last = {review_id: (at, counts) for at, (review_id, counts) in enumerate(history)}
    live = {review_id: (at, counts) for review_id, (at, counts) in sorted(last.items()) if counts is not None}
    assert book.counts() == sum((Counter(counts) for _, counts in live.values()), Counter())
    assert book.corpus() == [f"{review_id}@{at}".encode() for review_id, (at, _) in live.items()]
    assert book.total() == len(live)
