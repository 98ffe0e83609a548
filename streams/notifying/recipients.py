"""The places that `notify` names. Their addresses are secrets, so only their names leave this module."""

import logging
import re
from typing import Any

from streams.extras import needing_extra
from streams.notifying.wording import Notification
from streams.settings import Settings, SettingsError


class NotDeliveredError(Exception):
    pass


class Recipient:
    def __init__(self, name: str, address: str) -> None:
        with needing_extra("notify", "The setting notify"):
            from apprise import Apprise, AppriseAsset, OverflowMode
        # What these two log can hold a part of an address.
        for library in map(logging.getLogger, ("apprise", "urllib3")):
            library.propagate, library.handlers = False, [logging.NullHandler()]
        # With no images, which the reader's program would fetch from Apprise's site.
        asset = AppriseAsset(app_id="aspectstream", app_desc="aspectstream", image_url_mask="", image_url_logo="")
        if not (service := Apprise.instantiate(address, asset)):
            raise SettingsError(
                f"notify.{name} is not an address that Apprise can use. docs/notifications.md shows their forms."
            )
        # Else a service that takes only short messages would refuse a long one for ever.
        if service.overflow_mode == OverflowMode.UPSTREAM:
            service.overflow_mode = OverflowMode.SPLIT
        self.name, self._apprise = name, Apprise(service, asset)

    def send(self, notification: Notification) -> None:
        """Blocks until the service has taken it."""
        with self._apprise.notify(notification.body, notification.title, body_format="text") as result:
            if not result:
                raise NotDeliveredError(_reason(result))


def _reason(result: Any) -> str:
    """Apprise's own words may quote the address."""
    status = re.search(r"error=(\d{3})\b", " ".join(each.message for each in result.logs()))
    return f"it answers {status[1]}" if status else "it cannot be reached, or refuses the login"


def recipients_of(settings: Settings) -> list[Recipient]:
    return [Recipient(name, address) for name, address in settings.notify.items()]
