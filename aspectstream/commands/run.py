import logging
import threading
from contextlib import suppress

from aspectstream.local.system import running_system
from streams.settings import Settings

log = logging.getLogger(__name__)


def run(settings: Settings) -> None:
    with suppress(KeyboardInterrupt), running_system(settings) as endpoints:
        log.info("Ready: Kafka at %s, HTTP at %s, data in %s", endpoints.kafka, endpoints.http, settings.data_dir)
        threading.Event().wait()
