"""Kafka removes records by their timestamps, read or not. On our own topics that is off, and workers trim instead.

The events topic is compacted: it keeps each review's last event for good, and is the only place that has its text.
"""

import logging
from collections.abc import Collection
from typing import Any, NamedTuple

from aiokafka import TopicPartition, errors
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from streams.settings import Settings

log = logging.getLogger(__name__)

# A topic cannot be labelled, so this odd length of a segment, about a day, marks those that workers may trim.
KEPT_UNTIL_READ = {"retention.ms": "-1", "retention.bytes": "-1", "segment.ms": "86400017"}

_HOUR_MS = 3_600_000
_WEEK_MS = 7 * 24 * _HOUR_MS
COMPACTED = {
    "cleanup.policy": "compact",
    # Readers that keep up see every revision, and an outdated last record is mended before it can displace another.
    "min.compaction.lag.ms": str(_HOUR_MS),
    "max.compaction.lag.ms": str(24 * _HOUR_MS),
    # A century, so that a reader learns of every deletion however long it was away.
    "delete.retention.ms": str(100 * 365 * 24 * _HOUR_MS),
}

# Release 0.1.0 gave the event and dead-letter topics this, and no other topic that expires anything.
_FIRST_RELEASE = {"max.message.bytes": "16777216"}
_SET_ON_TOPIC = 1


class TopicConfig(NamedTuple):
    in_force: dict[str, str]
    own: dict[str, str]
    """What is set on the topic itself, and is not the broker's default."""

    @property
    def is_kept_until_read(self) -> bool:
        return self.own.items() >= KEPT_UNTIL_READ.items() and self._may_delete

    @property
    def is_compacted(self) -> bool:
        return "compact" in self._policy

    @property
    def may_expire(self) -> bool:
        """Whether it can lose a key's last record. A limit that a hosted broker does not report may be there."""
        is_limited = any(int(self.in_force.get(name) or 0) >= 0 for name in ("retention.ms", "retention.bytes"))
        return self.is_kept_until_read or (self._may_delete and is_limited)

    @property
    def segment_ms(self) -> int:
        """Of a compacted topic: a record that comes this long after a segment's first closes it."""
        return min(int(self.in_force.get(name) or _WEEK_MS) for name in ("segment.ms", "max.compaction.lag.ms"))

    @property
    def _may_delete(self) -> bool:
        return "delete" in self._policy

    @property
    def _policy(self) -> str:
        return self.in_force.get("cleanup.policy") or "delete"


def durability(replicas: int) -> dict[str, str]:
    """Kafka acknowledges a record before it is on disk, and leaves a power cut to the other replicas, if any."""
    return {"flush.messages": "1"} if replicas == 1 else {}


async def read_configs(admin: Any, topics: Collection[str]) -> dict[str, TopicConfig]:
    """Of the topics that exist and that this user may ask about."""
    (response,) = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, each) for each in topics])
    return {
        topic: TopicConfig(
            {name: value for name, value, *_ in entries},
            {name: value for name, value, _, source, *_ in entries if source == _SET_ON_TOPIC},
        )
        for code, _, _, topic, entries in response.resources
        if not code
    }


async def adopt_earlier_topics(admin: Any, settings: Settings) -> None:
    """Give the topics that earlier releases created the settings that they would get today."""
    configs = await read_configs(admin, settings.topics)
    events = configs.get(settings.events_topic)
    if events and events.is_kept_until_read and not events.is_compacted:
        await _reconfigure(admin, settings.events_topic, events, COMPACTED)
    # Release 0.1.0 left no mark, so its topics' shape must tell.
    sized = {topic for topic, config in configs.items() if config.own.keys() >= _FIRST_RELEASE.keys()}
    roomy = [each for each in (settings.events_topic, settings.dead_letter_topic) if each in sized]
    if not any(configs[each].own == _FIRST_RELEASE for each in roomy):
        return
    shapes = {each["topic"]: len(each["partitions"]) for each in await admin.describe_topics(list(configs))}
    plain = [settings.labels_topic, settings.alerts_topic]
    is_mapped = settings.fields or settings.value_format != "json"
    if not is_mapped and shapes.get(settings.reviews_topic) in (settings.partitions, shapes.get(settings.events_topic)):
        plain.insert(0, settings.reviews_topic)
    # Those that give the release away go last, so that a crash leaves the rest to the next worker.
    for topic in (*plain, *sorted(roomy, key=lambda each: configs[each].own == _FIRST_RELEASE)):
        if topic in configs and configs[topic].own.keys() <= _FIRST_RELEASE.keys():
            wanted = COMPACTED if topic == settings.events_topic else KEPT_UNTIL_READ
            await _reconfigure(admin, topic, configs[topic], wanted)


async def _reconfigure(admin: Any, topic: str, config: TopicConfig, wanted: dict[str, str]) -> None:
    (described,) = await admin.describe_topics([topic])
    durable = wanted | durability(max((len(each["replicas"]) for each in described["partitions"]), default=0))
    # A broker's policy may forbid flushing, which must not cost the rest.
    for attempt in (durable, wanted):
        listed = ",".join(map("=".join, attempt.items()))
        if not (refusal := await _alter(admin, topic, config, attempt)):
            log.info("The topic %s now has %s", topic, listed)
            return
    log.error("Records on %s can expire, and Kafka refused a change (%s). Set %s", topic, refusal, listed)


async def _alter(admin: Any, topic: str, config: TopicConfig, wanted: dict[str, str]) -> str | None:
    """Returns why Kafka refused, if it did."""
    # This request replaces all that is set on the topic.
    others = {name: value for name, value in config.own.items() if name not in KEPT_UNTIL_READ}
    (response,) = await admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, topic, others | wanted)])
    code, reason, *_ = response.resources[0]
    error = errors.for_code(code)
    if error.retriable:
        raise error(topic)
    return None if error is errors.NoError else reason or error.message


async def read_by_all(admin: Any, settings: Settings, ends: dict[TopicPartition, int]) -> dict[TopicPartition, int]:
    """For each partition, the offset that every consumer group of its topic has reached. With no group, its end."""
    reached = dict(ends)
    for group in {settings.consumer_group, *(name for name, *_ in await admin.list_consumer_groups())}:
        committed = {each: found.offset for each, found in (await admin.list_consumer_group_offsets(group)).items()}
        topics = {each.topic for each in committed}
        if group == settings.consumer_group:
            topics |= {settings.reviews_topic, settings.labels_topic}
        for partition in (each for each in ends if each.topic in topics):
            reached[partition] = min(reached[partition], max(0, committed.get(partition, 0)))
    return reached
