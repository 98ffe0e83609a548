"""Each recipient follows the alerts topic at its own pace. Redis notes its place only after a delivery."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from datetime import UTC, datetime, time, timedelta

import msgspec

from dashboard.alerts import Alert
from dashboard.digest import make_digest
from dashboard.store import Store
from streams.kafka.broker import Broker
from streams.notifying.recipients import NotDeliveredError, Recipient
from streams.notifying.wording import REFUSAL_NOTICE, Notification, word_alert, word_digest
from streams.settings import WEEKDAYS, Settings
from streams.state.connection import AsyncState
from streams.state.notified import Notified

log = logging.getLogger(__name__)

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 300


class Notifier:
    def __init__(self, settings: Settings, state: AsyncState, broker: Broker, recipient: Recipient) -> None:
        self._settings, self._broker, self._recipient = settings, broker, recipient
        self._notified = Notified(state, recipient.name)
        # Its own, so that a service that hangs takes no thread from the indexing or from other recipients.
        self._thread = ThreadPoolExecutor(1, "notifying")

    async def enrol(self) -> None:
        """A new recipient gets what comes from now on."""
        if not await self._notified.is_enrolled():
            ends = await self._broker.end_offsets(self._settings.alerts_topic)
            await self._notified.enrol(ends, datetime.now(UTC))

    async def send_alerts(self) -> None:
        await self.enrol()
        for partition, end in (await self._broker.end_offsets(self._settings.alerts_topic)).items():
            if (start := await self._notified.first_unsent(partition)) != end:
                # A place past the end is from a topic that has since been made anew.
                await self._send_between(partition, start if start < end else 0, end)

    async def send_digest(self, store: Store, schedule: str) -> None:
        """Of those that were missed, only the last."""
        due, sent = last_due(schedule, datetime.now(UTC)), await self._notified.last_digest()
        if sent and sent < due:
            await self._deliver(word_digest(await asyncio.to_thread(make_digest, store, due.date())))
            await self._notified.note_digest(due)

    async def _send_between(self, partition: int, start: int, end: int) -> None:
        topic = self._settings.alerts_topic
        async with self._broker.reader(topic) as reader:
            if (first := (await reader.bounds(partition))[0]) > start:
                log.warning("Alerts that left %s before %s got them: %d", topic, self._recipient.name, first - start)
            async with aclosing(reader.pages(partition, max(first, start), end)) as pages:
                records = [record async for page in pages for record in page]
        for record in records:
            try:
                alert = msgspec.json.decode(record.value or b"", type=Alert)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                log.warning("%s:%d:%d is not an alert, and nobody is notified", topic, partition, record.offset)
            else:
                await self._deliver(word_alert(alert))
            await self._notified.note_sent_before(partition, record.offset + 1)
        await self._notified.note_sent_before(partition, end)

    async def _deliver(self, notification: Notification) -> None:
        """Waits out an outage. A message that a filter refuses while others pass must not hold up those for ever."""
        name, pause, takes_others = self._recipient.name, _FIRST_PAUSE_SECONDS, False
        while error := await self._attempt(notification):
            if takes_others:
                log.error("%s takes other messages but refuses this one, so it is left out: %s", name, error)
                return
            log.warning("Cannot notify %s: %s. Trying again in %d s", name, error, pause)
            takes_others = pause == _LONGEST_PAUSE_SECONDS and not await self._attempt(REFUSAL_NOTICE)
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    async def _attempt(self, notification: Notification) -> NotDeliveredError | None:
        try:
            await asyncio.get_running_loop().run_in_executor(self._thread, self._recipient.send, notification)
        except NotDeliveredError as error:
            return error
        return None


def last_due(schedule: str, now: datetime) -> datetime:
    """`schedule` is a weekday and a time in UTC, such as "Monday 08:00"."""
    weekday, clock = schedule.split()
    day = now.date() - timedelta(days=(now.weekday() - WEEKDAYS.index(weekday.capitalize())) % 7)
    due = datetime.combine(day, time.fromisoformat(clock), UTC)
    return due if due <= now else due - timedelta(weeks=1)
