"""A broker answers a request that is too large by closing the connection, which aiokafka takes for an outage.

The lowest such limit that is known is that of Azure Event Hubs, 1,046,528 bytes.
"""

from collections import Counter
from collections.abc import Set
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaProducer, TopicPartition, errors
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.protocol.produce import ProduceRequest

_SAFE_BYTES = 1_000_000
_PARTITION_BYTES = 300  # its number, and its topic's name
_TRIES = 3


class SizeMindingProducer(AIOKafkaProducer):  # type: ignore[misc]
    """Keeps requests to a safe size. A larger record goes alone, and is too large if the broker hangs up on it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_batch_size=_SAFE_BYTES // 4 - _PARTITION_BYTES, **options)
        waiting = self._message_accumulator
        self.drain_all, waiting.drain_by_nodes = waiting.drain_by_nodes, self.drain_what_fits
        self.plain_request, self.client.send = self.client.send, self.request_minding_size

    def drain_what_fits(self, ignore_nodes: Set[int], muted_partitions: Set[TopicPartition]) -> Any:
        """aiokafka puts a batch of every partition that a broker leads into one request."""
        taken: Counter[int] = Counter()
        held = set(muted_partitions)
        for partition, batches in self._message_accumulator._batches.items():
            leader, size = self._metadata.leader_for_partition(partition), batches[0]._builder.size() + _PARTITION_BYTES
            if partition in held or (taken[leader] and taken[leader] + size > _SAFE_BYTES):
                held.add(partition)
            else:
                taken[leader] += size
        return self.drain_all(ignore_nodes, held)

    async def request_minding_size(self, node: int, request: Any, **options: Any) -> Any:
        if not isinstance(request, ProduceRequest) or _size_of(request) <= _SAFE_BYTES:
            return await self.plain_request(node, request, **options)
        for _ in range(_TRIES):
            with suppress(errors.KafkaConnectionError):
                return await self.plain_request(node, request, **options)
            # In an outage this fails too, and the record waits.
            await self.plain_request(node, MetadataRequest([]), **options)
        raise errors.MessageSizeTooLargeError


def _size_of(request: Any) -> int:
    return sum(len(batch) for _, batches in request._topics for _, batch in batches)
