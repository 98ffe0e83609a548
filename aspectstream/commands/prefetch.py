import logging

import msgspec

from aspectstream.commands.demo import SAMPLE
from aspectstream.local.kafka import kafka_jvm
from aspectstream.local.valkey import valkey_server
from models.cache import cache_dir
from models.parsing.parser import load_parser
from models.review import Review
from models.snapshot import load_starter
from streams.settings import Settings
from streams.worker import reading
from trainer.corpus import parse_corpus
from trainer.counts import CoModifications
from trainer.gate import judge
from trainer.options import TrainOptions
from trainer.training import train

log = logging.getLogger(__name__)


def prefetch(settings: Settings, *, servers: bool) -> None:
    if servers:
        kafka_jvm()
        valkey_server()
    log.info("Loading the pipelines and compiling")
    reading.start(settings, {})
    if "en" in settings.served_languages:
        _rehearse_training(settings)
    log.info("Everything is in %s", cache_dir())


def _rehearse_training(settings: Settings) -> None:
    """Compiles the trainer's loops, and shows that a retrain needs nothing more."""
    pipeline, starter = settings.pipelines.get("en"), load_starter("en")
    reviews = msgspec.json.Decoder(Review).decode_lines(SAMPLE.read_bytes())
    corpus = parse_corpus(load_parser("en", pipeline), "en", reviews)
    options = TrainOptions(version="en-rehearsal", pipeline=pipeline)
    judge(train(corpus, CoModifications(corpus.counts()), options), starter, corpus, None, pipeline=pipeline)
