import logging
from pathlib import Path
from typing import Literal

from aspectstream.batch.learning import learn
from aspectstream.batch.pool import AnalyzerRecipe, Pool, default_jobs
from aspectstream.batch.study import study_reviews
from aspectstream.errors import CommandError
from aspectstream.files.labels import read_labels
from aspectstream.files.options import ReadOptions
from aspectstream.files.output import atomic_output, refuse_to_overwrite
from aspectstream.files.reviews import live_reviews, open_reviews
from aspectstream.files.snapshots import read_snapshot
from models.catalog import AspectEdits
from models.languages.detection import language_of
from streams.settings import Settings
from trainer.corpus import Corpus, CorpusTooSmallError, parse_corpus
from trainer.declaration_rules import check_declarations
from trainer.options import Seeds, TrainOptions, read_toml

log = logging.getLogger(__name__)


def train(
    paths: list[Path],
    out: Path,
    settings: Settings,
    reading: ReadOptions,
    *,
    labels: Path | None,
    aspects: Path | None,
    seeds: Path | None,
    previous: str | None,
    method: Literal["default", "paper"],
    seed: int,
    jobs: int | None,
) -> None:
    lang, cores = settings.lang, jobs or default_jobs()
    refuse_to_overwrite([out], [*paths, *filter(None, (labels, aspects, seeds))])
    predecessor = read_snapshot(previous, lang=lang) if previous else None
    if predecessor and predecessor.lang != lang:
        raise CommandError(f"{previous} is a model of {predecessor.lang}, not of {lang}. Set --lang to match.")
    options = TrainOptions(
        version=f"{lang}-file",
        method=method,
        seed=seed,
        pipeline=settings.pipelines.get(lang),
        seeds=read_toml(seeds, Seeds) if seeds else None,
        edits=read_toml(aspects, AspectEdits) if aspects else AspectEdits(),
    )
    check_declarations(options.edits, predecessor.info if predecessor else None)
    with atomic_output(out) as stream:
        with Pool(AnalyzerRecipe(default_lang=lang, pipelines=settings.pipelines, starters=[lang]), cores) as pool:
            pool.expect(paths)
            files = [open_reviews(path, reading) for path in paths]
            labelled = _labelled_corpus(labels, settings) if labels else None
            total = sum(file.records for file in files)
            study = study_reviews(pool, live_reviews(files), lang, total=total, keep=settings.corpus_reviews, seed=seed)
        if study.reviews < total:
            log.info("Rows left out, as replaced, deleted or not in %s: %s", lang, f"{total - study.reviews:,}")
        try:
            corpus = Corpus.from_parsed(lang, study.parsed)
            snapshot = learn(study, corpus, options, previous=predecessor, labels=labelled)
        except CorpusTooSmallError as error:
            hint = " If the rows left out are in another language, give --lang." if study.reviews < total else ""
            raise CommandError(f"Cannot train a model of {lang}: {error}{hint}") from None
        stream.write(snapshot.to_bytes())
    log.info("Wrote model %s to %s", snapshot.version, out)


def _labelled_corpus(path: Path, settings: Settings) -> Corpus:
    from models.parsing.parser import load_parser

    reviews = read_labels(path)
    if foreign := [review for review in reviews if review.lang and language_of(review, settings.lang) != settings.lang]:
        raise CommandError(
            f"{path}: review {foreign[0].id} is in {foreign[0].lang}, and the model is of {settings.lang}."
        )
    if 2 * sum(language_of(review, settings.lang) == settings.lang for review in reviews) < len(reviews):
        raise CommandError(f"Most of {path} is not in {settings.lang}. Set --lang to match.")
    return parse_corpus(load_parser(settings.lang, settings.pipelines.get(settings.lang)), settings.lang, reviews)
