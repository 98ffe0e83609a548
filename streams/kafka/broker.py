"""Everything asked of Kafka besides consuming: topics, acknowledged sends and lag."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import create_conn

from models.event import Revision
from streams.kafka.creation import MAX_RECORD_BYTES, TopicError, create_missing
from streams.kafka.oauth import NoTokenError
from streams.kafka.overrides.request_size import SizeMindingProducer
from streams.kafka.overrides.stopping import stop_consumer
from streams.kafka.reader import TopicReader
from streams.kafka.retention import adopt_earlier_topics
from streams.kafka.security import aiokafka_options
from streams.kafka.tls import distrust
from streams.outages import is_outage, waiting_out
from streams.records import Outgoing
from streams.settings import Settings, SettingsError

# How soon added partitions are noticed. The default is five minutes.
METADATA_AGE_MS = 10_000

_TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)
_LOGIN_SUSPECTS = {
    "OAUTHBEARER": "kafka_token_scope, kafka_token_extensions, and which tokens the broker trusts",
    "AWS_MSK_IAM": "the region, and that the IAM policy allows kafka-cluster:Connect",
}


def servers(settings: Settings) -> list[str]:
    if settings.kafka is None:
        raise SettingsError("No Kafka is set. Name one with --kafka or ASPECTSTREAM_KAFKA.")
    return settings.kafka.split(",")


@asynccontextmanager
async def _connected(make: Callable[..., Any], settings: Settings) -> AsyncIterator[Any]:
    async def close(client: Any) -> None:
        if isinstance(client, AIOKafkaAdminClient):
            await client.close()
        elif isinstance(client, AIOKafkaConsumer):
            await stop_consumer(client)
        else:
            await client.stop()

    async def start() -> Any:
        client = make(bootstrap_servers=servers(settings), client_id="aspectstream", **aiokafka_options(settings))
        try:
            await client.start()
        except BaseException as error:
            await close(client)
            if isinstance(error, errors.KafkaConnectionError):
                await _raise_cause(settings)
            raise
        return client

    client = await waiting_out(f"reach Kafka at {settings.kafka}", start)
    try:
        yield client
    finally:
        await close(client)


async def _raise_cause(settings: Settings) -> None:
    """aiokafka reports a refused password or certificate as an outage, so connect once more and see."""
    host, _, port = servers(settings)[0].rpartition(":")
    try:
        (await create_conn(host.strip("[]"), int(port), request_timeout_ms=5_000, **aiokafka_options(settings))).close()
    except ssl.SSLCertVerificationError as error:
        raise distrust("Kafka's certificate", error) from None
    except (
        errors.SaslAuthenticationFailed,
        errors.UnsupportedSaslMechanismError,
        errors.IllegalSaslStateError,
    ) as error:
        if isinstance(error.__cause__, SettingsError):  # from the token's provider
            raise error.__cause__ from None
        suspects = _LOGIN_SUSPECTS.get(settings.kafka_sasl, "kafka_username and kafka_password")
        raise SettingsError(
            f"Kafka refused the login ({type(error).__name__}). Check kafka_sasl, {suspects}."
        ) from None
    except (ConnectionRefusedError, NoTokenError):
        raise
    except (OSError, errors.KafkaError) as error:
        raise ConnectionError(f"{error!r}. If the broker is up, check kafka_tls and kafka_username") from None


def open_admin(settings: Settings) -> AbstractAsyncContextManager[Any]:
    return _connected(AIOKafkaAdminClient, settings)


async def create_topics(settings: Settings) -> None:
    """Create the missing topics. Other people's are left as they are."""
    async with open_admin(settings) as admin:
        await waiting_out("create the topics", partial(create_missing, admin, settings))
        await waiting_out("look at the topics", partial(adopt_earlier_topics, admin, settings))


def can_pass(error: BaseException) -> bool:
    """Besides outages, a broker's refusal, such as a missing permission: an operator can lift it."""
    return is_outage(error) or (isinstance(error, errors.BrokerResponseError) and not isinstance(error, _TOO_LARGE))


