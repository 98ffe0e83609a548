"""aiokafka moves to a partition's first offset whenever it has no other or cannot have its own, and tells nobody."""

from collections.abc import Iterator
from typing import Any

from aiokafka.consumer import subscription_state
from msgspec import Struct


class Reset(Struct, frozen=True):
    topic: str
    partition: int
    wanted: int | None
    """None if the group had no offset."""
    first: int


def watch_resets() -> None:
    """From now on, in this process, `take_resets` can tell of them."""
    subscription_state.TopicPartitionState = _WatchedPartition


def take_resets(assignment: Any) -> Iterator[Reset]:
    """Those since the last call."""
    for partition in assignment.tps if assignment else ():
        moves = assignment.state_value(partition).moves
        while moves:
            yield Reset(partition.topic, partition.partition, *moves.pop(0))


class _WatchedPartition(subscription_state.TopicPartitionState):  # type: ignore[misc]
    def __init__(self, assignment: Any) -> None:
        super().__init__(assignment)
        self.moves: list[tuple[int | None, int]] = []
        self.wanted: int | None = None

    def await_reset(self, strategy: int) -> None:
        if self.has_valid_position:
            self.wanted = self.position
        super().await_reset(strategy)

    def reset_to(self, position: int) -> None:
        # aiokafka also comes here to start from a committed offset.
        if self.awaiting_reset:
            self.moves.append((self.wanted, position))
        super().reset_to(position)
