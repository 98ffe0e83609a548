"""Sees to it that the events topic has the event of every live review, and only then takes the text out of Redis.

That is all there is to migrating format 1. It also refills a topic that has lost events. No step harms when it is
repeated, and a request stands until all are done, so a worker that is killed halfway leaves the work to the next.
"""

import logging

from streams.kafka.broker import Broker
from streams.state.connection import AsyncState
from streams.state.ledger import read_entries
from streams.state.restoring import (
    drop_keys_of_format_1,
    list_all_as_unsent,
    note_events,
    queue_unsent,
    release_text_of_sent,
    restoring_requests,
)
from streams.state.roles import has_earlier_workers
from streams.state.versions import read_descriptions
from streams.worker.events_topic import EventsTopic, SentEvent

log = logging.getLogger(__name__)


async def restore_if_due(state: AsyncState, broker: Broker, topic: EventsTopic) -> None:
    requests = await restoring_requests(state, events_may_expire=topic.may_expire)
    # Workers of format 1 read the text and the tallies, and go on writing both.
    if not requests or await has_earlier_workers(state):
        return
    log.info("Checking that %s has the event of every review", topic.name)
    await topic.refresh_config()
    models = await read_descriptions(state)
    await drop_keys_of_format_1(state, models)
    await list_all_as_unsent(state)
    hiding = {info.version for info in models if any(aspect.hidden for aspect in info.aspects)}
    async for page in topic.pages({}, await broker.end_offsets(topic.name)):
        await _strike_off_sent(state, page, hiding)
    if not topic.may_expire:
        await release_text_of_sent(state)
    unsent = await queue_unsent(state, requests)
    log.info("Reviews whose events are missing from %s, and are queued: %d", topic.name, unsent)


async def _strike_off_sent(state: AsyncState, page: list[SentEvent], hiding: set[str]) -> None:
    """Format 1's events lost the aspects that their model was `hiding`, so those do not count as sent."""
    last = {each.id: each for each in page}
    live = {id_: entry for id_, entry in (await read_entries(state, last)).items() if entry.is_live}
    sent = {
        id_
        for id_, entry in live.items()
        if last[id_].standing(entry) != "outdated" and not (entry.is_format_1 and entry.model in hiding)
    }
    # Compaction would keep an outdated record, and not the current one before it.
    await note_events(state, sent=sent, unsent=live.keys() - sent)
