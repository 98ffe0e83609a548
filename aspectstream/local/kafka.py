"""A single-node Apache Kafka on loopback, and a mock to fall back on where Kafka cannot be fetched."""

import base64
import logging
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from confluent_kafka import KafkaException, Producer

from aspectstream.errors import CommandError
from aspectstream.local.java import java, maven_jars
from aspectstream.local.ports import LOOPBACK, remembered_port
from aspectstream.local.process import Program, launched
from streams.settings import Settings

log = logging.getLogger(__name__)

KAFKA_VERSION = "4.2.0"
MAX_MESSAGE_BYTES = 32 * 2**20

_ARTIFACTS = (f"org.apache.kafka:kafka_2.13:{KAFKA_VERSION}", "org.slf4j:slf4j-simple:1.7.36")
# The quick compiler and the simplest collector: a local broker should start fast and leave the cores to the worker.
_JVM_OPTIONS = (
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss",
)


def kafka_jvm() -> list[str]:
    """The command that runs one of Kafka's classes. Raises FetchError without Maven."""
    return [str(java()), *_JVM_OPTIONS, "-cp", str(maven_jars(f"kafka-{KAFKA_VERSION}", _ARTIFACTS) / "*")]


@contextmanager
def local_kafka(folder: Path, *, amend: Callable[[str], str] = str) -> Iterator[str]:
    """Run a broker that keeps its data in `folder`, and yield its host:port. `amend` rewrites its properties."""
    with launched_kafka(folder, amend=amend) as (address, wait_until_ready):
        wait_until_ready()
        yield address


@contextmanager
def launched_kafka(folder: Path, *, amend: Callable[[str], str] = str) -> Iterator[tuple[str, Callable[[], None]]]:
    """Like `local_kafka`, but enter while the broker is still starting, with a function that waits for it."""
    jvm = kafka_jvm()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    address = f"{LOOPBACK}:{remembered_port(folder / 'port')}"
    controller = f"{LOOPBACK}:{remembered_port(folder / 'controller-port')}"
    properties = folder / "server.properties"
    properties.write_text(amend(_properties(address, controller)))
    log.info("Starting Apache Kafka %s on %s", KAFKA_VERSION, address)
    if not (folder / "data" / "meta.properties").exists():
        _format_storage(jvm, properties)
    program = Program(
        name="Kafka",
        command=[*jvm, "kafka.Kafka", properties.name],
        folder=folder,
        log_file=folder / "kafka.log",
        is_ready=lambda: _answers(address),
    )
    with launched(program) as wait_until_ready:
        yield address, wait_until_ready


@contextmanager
def mock_kafka() -> Iterator[str]:
    """librdkafka's in-process cluster. It keeps about 5 MB a partition, in memory, and has the default topics."""
    owner = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    for topic in Settings.model_construct().topics:
        owner.list_topics(topic, timeout=10)  # It makes a topic that is asked for by name.
    (broker,) = owner.list_topics(timeout=10).brokers.values()
    yield f"{broker.host}:{broker.port}"


def _properties(address: str, controller: str) -> str:
    return f"""\
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://{address},CONTROLLER://{controller}
advertised.listeners=PLAINTEXT://{address}
controller.listener.names=CONTROLLER
controller.quorum.voters=1@{controller}
log.dirs=data
message.max.bytes={MAX_MESSAGE_BYTES}
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
broker.heartbeat.interval.ms=500
log.cleaner.dedupe.buffer.size={16 * 2**20}
"""


def _format_storage(jvm: list[str], properties: Path) -> None:
    cluster_id = base64.urlsafe_b64encode(os.urandom(16)).decode().rstrip("=")
    command = [*jvm, "kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}", "--config", properties.name]
    result = subprocess.run(command, cwd=properties.parent, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise CommandError(f"Kafka could not prepare {properties.parent}: {result.stderr.strip()}")


def _answers(address: str) -> bool:
    try:
        return bool(Producer({"bootstrap.servers": address, "log_level": 0}).list_topics(timeout=0.3).brokers)
    except KafkaException:
        return False
