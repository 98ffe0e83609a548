"""From studied files to a snapshot."""

import hashlib
import logging

from msgspec.structs import replace

from aspectstream.batch.study import Study
from aspectstream.display.console import stderr
from models.snapshot import Snapshot
from trainer.corpus import Corpus
from trainer.counts import CoModifications
from trainer.options import TrainOptions
from trainer.stars import about_stars
from trainer.training import train

log = logging.getLogger(__name__)


def learn(
    study: Study, corpus: Corpus, options: TrainOptions, *, previous: Snapshot | None, labels: Corpus | None = None
) -> Snapshot:
    """Files have no counter to number their models, so a hash of the content ends the version."""
    log.info("Training on %s of %s reviews", f"{len(study.parsed):,}", f"{study.reviews:,}")
    with stderr.status("Training"):
        snapshot = train(corpus, CoModifications(study.counts), options, previous=previous, labels=labels)
    if snapshot.info.ratings_set_aside:
        log.log(logging.INFO if snapshot.info.ratings else logging.WARNING, "%s", about_stars(snapshot.info))
    version = f"{options.version}-{hashlib.sha256(snapshot.to_bytes()).hexdigest()[:12]}"
    return replace(snapshot, info=replace(snapshot.info, version=version))