class Broker:
    def __init__(self, settings: Settings, producer: Any, offsets: Any) -> None:
        self._settings = settings
        self._producer = producer
        self._offsets = offsets

    async def send(self, records: Sequence[Outgoing]) -> list[int]:
        """Return once Kafka has acknowledged every record, but for those too large for it, whose indexes come back."""
        # A failure repeats the whole batch, so that the last record of each key is still its latest.
        try:
            await waiting_out("send to Kafka", partial(self._send_once, records), waits_for=can_pass)
        except _TOO_LARGE:
            if len(records) == 1:
                return [0]
            return [index for index, record in enumerate(records) if await self.send([record])]
        return []

    async def send_all(self, records: Sequence[Outgoing]) -> None:
        """Like `send`, for records that have nowhere else to go."""
        if too_large := await self.send(records):
            topic = records[too_large[0]].topic
            raise TopicError(f"A record is larger than the topic {topic} takes. Raise its max.message.bytes.")

    async def append(self, record: Outgoing) -> Revision | None:
        """One attempt. Returns where Kafka put the record, or None if it is too large."""
        try:
            (stored,) = await self._send_once([record])
        except _TOO_LARGE:
            return None
        return Revision(stored.timestamp, stored.partition, stored.offset)

    async def _send_once(self, records: Sequence[Outgoing]) -> list[Any]:
        receipts = []
        try:
            for each in records:
                sending = self._producer.send(each.topic, each.value, each.key, each.partition, headers=each.headers)
                receipts.append(await sending)
        finally:
            # Every record settles before any is repeated.
            results = await asyncio.gather(*receipts, return_exceptions=True)
        for result in results:
            if isinstance(result, BaseException):
                raise result
        return results

    async def end_offsets(self, topic: str) -> dict[int, int]:
        """For each partition, the offset that its next record will get."""
        partitions = [TopicPartition(topic, number) for number in await self._producer.partitions_for(topic)]
        async with asyncio.timeout(10):
            return {each.partition: end for each, end in (await self._offsets.end_offsets(partitions)).items()}

    @asynccontextmanager
    async def reader(self, topic: str) -> AsyncIterator[TopicReader]:
        # It asks only for records that are known to be there, so the broker need not wait for any.
        make = partial(AIOKafkaConsumer, enable_auto_commit=False, auto_offset_reset="earliest", fetch_max_wait_ms=10)
        async with _connected(make, self._settings) as consumer:
            yield TopicReader(consumer, topic)

    async def read_between(
        self, topic: str, starts: Mapping[int, int], ends: Mapping[int, int]
    ) -> AsyncIterator[list[Any]]:
        """Some records at a time, one partition after another."""
        async with self.reader(topic) as reader:
            for partition, end in ends.items():
                async for records in reader.pages(partition, starts.get(partition, 0), end):
                    yield records

    async def read_to_end(self, topic: str) -> AsyncIterator[list[Any]]:
        """The records now in a topic, some at a time."""
        async for records in self.read_between(topic, {}, await self.end_offsets(topic)):
            yield records

    async def lag(self) -> int:
        """Reviews and labels that the whole consumer group has yet to finish."""
        partitions = [
            TopicPartition(topic, number)
            for topic in (self._settings.reviews_topic, self._settings.labels_topic)
            for number in await self._producer.partitions_for(topic)
        ]
        committed = await asyncio.gather(*map(self._offsets.committed, partitions))
        first = await self._offsets.beginning_offsets(partitions)
        end = await self._offsets.end_offsets(partitions)
        # From an offset that the partition does not hold, the workers go to its first.
        return sum(
            end[each] - (done if first[each] <= (done or -1) <= end[each] else first[each])
            for each, done in zip(partitions, committed, strict=True)
        )


@asynccontextmanager
async def open_broker(settings: Settings) -> AsyncIterator[Broker]:
    """Connect, and wait until the topics exist."""
    if settings.create_topics:
        await create_topics(settings)
    # Not idempotent: a repeated event is harmless, and one request a partition at a time keeps the order.
    make_producer = partial(
        SizeMindingProducer,
        acks="all",
        max_request_size=MAX_RECORD_BYTES,
        metadata_max_age_ms=METADATA_AGE_MS,
    )
    # This consumer subscribes to nothing, so it reads the group's offsets without joining the group.
    make_offsets = partial(AIOKafkaConsumer, group_id=settings.consumer_group, enable_auto_commit=False)
    async with _connected(make_producer, settings) as producer, _connected(make_offsets, settings) as offsets:
        await waiting_out("find the topics", partial(_find_topics, offsets, settings))
        yield Broker(settings, producer, offsets)


async def _find_topics(consumer: Any, settings: Settings) -> None:
    """In the list of all, because a broker that is asked for a topic by name may create it with its own defaults."""
    if missing := set(settings.topics) - await consumer.topics():
        raise errors.UnknownTopicOrPartitionError(f"missing, or hidden from this user: {', '.join(sorted(missing))}")
