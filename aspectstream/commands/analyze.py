import logging
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from aspectstream.batch.pool import AnalyzerRecipe, available_cores, map_batches
from aspectstream.batch.study import study_files
from aspectstream.errors import CommandError
from aspectstream.files.output import lines_output, refuse_to_overwrite
from aspectstream.files.records import encode_record
from aspectstream.files.reviews import ReviewFile, open_reviews
from aspectstream.files.snapshots import read_snapshot
from models.cache import FetchError
from models.review import Deletion, Review
from models.snapshot import Snapshot, load_starter
from streams.settings import Settings

if TYPE_CHECKING:
    from models.analyzer import Analyzer

log = logging.getLogger(__name__)

REVIEWS_TO_LEARN_FROM = 2_000


def analyze(path: Path, settings: Settings, *, model: str | None, out: Path | None, jobs: int | None) -> None:
    cores = jobs or available_cores()
    file = open_reviews(path)
    refuse_to_overwrite(out, [path])
    with lines_output(out) as stream:
        snapshot = read_snapshot(model, lang=settings.lang) if model else _best_model(file, settings, cores)
        # A model's own language is the default one, unless the user has named another.
        lang = settings.lang if "lang" in settings.model_fields_set else snapshot.lang
        starters = [load_starter(each) for each in {lang, *settings.languages} - {snapshot.lang}]
        recipe = AnalyzerRecipe(
            snapshots=[each.to_bytes() for each in (snapshot, *starters)],
            default_lang=lang,
            pipelines=settings.pipelines,
        )
        with closing(map_batches(_lines, file, recipe, total=file.records, cores=cores, doing="Analysing")) as chunks:
            stream.writelines(chunks)
    log.info("Records analysed with %s: %s", snapshot.version, f"{file.records:,}")


def _lines(analyzer: "Analyzer", records: list[Review | Deletion]) -> bytes:
    analyses = iter(analyzer.analyze([record for record in records if isinstance(record, Review)]))
    answers = (next(analyses).event if isinstance(record, Review) else record for record in records)
    return b"".join(encode_record(answer) + b"\n" for answer in answers)


def _best_model(file: ReviewFile, settings: Settings, cores: int) -> Snapshot:
    starter = load_starter(settings.lang)
    if file.records < REVIEWS_TO_LEARN_FROM:
        return starter
    # Imported here, because a small file should not wait for the trainer's libraries to load.
    from aspectstream.batch.learning import learn
    from trainer.corpus import Corpus, CorpusTooSmallError
    from trainer.gate import judge
    from trainer.options import TrainOptions

    log.info("Learning from %s first; --model starter skips this", file.path)
    study = study_files([file], settings, cores=cores)
    options = TrainOptions(
        version=f"{settings.lang}-file", threads=cores, pipeline=settings.pipelines.get(settings.lang)
    )
    try:
        corpus = Corpus.from_parsed(settings.lang, study.parsed)
        learned = learn(study, corpus, options, previous=starter)
    except CorpusTooSmallError as error:
        log.warning("Keeping the starter: %s", error)
        return starter
    except FetchError as error:
        raise CommandError(f"{error}\nWith --model starter, nothing is learned and this is not needed.") from None
    verdict = judge(learned, starter, corpus, None, pipeline=options.pipeline)
    if not verdict.accepted:
        log.warning("Keeping the starter: %s", verdict.reason)
    return learned if verdict.accepted else starter
