"""Which of a review's records is the later, when producers' clocks disagree."""

import time
from itertools import count

import hypothesis
import msgspec
import pytest
from hypothesis import strategies as st

from models.event import Revision
from streams.state.connection import lua
from streams.state.ledger import BatchOffsets, Change
from tests.streams.book import FORMAT_1, Book

NOW, DAY = int(time.time() * 1000), 86_400_000


class Topic:
    """Two partitions of records of the review "a", and a consumer of its events. A text of None deletes."""

    def __init__(self, redis_url):
        self.book, self.records, self.ends, self.consumed = Book(redis_url), [], {0: 0, 1: 0}, []

    def write(self, text, timestamp, partition=0):
        self.records.append((text, Revision(timestamp, partition, self.ends[partition])))
        self.ends[partition] += 1
        return self.records[-1]

    def read(self, *records, in_turn=True):
        changes = [
            Change.of_review("a", at, lang="en", counts={text: 1}, parsed=b"-") if text else Change.of_deletion("a", at)
            for text, at in records
        ]
        last = {at.partition: at.offset for _, at in records}
        notes = [self.book.keys.ends("reviews", partition) for partition in last]
        self.book.redis.eval(lua("note_ends"), len(notes), *notes, msgspec.msgpack.encode(self.ends), *last.values())
        receipt = self.book.write(
            lambda ledger: ledger.apply(changes, BatchOffsets("reviews", last) if in_turn else None)
        )
        for index, (text, at) in enumerate(records):
            if receipt.latest[index]:
                self.consumed.append((Revision(receipt.raised.get(index, at.timestamp), at.partition, at.offset), text))

    def send(self, *arguments):
        self.read(self.write(*arguments))

    def outcome(self):
        """(text, superseded), on which the counts, the stored review and the consumer must agree."""
        revision, text = max(reversed(self.consumed), key=lambda each: each[0])
        stored = self.book.stored("a")
        assert (stored.revision, stored.is_live, self.book.counts()) == (
            revision,
            bool(text),
            {text: 1} if text else {},
        )
        return text, self.book.total("superseded")


@pytest.fixture
def topic(redis_url):
    return Topic(redis_url)


@pytest.mark.parametrize("text", ["edited", None])
@pytest.mark.parametrize("behind", [20_000, DAY // 2])
@pytest.mark.parametrize("partitions", [(1, 1), (0, 1), (1, 0)])
def test_edit_or_deletion_from_a_slow_clock_applies_and_no_replay_undoes_it(topic, text, behind, partitions):
    topic.send("first", NOW, partitions[0])
    topic.send(text, NOW - behind, partitions[1])
    for record in [*topic.records, *reversed(topic.records)]:
        topic.read(record)
        assert topic.outcome() == (text, 0)
    assert {revision.timestamp for revision, _ in topic.consumed[1:]} == {NOW + 1}


@pytest.mark.parametrize("ahead", [NOW + 400 * DAY, NOW * 10**6 + 127], ids=["a year", "nanoseconds"])
def test_review_from_a_fast_clock_can_still_be_edited(topic, ahead):
    topic.send("first", ahead, 1)
    topic.send("edited", NOW, 0)
    assert topic.outcome() == ("edited", 0)


def test_backfill_overwrites_no_newer_review_and_is_counted_once_but_a_deletion_of_any_age_applies(topic):
    topic.send("live", NOW)
    topic.send("backfilled", NOW - 60 * DAY)
    topic.read(*topic.records)
    assert topic.outcome() == ("live", 1)
    topic.send(None, 0)
    assert topic.outcome() == (None, 1)


def test_timestamps_decide_between_records_that_waited_in_different_partitions(topic):
    first, edit = topic.write("first", NOW - 20_000, 0), topic.write("edited", NOW, 1)
    topic.read(edit)
    topic.read(first)
    assert topic.outcome() == ("edited", 1)


@pytest.mark.parametrize(("text", "delay"), [("edited", 5), (None, 20_000)])
def test_review_that_was_delayed_on_its_way_to_another_partition_stays_earlier(topic, text, delay):
    topic.send(text, NOW, 1)
    topic.send("first", NOW - delay, 0)
    assert topic.outcome() == (text, 1)


def test_resent_dead_letter_cannot_undo_a_later_deletion_from_a_slow_clock(topic):
    letter = topic.write("first", NOW)
    topic.send(None, NOW - 20_000)
    topic.read(letter, in_turn=False)
    assert topic.outcome() == (None, 0)


def test_review_stored_in_format_1_is_deleted_by_a_slow_clock(topic):
    topic.book.apply(Change("a", FORMAT_1))
    stored = topic.book.stored("a").revision
    topic.read((None, Revision(stored.timestamp - 20_000, stored.partition, stored.offset + 1)))
    assert topic.outcome() == (None, 0)


@hypothesis.seed(1)
@hypothesis.settings(max_examples=60, deadline=None, database=None)
@hypothesis.given(
    steps=st.lists(st.tuples(st.booleans(), st.sampled_from([0, -20_000, 20_000, -1]), st.integers(0, 9)), min_size=1),
    partitions=st.sampled_from([1, 2]),
)
def test_crashes_repeat_events_and_change_no_outcome_whatever_the_clocks(redis_url, steps, partitions):
    calm, crashing, texts = Topic(redis_url), Topic(redis_url), map(str, count(1))
    for is_live, skew, repeated in steps[:9]:
        record = next(texts) if is_live else None, NOW + skew, repeated % partitions
        calm.send(*record)
        crashing.send(*record)
        crashing.read(*crashing.records[-repeated:])
        assert crashing.outcome() == calm.outcome()
        assert partitions == 2 or calm.outcome() == (record[0], 0)
    assert set(crashing.consumed) == set(calm.consumed)
