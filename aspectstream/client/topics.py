"""Sending reviews to Kafka and reading events back."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar, cast

import msgspec
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition

from aspectstream.client.endpoints import find_endpoints
from aspectstream.errors import CommandError
from aspectstream.files.records import encode_record
from models.event import Event
from models.review import Deletion, Review
from streams.kafka.oauth import NoTokenError
from streams.kafka.security import librdkafka_options
from streams.mapping import OWN_FORMAT
from streams.registry.client import RegistryAwayError
from streams.registry.events import value_as_json
from streams.settings import Settings
from streams.state.ledger import Header

log = logging.getLogger(__name__)

CONNECT_SECONDS = 5
DELIVERY_SECONDS = 60

Client = TypeVar("Client", Producer, Consumer)

_PRODUCING = {
    # A review's versions must keep their order, and land where other clients would put them.
    "enable.idempotence": True,
    "partitioner": "murmur2_random",
    # Nothing is compressed, since some services refuse every codec. The topic's compression.type can do it.
    "message.max.bytes": 100_000_000,  # The broker's limit decides.
    "queue.buffering.max.kbytes": 128 * 1024,
    "delivery.timeout.ms": DELIVERY_SECONDS * 1000,
}
_FOLLOWING = {
    "enable.auto.commit": False,
    "auto.offset.reset": "earliest",
    "fetch.wait.max.ms": 100,
    "fetch.queue.backoff.ms": 10,  # By default a consumer that has filled its queue fetches nothing for a second.
}


def send_reviews(
    settings: Settings, records: Iterable[Review | Deletion], on_sent: Callable[[int], None] = lambda _: None
) -> None:
    """Return once Kafka has stored every record."""
    topic = settings.reviews_topic

    def delivered(error: KafkaError | None, message: Message) -> None:
        if error:
            raise CommandError(
                f"Kafka did not store review {_key(message)} in {topic}: {error.str()}. "
                "Sending the whole file again is safe: a review is counted once."
            )
        on_sent(1)

    with _connected(Producer, settings, _PRODUCING) as producer:
        # This second request also makes librdkafka ask for its producer id now, and not half a second later.
        if topic not in producer.list_topics(timeout=CONNECT_SECONDS).topics:
            _create_topics(settings)
        for record in records:
            while True:
                try:
                    producer.produce(
                        topic, encode_record(record), record.id, on_delivery=delivered, headers=[OWN_FORMAT]
                    )
                    break
                except BufferError:
                    producer.poll(0.1)
            producer.poll(0)
        while producer.flush(0.2):  # Short waits let Ctrl-C through.
            pass


@contextmanager
def event_poller(settings: Settings, *, last: int | None) -> Iterator[Callable[[], Event | Deletion | None]]:
    """Yield a function that gives the next event, or None after a short wait.

    Reading starts `last` records before each partition's end, or at its beginning. No offsets are committed.
    """
    with _events_consumer(settings) as (consumer, partitions):

        def start_of(partition: TopicPartition) -> int:
            if last is None:
                return OFFSET_BEGINNING
            first, end = consumer.get_watermark_offsets(partition, timeout=CONNECT_SECONDS)
            return max(first, end - last)

        consumer.assign([TopicPartition(each.topic, each.partition, start_of(each)) for each in partitions])
        yield lambda: _decode(consumer.poll(0.2), settings)


def read_events_to_end(settings: Settings) -> Iterator[Message]:
    """The records now on the events topic, with their values as JSON."""
    with _events_consumer(settings, {"enable.partition.eof": True}) as (consumer, partitions):
        ends = {each.partition: consumer.get_watermark_offsets(each, timeout=CONNECT_SECONDS)[1] for each in partitions}
        consumer.assign([TopicPartition(each.topic, each.partition, OFFSET_BEGINNING) for each in partitions])
        heard = time.monotonic()
        while ends:
            message = consumer.poll(0.2)
            error = message.error() if message is not None else None
            if message is None or (error and error.code() != KafkaError._PARTITION_EOF):
                if time.monotonic() > heard + DELIVERY_SECONDS:
                    raise CommandError(f"Kafka has sent nothing of {settings.events_topic} for {DELIVERY_SECONDS} s.")
            elif (partition := message.partition() or 0) in ends:
                if not error:
                    if value := _as_json(message, settings):
                        message.set_value(value)
                    yield message
                if error or (message.offset() or 0) + 1 >= ends[partition]:
                    consumer.pause([TopicPartition(settings.events_topic, partition)])
                    del ends[partition]
                heard = time.monotonic()


@contextmanager
def _events_consumer(
    settings: Settings, more: dict[str, Any] | None = None
) -> Iterator[tuple[Consumer, list[TopicPartition]]]:
    topic, options = settings.events_topic, _FOLLOWING | {"group.id": f"{settings.consumer_group}-tail"}
    with _connected(Consumer, settings, options | (more or {})) as consumer, closing(consumer):
        found = consumer.list_topics(topic, timeout=CONNECT_SECONDS).topics[topic]
        if found.error and found.error.code() != KafkaError.UNKNOWN_TOPIC_OR_PART:
            raise CommandError(f"Cannot read the topic {topic}: {found.error.str()}.")
        if not found.partitions:
            raise _no_topic(topic)
        yield consumer, [TopicPartition(topic, partition) for partition in found.partitions]


def headers_of(message: Message) -> list[Header]:
    return cast("list[Header]", message.headers() or [])


def _as_json(message: Message, settings: Settings) -> bytes | None:
    try:
        return value_as_json(message.value(), headers_of(message), settings)
    except RegistryAwayError as error:
        raise CommandError(f"Cannot read the Avro events of another release: {error}") from None


def _decode(message: Message | None, settings: Settings) -> Event | Deletion | None:
    if message is None:
        return None
    if error := message.error():
        log.warning("Kafka: %s", error.str())
        return None
    value = _as_json(message, settings)
    if value is None:
        return Deletion(_key(message))
    try:
        return msgspec.json.decode(value, type=Event)
    except (msgspec.DecodeError, UnicodeDecodeError) as cause:
        log.warning("Partition %s, offset %s is not an event: %s", message.partition(), message.offset(), cause)
        return None


def _key(message: Message) -> str:
    return (message.key() or b"").decode(errors="replace")


def _create_topics(settings: Settings) -> None:
    """As a worker would: left to itself, a broker makes a topic of one partition."""
    # A system that was found through its data folder has made its topics, so it must know them by other names.
    if not (settings.kafka and settings.create_topics):
        raise _no_topic(settings.reviews_topic)
    import asyncio

    from streams.kafka.broker import create_topics

    asyncio.run(create_topics(settings))


def _no_topic(topic: str) -> CommandError:
    return CommandError(
        f"Kafka has no topic {topic}. A worker creates its topics when it first starts; "
        "if it has other names for them, give this command the same settings."
    )


@contextmanager
def _connected(kind: type[Client], settings: Settings, options: dict[str, Any]) -> Iterator[Client]:
    address = settings.kafka or find_endpoints(settings.data_dir, flag="--kafka").kafka
    # A call fails with no more than "transport failure". A refused password or certificate is told to `error_cb`.
    causes: dict[int, str] = {}

    def note(error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            causes[error.code()] = error.str()

    own = {"bootstrap.servers": address, "client.id": "aspectstream", "log_level": 0, "error_cb": note}
    try:
        client = kind(own | librdkafka_options(settings) | options)
        try:
            client.list_topics(timeout=CONNECT_SECONDS)
        finally:
            client.poll(0)
        yield client
    except KafkaException as error:
        raise CommandError(
            f"Cannot use Kafka at {address}: {'; '.join(causes.values()) or error.args[0].str()}. "
            "Is it running, and are the TLS and SASL settings right?"
        ) from None
    except NoTokenError as error:
        raise CommandError(f"Cannot log in to Kafka at {address}: {error}.") from None
