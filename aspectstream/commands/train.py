import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from aspectstream.batch.languages import about_left_out, switched_on
from aspectstream.batch.learning import learn
from aspectstream.batch.pool import AnalyzerRecipe, Pool
from aspectstream.batch.study import study_reviews
from aspectstream.errors import CommandError
from aspectstream.files.labels import read_labels
from aspectstream.files.options import ReadOptions
from aspectstream.files.output import atomic_output, refuse_to_overwrite
from aspectstream.files.reviews import live_reviews, open_reviews
from aspectstream.files.snapshots import read_snapshot
from models.languages.detection import language_of
from models.snapshot import Snapshot
from streams.retraining.options import training_options
from streams.settings import Settings
from trainer.corpus import Corpus, CorpusTooSmallError, parse_corpus, shared_parser
from trainer.declaration_rules import check_declarations
from trainer.options import Seeds, read_toml

log = logging.getLogger(__name__)


def train(
    paths: list[Path],
    out: Path,
    settings: Settings,
    read_options: ReadOptions,
    *,
    labels: Path | None,
    seeds: Path | None,
    previous: Sequence[str],
    seed: int,
    jobs: int | None,
) -> None:
    lang, method = settings.lang, settings.method
    refuse_to_overwrite([out], [*paths, *filter(None, (labels, settings.aspects, seeds))])
    predecessor, former = _predecessors(previous, lang)
    options = training_options(settings, f"{lang}-file")
    options = replace(options, seed=seed, seeds=read_toml(seeds, Seeds) if seeds else None)
    check_declarations(options.edits, predecessor.info)
    with atomic_output(out) as stream:
        with Pool(AnalyzerRecipe(default_lang=lang, pipelines=settings.pipelines), jobs) as pool:
            pool.expect(paths)
            files = [open_reviews(path, read_options) for path in paths]
            # The paper's aspects are made of words, which languages do not share.
            languages = [lang] if method == "paper" else switched_on(files, settings)
            pool.switch_on(languages)
            labelled = _labelled_corpora(labels, languages, settings) if labels else None
            total = sum(file.records for file in files)
            studies, left_out = study_reviews(
                pool, live_reviews(files), languages, total=total, keep=settings.corpus_reviews, seed=seed
            )
        if left_out and method == "paper":
            log.warning("Reviews left out, as the paper's method learns only --lang %s: %d", lang, left_out.total())
        elif left_out:
            log.warning("Reviews left out for their language: %s", about_left_out(left_out, languages))
        try:
            model, accepted, reason = learn(studies, options, predecessor, labels=labelled, former=former)
        except CorpusTooSmallError as error:
            raise CommandError(f"Cannot train a model of {', '.join(languages)}: {error}") from None
        if not accepted:
            log.warning("On a stream, the gate would reject it: %s", reason)
        stream.write(model.to_bytes())
    log.info("Wrote model %s to %s", model.version, out)


def _predecessors(names: Sequence[str], lang: str) -> tuple[Snapshot, list[Snapshot]]:
    """The one of the main language, and those of others."""
    models: dict[str, Snapshot] = {}
    for name in names or ["starter"]:
        model = read_snapshot(name, lang=lang)
        if models.setdefault(model.lang, model) is not model:
            raise CommandError(f"{name} is a second model of {model.lang}. Give one --previous for each language.")
    if lang not in models:
        raise CommandError(f"{names[0]} is a model of {next(iter(models))}, not of {lang}. Set --lang to match.")
    return models.pop(lang), list(models.values())


def _labelled_corpora(path: Path, languages: Sequence[str], settings: Settings) -> dict[str, Corpus]:
    """A label that names no language, and seems to be in none that is on, is taken to be in the commonest."""
    reviews, by_lang = read_labels(path), defaultdict(list)
    ((usual, _),) = Counter(language_of(review, settings.lang) for review in reviews).most_common(1)
    for review in reviews:
        if (lang := language_of(review, usual)) not in languages and (review.lang or usual not in languages):
            what = f"Review {review.id} of {path} is in {lang}" if review.lang else f"Most of {path} is in {usual}"
            raise CommandError(f"{what}, and the model is of {', '.join(languages)}. Set --lang or --languages.")
        by_lang[lang if lang in languages else usual].append(review)
    return {
        lang: parse_corpus(shared_parser(lang, settings.pipelines.get(lang)), lang, own)
        for lang, own in by_lang.items()
    }
