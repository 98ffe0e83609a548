import logging
from pathlib import Path

from aspectstream.client.topics import send_reviews
from aspectstream.display.console import progress
from aspectstream.files.options import ReadOptions
from aspectstream.files.reviews import open_reviews
from streams.settings import Settings

log = logging.getLogger(__name__)


def produce(path: Path, settings: Settings, reading: ReadOptions) -> None:
    file = open_reviews(path, reading)
    with progress("Sending", file.records) as advance:
        send_reviews(settings, file.beside_others(), advance)
    log.info("Records sent to %s: %s", settings.reviews_topic, f"{file.records:,}")
