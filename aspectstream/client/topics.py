"""Sending reviews to Kafka and reading events back."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import msgspec
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition

from aspectstream.client.endpoints import find_endpoints
from aspectstream.errors import CommandError
from aspectstream.files.records import encode_record
from models.event import Event
from models.review import Deletion, Review
from streams.kafka.security import librdkafka_options
from streams.records import OWN_FORMAT
from streams.settings import Settings

log = logging.getLogger(__name__)

CONNECT_SECONDS = 5
DELIVERY_SECONDS = 60


def send_reviews(
    settings: Settings, records: Iterable[Review | Deletion], on_sent: Callable[[int], None] = lambda _: None
) -> None:
    """Return once Kafka has stored every record."""
    client = _client_options(settings)
    producer = Producer(
        client
        | {
            # A review's versions must keep their order, and land where other clients would put them.
            "enable.idempotence": True,
            "partitioner": "murmur2_random",
            "compression.type": "lz4",
            "message.max.bytes": 100_000_000,  # The broker's limit decides.
            "queue.buffering.max.kbytes": 128 * 1024,
            "delivery.timeout.ms": DELIVERY_SECONDS * 1000,
        }
    )

    def delivered(error: KafkaError | None, message: Message) -> None:
        if error:
            raise CommandError(
                f"Kafka did not store review {_key(message)} in {settings.reviews_topic}: {error.str()}. "
                "Sending the whole file again is safe: a review is counted once."
            )
        on_sent(1)

    with _reaching(client):
        producer.list_topics(timeout=CONNECT_SECONDS)
        for record in records:
            while True:
                try:
                    producer.produce(
                        settings.reviews_topic,
                        encode_record(record),
                        record.id,
                        on_delivery=delivered,
                        headers=[OWN_FORMAT],
                    )
                    break
                except BufferError:
                    producer.poll(0.1)
            producer.poll(0)
        while producer.flush(0.2):  # Short waits let Ctrl-C through.
            pass


@contextmanager
def event_reader(settings: Settings, *, last: int | None) -> Iterator[Callable[[], Event | Deletion | None]]:
    """Yield a function that gives the next event, or None after a short wait.

    Reading starts `last` records before each partition's end, or at its beginning. No offsets are committed.
    """
    client, topic = _client_options(settings), settings.events_topic
    options = {"group.id": f"{settings.consumer_group}-tail", "enable.auto.commit": False, "fetch.wait.max.ms": 100}
    with _reaching(client), closing(Consumer(client | options | {"auto.offset.reset": "earliest"})) as consumer:
        partitions = consumer.list_topics(topic, timeout=CONNECT_SECONDS).topics[topic].partitions
        if not partitions:
            raise CommandError(f"Kafka has no topic {topic}. A worker creates it when it first starts.")

        def start_of(partition: int) -> int:
            if last is None:
                return OFFSET_BEGINNING
            first, end = consumer.get_watermark_offsets(TopicPartition(topic, partition), timeout=CONNECT_SECONDS)
            return max(first, end - last)

        consumer.assign([TopicPartition(topic, partition, start_of(partition)) for partition in partitions])
        yield lambda: _decode(consumer.poll(0.2))


def _decode(message: Message | None) -> Event | Deletion | None:
    if message is None:
        return None
    if error := message.error():
        log.warning("Kafka: %s", error.str())
        return None
    value = message.value()
    if value is None:
        return Deletion(_key(message))
    try:
        return msgspec.json.decode(value, type=Event)
    except (msgspec.DecodeError, UnicodeDecodeError) as cause:
        log.warning("Partition %s, offset %s is not an event: %s", message.partition(), message.offset(), cause)
        return None


def _key(message: Message) -> str:
    return (message.key() or b"").decode(errors="replace")


def _client_options(settings: Settings) -> dict[str, Any]:
    address = settings.kafka or find_endpoints(settings.data_dir, flag="--kafka").kafka
    return {"bootstrap.servers": address, "client.id": "aspectstream", "log_level": 0} | librdkafka_options(settings)


@contextmanager
def _reaching(client: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except KafkaException as error:
        raise CommandError(
            f"Cannot use Kafka at {client['bootstrap.servers']}: {error.args[0].str()}. "
            "Is it running, and are the TLS and SASL settings right?"
        ) from None
