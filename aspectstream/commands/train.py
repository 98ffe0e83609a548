import logging
import sys
from pathlib import Path
from typing import Literal

from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.options import TrainOptions

from aspectstream.batch.learning import learn
from aspectstream.batch.pool import available_cores
from aspectstream.batch.study import study_files
from aspectstream.errors import CommandError
from aspectstream.files.output import atomic_output, refuse_to_overwrite
from aspectstream.files.reviews import ReviewFile, live_reviews, open_reviews
from aspectstream.files.snapshots import read_snapshot
from streams.settings import Settings

log = logging.getLogger(__name__)


def train(
    paths: list[Path],
    out: Path,
    settings: Settings,
    *,
    labels: Path | None,
    previous: str | None,
    method: Literal["default", "paper"],
    seed: int,
    jobs: int | None,
) -> None:
    lang, cores = settings.lang, jobs or available_cores()
    files = [open_reviews(path) for path in paths]
    refuse_to_overwrite(out, [*paths, labels] if labels else paths)
    predecessor = read_snapshot(previous, lang=lang) if previous else None
    if predecessor and predecessor.lang != lang:
        raise CommandError(f"{previous} is a model of {predecessor.lang}, not of {lang}. Set --lang to match.")
    with atomic_output(out) as stream:
        labelled = _labelled_corpus(open_reviews(labels), settings, cores) if labels else None
        study = study_files(files, settings, seed=seed, cores=cores)
        options = TrainOptions(version=f"{lang}-file", method=method, seed=seed, threads=cores)
        try:
            corpus = Corpus.from_parsed(lang, study.parsed)
            snapshot = learn(study, corpus, options, previous=predecessor, labels=labelled)
        except CorpusTooSmallError as error:
            raise CommandError(f"Cannot train a model of {lang}: {error}") from None
        stream.write(snapshot.to_bytes())
    log.info("Wrote model %s to %s", snapshot.version, out)


def _labelled_corpus(file: ReviewFile, settings: Settings, cores: int) -> Corpus:
    if not any(target.polarity for review in live_reviews([file]) for target in review.targets or ()):
        raise CommandError(
            f"{file.path} holds no labels. A labelled review has targets such as "
            '"targets": [{"start": 4, "end": 8, "polarity": "positive"}].'
        )
    keeping_all = settings.model_copy(update={"corpus_reviews": sys.maxsize})
    return Corpus.from_parsed(settings.lang, study_files([file], keeping_all, cores=cores).parsed)
