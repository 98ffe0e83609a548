"""Creates the product's topics, as near to the way it wants them as the cluster's policy allows."""

import logging
from typing import Any, NamedTuple

from aiokafka import errors
from aiokafka.admin import NewTopic

from streams.kafka.retention import COMPACTED, KEPT_UNTIL_READ, durability
from streams.settings import Settings, SettingsError

log = logging.getLogger(__name__)

# An event is several times the size of its review, so topics made here take more than Kafka's default of 1 MB.
MAX_RECORD_BYTES = 16 * 2**20

_REFUSED_SETTINGS = (errors.PolicyViolationError, errors.InvalidConfigurationError)


class TopicError(SettingsError):
    """A topic cannot be created or used as it is."""


class _Concession(NamedTuple):
    values: tuple[int, ...]
    """To try in turn, before the broker's default. They are the bounds of hosted services."""
    cost: str


# No record expires for want of these. The other settings are insisted on.
_CONCESSIONS = {
    "max.message.bytes": _Concession((8 * 2**20, 2 * 2**20), "A review whose event is larger becomes a dead letter"),
    "delete.retention.ms": _Concession((60_566_400_000,), "A consumer that is away for longer misses deletions"),
    "max.compaction.lag.ms": _Concession((604_800_000,), "A deleted review's text may stay on it for longer"),
    "min.compaction.lag.ms": _Concession((), "Consumers may miss revisions that are soon replaced"),
    "segment.ms": _Concession((), "Workers will not trim it, so it grows until you limit its retention"),
    "flush.messages": _Concession((), "It has one replica, so a power cut can lose its last records"),
}


class _Refusal(NamedTuple):
    error: Any
    reason: str


async def create_missing(admin: Any, settings: Settings) -> None:
    roomy = {"max.message.bytes": str(MAX_RECORD_BYTES)}
    shapes = {
        settings.reviews_topic: (settings.partitions, KEPT_UNTIL_READ),
        settings.events_topic: (settings.partitions, COMPACTED | roomy),
        settings.dead_letter_topic: (1, KEPT_UNTIL_READ | roomy),
        settings.labels_topic: (1, KEPT_UNTIL_READ),
        settings.alerts_topic: (1, KEPT_UNTIL_READ),
        settings.models_topic: (1, {"cleanup.policy": "compact"} | roomy),
    }
    existing = await admin.list_topics()
    if not (brokers := (await admin.describe_cluster())["brokers"]):
        raise errors.NoBrokersAvailable("the cluster is still starting")
    replicas = settings.replication_factor or min(3, len(brokers))
    missing = {
        name: NewTopic(name, partitions, replicas, topic_configs=configs | durability(replicas))
        for name, (partitions, configs) in shapes.items()
        if name not in existing
    }
    for name, refusal in (await _ask(admin, *missing.values())).items():
        if last := await _concede(admin, missing[name]) if refusal.error in _REFUSED_SETTINGS else refusal:
            raise TopicError(
                f"Kafka refused to create the topic {name}: {last.reason}. "
                "Create the topics yourself and set create_topics to false."
            )


async def _concede(admin: Any, topic: Any) -> _Refusal | None:
    """Each policy words its refusals differently, so trial runs find what it objects to."""

    async def ask(configs: dict[str, str], *, trial: bool = True) -> _Refusal | None:
        wanted = NewTopic(topic.name, topic.num_partitions, topic.replication_factor, topic_configs=configs)
        return (await _ask(admin, wanted, trial=trial)).get(topic.name)

    agreed = {name: value for name, value in topic.topic_configs.items() if name not in _CONCESSIONS}
    if refusal := await ask(agreed):
        return refusal
    for name in (each for each in topic.topic_configs if each in _CONCESSIONS):
        if not (refusal := await ask(agreed | {name: topic.topic_configs[name]})):
            agreed[name] = topic.topic_configs[name]
            continue
        for value in map(str, _CONCESSIONS[name].values):
            if not await ask(agreed | {name: value}):
                agreed[name] = value
                break
        given, cost = agreed.get(name, "the broker's default"), _CONCESSIONS[name].cost
        log.warning("The topic %s gets %s for %s. %s. Kafka said: %s", topic.name, given, name, cost, refusal.reason)
    return await ask(agreed, trial=False)


async def _ask(admin: Any, *topics: Any, trial: bool = False) -> dict[str, _Refusal]:
    """Returns the topics that were refused."""
    refusals = {}
    answers = (await admin.create_topics(list(topics), validate_only=trial)).topic_errors if topics else ()
    for name, code, *words in answers:
        error = errors.for_code(code)
        if error.retriable:
            raise error(name)
        if error not in (errors.NoError, errors.TopicAlreadyExistsError):
            refusals[name] = _Refusal(
                error, f"{error.message}, {words[0].rstrip('.')}" if any(words) else error.message
            )
    return refusals
