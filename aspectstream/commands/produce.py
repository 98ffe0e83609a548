import logging
from pathlib import Path

from aspectstream.client.topics import send_reviews
from aspectstream.display.console import progress
from aspectstream.files.options import ReadOptions
from aspectstream.files.reviews import open_reviews
from streams.settings import Settings

log = logging.getLogger(__name__)


def produce(path: Path, settings: Settings, read_options: ReadOptions) -> None:
    file = open_reviews(path, read_options)
    with progress("Sending", file.records) as advance:
        send_reviews(settings, file.with_content_ids(), advance)
    log.info("Records sent to %s: %s", settings.reviews_topic, f"{file.records:,}")
