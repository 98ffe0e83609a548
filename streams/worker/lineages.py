"""Labels outlive Redis on their topic, so what their aspect ids mean must too: it is a header on the models topic."""

from contextlib import suppress

import msgspec

from models.catalog import lineage_of
from models.languages import LANGUAGES
from streams.kafka.broker import Broker
from streams.settings import Settings
from streams.state.connection import AsyncState
from streams.state.following import has_catalog
from streams.state.ledger import Header
from streams.state.lineage import LineageHistory, first_shared_labels, main_among, read_history, store_history

_HEADER = "aspectstream-lineages"


def history_header(history: LineageHistory) -> Header:
    return _HEADER, msgspec.json.encode(history)


async def settle_history(settings: Settings, state: AsyncState, broker: Broker) -> LineageHistory:
    """From Redis, or else from the models topic. The first worker of a deployment, or of an upgrade, writes it."""
    return await store_history(state, await read_history(state) or await _history_in_kafka(settings, state, broker))


async def _history_in_kafka(settings: Settings, state: AsyncState, broker: Broker) -> LineageHistory:
    announced, lineages = await _read_models_topic(settings, broker)
    # An empty Redis has only the `lang` of the first role to start, which may have been changed since the beginning.
    if await has_catalog(state):
        main = settings.lineage
    else:
        main = announced.main if announced else main_among(lineages, settings.lineage)
    if announced and announced.main == main:
        return announced
    if not (former := sorted(lineages - {main})):
        return LineageHistory(main)
    offsets = await broker.end_offsets(settings.labels_topic) | await first_shared_labels(state)
    return LineageHistory(main, former, offsets, await state.now_ms())


async def _read_models_topic(settings: Settings, broker: Broker) -> tuple[LineageHistory | None, set[str]]:
    """The last history that it holds, and the lineages of its versions."""
    history, lineages = None, set()
    async for records in broker.read_to_end(settings.models_topic):
        for record in records:
            lineages.add(lineage_of((record.key or b"").decode(errors="replace")))
            with suppress(msgspec.DecodeError):
                history = msgspec.json.decode(dict(record.headers).get(_HEADER) or b"", type=LineageHistory)
    return history, lineages & LANGUAGES.keys()
