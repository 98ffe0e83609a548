"""Turns analysed records into Redis state and events. Agents, re-scoring and resent dead letters all end here."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

from streams.kafka.broker import MAX_RECORD_BYTES, Broker
from streams.outages import waiting_out
from streams.records import Accepted, Outcome, Record, Rejected, Source, event_of
from streams.settings import Settings
from streams.state.ledger import Change, Ledger
from streams.state.store import Keys
from streams.worker.dead_letters import DeadLetter


class Delivery:
    def __init__(self, settings: Settings, redis: Any, broker: Broker) -> None:
        self._settings, self._redis, self._broker = settings, redis, broker
        self._keys = Keys(settings.redis_prefix)
        self._reviews = Ledger(redis, self._keys, corpus_reviews=settings.corpus_reviews, retention=settings.retention)
        self._labels = Ledger(redis, self._keys.labels)

    async def deliver(self, records: Sequence[Record], outcomes: Sequence[Outcome], source: Source) -> list[DeadLetter]:
        """Returns the records that yielded no event. Each step can be repeated after a crash."""
        pairs = list(zip(records, outcomes, strict=True))
        accepted = [(record, outcome) for record, outcome in pairs if isinstance(outcome, Accepted)]
        failed = [DeadLetter(record, outcome.reason) for record, outcome in pairs if isinstance(outcome, Rejected)]
        # 1. One atomic write, which also says what a higher revision has superseded.
        ledger = self._labels if source == "labels" else self._reviews
        latest = await _write(ledger, [outcome.change for _, outcome in accepted])
        if source == "labels":
            return failed
        # 2. Send the rest, and wait for Kafka to acknowledge it.
        topic = self._settings.events_topic
        sent = [pair for pair, keep in zip(accepted, latest, strict=True) if keep]
        too_large = [sent[index] for index in await self._broker.send([event_of(*pair, topic) for pair in sent])]
        # 3. A review that no event describes is not counted. One that is only being scored again has its event.
        if source == "reviews":
            await _write(ledger, [Change.of_deletion(each.change.id, record.revision) for record, each in too_large])
        # 4. Note the starter's answers, to be scored again by the first trained model.
        if self._settings.rescore_provisional:
            await waiting_out("write to Redis", partial(self._note_provisional, [outcome for _, outcome in sent]))
        reason = f"its event is larger than the max.message.bytes of {topic}, or than {MAX_RECORD_BYTES >> 20} MiB"
        return failed + [DeadLetter(record, reason) for record, _ in too_large]

    async def _note_provisional(self, outcomes: Sequence[Accepted]) -> None:
        by_lang = defaultdict(list)
        for outcome in outcomes:
            if outcome.provisional_lang:
                by_lang[outcome.provisional_lang].append(outcome.change.id)
        now = time.time()
        for lang, ids in by_lang.items():
            await self._redis.zadd(noted := self._keys.provisional(lang), dict.fromkeys(ids, now))
            # The starter may serve for good, as when it is pinned or no trainer runs.
            if retention := self._settings.retention:
                await self._redis.zremrangebyscore(noted, "-inf", now - retention.total_seconds())


async def _write(ledger: Ledger, changes: Sequence[Change]) -> list[bool]:
    return await waiting_out("write to Redis", partial(ledger.apply, changes))
