import logging

from aspectstream.errors import CommandError
from streams.notifying.recipients import NotDeliveredError, recipients_of
from streams.notifying.wording import Notification
from streams.settings import Settings

log = logging.getLogger(__name__)


def notify(settings: Settings) -> None:
    if not settings.notify:
        raise CommandError("The setting notify names nobody. docs/notifications.md shows how.")
    failures = []
    for recipient in recipients_of(settings):
        try:
            recipient.send(Notification("A test from aspectstream", "Alerts about your reviews will arrive here."))
            log.info("Notified %s", recipient.name)
        except NotDeliveredError as error:
            failures.append(f"Cannot notify {recipient.name}: {error}.")
    if failures:
        raise CommandError(" ".join(failures))
