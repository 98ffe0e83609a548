"""From studied files to a snapshot."""

import hashlib
import logging
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from aspectstream.batch.study import Study, drawn_by_quota
from aspectstream.display.console import stderr
from models.snapshot import Snapshot
from trainer.corpus import Corpus
from trainer.counts import CoModifications
from trainer.material import Material
from trainer.options import TrainOptions
from trainer.retraining import Retrained, retrain

log = logging.getLogger(__name__)


def learn(
    studies: Mapping[str, Study],
    options: TrainOptions,
    previous: Snapshot,
    *,
    labels: Mapping[str, Corpus] | None = None,
    former: Sequence[Snapshot] = (),
) -> Retrained:
    """Files have no counter to number their models, so a hash of the content ends the version."""
    parsed = drawn_by_quota({lang: study.parsed.kept for lang, study in studies.items()}, seed=options.seed)
    materials = [
        Material(Corpus.from_parsed(lang, parsed[lang]), CoModifications(study.counts), (labels or {}).get(lang))
        for lang, study in studies.items()
    ]
    read = sum(study.parsed.offered for study in studies.values())
    log.info("Training on %s of %s reviews", f"{sum(map(len, parsed.values())):,}", f"{read:,}")
    with stderr.status("Training"):
        retrained = retrain(materials, options, previous, former=former)
    model = retrained.model
    if retrained.accepted:
        all_stars_doubted = model.info.ratings_set_aside and not model.info.ratings
        log.log(logging.WARNING if all_stars_doubted else logging.INFO, "The gate accepts it: %s", retrained.reason)
    version = f"{options.version}-{hashlib.sha256(model.to_bytes()).hexdigest()[:12]}"
    return retrained._replace(model=replace(model, info=replace(model.info, version=version)))
