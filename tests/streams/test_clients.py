"""Other people's producers and consumers."""

import asyncio
import json
import shutil
import subprocess
from contextlib import closing

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from confluent_kafka import Consumer, Producer
from kafka import KafkaConsumer, KafkaProducer

pytestmark = pytest.mark.usefixtures("kafka")


def review(id_):
    return json.dumps({"id": id_, "text": "The soup was lovely. " * 20}).encode()


def test_kafka_python_with_its_defaults_produces_and_consumes(running, kafka):
    with closing(KafkaProducer(bootstrap_servers=kafka)) as producer:
        producer.send(running.settings.reviews_topic, review("kafka-python")).get(30)
    start = {"auto_offset_reset": "earliest", "consumer_timeout_ms": 30_000}
    with closing(KafkaConsumer(running.settings.events_topic, bootstrap_servers=kafka, **start)) as consumer:
        assert json.loads(next(each for each in consumer if each.key == b"kafka-python").value)["opinions"]


def test_confluent_kafka_with_its_defaults_produces_and_consumes(running, kafka):
    producer = Producer({"bootstrap.servers": kafka})
    producer.produce(running.settings.reviews_topic, review("confluent"))
    assert producer.flush(30) == 0
    with closing(
        Consumer({"bootstrap.servers": kafka, "group.id": "mine", "auto.offset.reset": "earliest"})
    ) as consumer:
        consumer.subscribe([running.settings.events_topic])
        event = next(each for each in iter(lambda: consumer.poll(30), None) if each.key() == b"confluent")
        assert json.loads(event.value())["opinions"]


@pytest.mark.skipif(not shutil.which("kcat"), reason="kcat is not installed")
def test_kcat_with_its_defaults_produces_and_consumes(running, kafka):
    kcat = ["kcat", "-b", kafka, "-t"]
    subprocess.run([*kcat, running.settings.reviews_topic, "-P"], input=review("kcat"), check=True, timeout=30)
    running.settle()
    read = subprocess.run([*kcat, running.settings.events_topic, "-C", "-e"], capture_output=True, timeout=30)
    assert "kcat" in [json.loads(line)["id"] for line in read.stdout.splitlines() if line]


def test_batches_of_every_codec_are_read_and_their_headers_passed_on(running, kafka):
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        producer = Producer({"bootstrap.servers": kafka, "compression.type": codec})
        producer.produce(running.settings.reviews_topic, review(codec), headers=[("trace", b"\xff"), ("trace", None)])
        assert producer.flush(30) == 0
    running.settle()
    headers = {each.key().decode(): each.headers() for each in running.read(running.settings.events_topic)}
    assert [headers[codec] for codec in codecs] == 4 * [[("trace", b"\xff"), ("trace", None)]]


@pytest.mark.parametrize("codec", [0, 1], ids=["plain", "gzip"])
def test_header_name_that_is_not_utf8_stops_nothing(running, kafka, codec):
    class Latin1(str):
        def encode(self, *_):
            return super().encode("latin-1")

    async def send():
        async with AIOKafkaProducer(bootstrap_servers=kafka) as producer:
            batch = producer.create_batch()
            batch._builder = _DefaultRecordBatchBuilderPy(2, codec, 0, -1, -1, 0, 2**14)
            batch.append(timestamp=None, key=None, value=review(f"latin-{codec}"), headers=[(Latin1("café"), b"1")])
            await (await producer.send_batch(batch, running.settings.reviews_topic, partition=0))

    asyncio.run(send())
    running.settle()
    events = running.read(running.settings.events_topic)
    assert [each.headers() for each in events if each.key().decode() == f"latin-{codec}"] == [[("caf\ufffd", b"1")]]


def test_aborted_transactions_are_ignored_and_leave_no_lag(running, kafka):
    producer = Producer({"bootstrap.servers": kafka, "transactional.id": "shop", "log_level": 0})
    producer.init_transactions(60)
    for id_, end in [("committed", producer.commit_transaction), ("aborted", producer.abort_transaction)]:
        producer.begin_transaction()
        producer.produce(running.settings.reviews_topic, review(id_), partition=0)
        producer.flush(30)
        end()
    running.send(review("after-abort"), partition=0)
    producer.begin_transaction()
    producer.produce(running.settings.reviews_topic, review("last"), partition=0)
    producer.commit_transaction()
    running.settle()
    assert [len(running.events(id_)) for id_ in ("committed", "aborted", "after-abort", "last")] == [1, 0, 1, 1]
