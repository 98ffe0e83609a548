"""Kafka removes records by their timestamps, read or not. On our own topics that is off, and workers trim instead."""

import logging
from collections.abc import Collection
from typing import Any, NamedTuple

from aiokafka import TopicPartition, errors
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from streams.settings import Settings

log = logging.getLogger(__name__)

# A topic cannot be labelled, so this odd length of a segment, about a day, marks those that workers may trim.
KEPT_UNTIL_READ = {"retention.ms": "-1", "retention.bytes": "-1", "segment.ms": "86400017"}

# Release 0.1.0 gave the event and dead-letter topics this, and no other topic that expires anything.
_FIRST_RELEASE = {"max.message.bytes": "16777216"}
_SET_ON_TOPIC = 1


class TopicConfig(NamedTuple):
    in_force: dict[str, str]
    own: dict[str, str]
    """What is set on the topic itself, and is not the broker's default."""

    @property
    def is_kept_until_read(self) -> bool:
        return self.own.items() >= KEPT_UNTIL_READ.items()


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
    """Switch expiry off on the topics that release 0.1.0 created. It left no mark, so their shape must tell."""
    configs = await read_configs(admin, settings.topics)
    roomy = [each for each in (settings.events_topic, settings.dead_letter_topic) if each in configs]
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
            await _keep_until_read(admin, topic, configs[topic])


async def _keep_until_read(admin: Any, topic: str, config: TopicConfig) -> None:
    # This request replaces all that is set on the topic.
    change = ConfigResource(ConfigResourceType.TOPIC, topic, config.own | KEPT_UNTIL_READ)
    (response,) = await admin.alter_configs([change])
    error = errors.for_code(response.resources[0][0])
    if error.retriable:
        raise error(topic)
    if error is errors.NoError:
        log.info("The topic %s now keeps its records until they are read", topic)
    else:
        wanted = ",".join(map("=".join, KEPT_UNTIL_READ.items()))
        log.error(
            "Records on %s can expire unread, and Kafka refused a change (%s). Set %s", topic, error.message, wanted
        )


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
