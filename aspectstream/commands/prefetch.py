import logging
from functools import partial

import msgspec

from aspectstream.commands.demo import SAMPLE
from aspectstream.local.kafka import kafka_jvm
from aspectstream.local.valkey import valkey_server
from models.cache import cache_dir
from models.compilation import once_for_these_loops
from models.review import Review
from models.snapshot import load_starter
from streams.settings import Settings
from streams.worker import reading

log = logging.getLogger(__name__)


def prefetch(settings: Settings, *, servers: bool) -> None:
    if servers:
        kafka_jvm()
        valkey_server()
    log.info("Loading the pipelines and compiling")
    reading.start(settings, None)
    if "en" in settings.served_languages:
        once_for_these_loops("training", partial(_rehearse_training, settings))
    log.info("Everything is in %s", cache_dir())


def _rehearse_training(settings: Settings) -> None:
    """Compiles the trainer's loops, and shows that a retrain needs nothing more."""
    from trainer.corpus import parse_corpus, shared_parser  # the trainer's libraries take seconds to import
    from trainer.material import Material
    from trainer.options import TrainOptions
    from trainer.retraining import retrain

    reviews = msgspec.json.Decoder(Review).decode_lines(SAMPLE.read_bytes())
    corpus = parse_corpus(shared_parser("en", settings.pipelines.get("en")), "en", reviews)
    options = TrainOptions(version="en-rehearsal", pipelines=settings.pipelines)
    retrain([Material.of(corpus)], options, load_starter("en"))
