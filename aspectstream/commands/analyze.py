from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aspectstream.batch.adaptation import Adaptation, adapt_to
from aspectstream.batch.answers import answer
from aspectstream.batch.languages import switched_on
from aspectstream.batch.outputs import AnalysisOutputs
from aspectstream.batch.pool import AnalyzerRecipe, Pool
from aspectstream.errors import CommandError
from aspectstream.files.options import ReadOptions
from aspectstream.files.output import refuse_to_overwrite
from aspectstream.files.reviews import live_reviews, open_reviews
from aspectstream.files.snapshots import read_snapshot
from models.review import Deletion, Review
from streams.settings import Settings

if TYPE_CHECKING:
    from models.snapshot import Snapshot


def analyze(
    path: Path,
    settings: Settings,
    read_options: ReadOptions,
    *,
    models: Sequence[str],
    out: Path | None,
    report: Path | None,
    jobs: int | None,
    all_reviews: bool = False,
) -> None:
    refuse_to_overwrite([out, report], [path, *map(Path, models)])
    given = _given_model(models, settings)
    if given and "lang" not in settings.model_fields_set:
        settings = settings.model_copy(update={"lang": given.lang})
    recipe = AnalyzerRecipe(default_lang=settings.lang, pipelines=settings.pipelines, given=given)
    with ExitStack() as stack:
        outputs = AnalysisOutputs(stack, out, report, all_reviews=all_reviews)
        pool = stack.enter_context(Pool(recipe, jobs))
        pool.expect([path])
        file = open_reviews(path, read_options)
        languages = switched_on([file], settings, given.info.languages if given else ())
        pool.switch_on(languages)
        adapted = Adaptation() if models else adapt_to(file, languages, pool, settings)
        if learned := adapted.model:
            pool.swap(learned)

        table = outputs.begin(file, learned or given)
        # A table cannot take back an earlier row, so it gets each review's last version alone.
        records: Iterable[Review | Deletion] = live_reviews([file]) if table else file
        job = partial(answer, lines=outputs.needs_events, table=table)
        for answers in pool.map(job, map(adapted.with_parse, records), total=file.records, doing="Analysing"):
            outputs.add(answers)
        if outputs.sums_up:
            outputs.sum_up(file, learned or recipe.model(), languages)
    outputs.log_outcome(languages)


def _given_model(models: Sequence[str], settings: Settings) -> "Snapshot | None":
    """None for the starter."""
    files = [name for name in models if name != "starter"]
    if files[1:]:
        previous = " ".join(f"--previous {name}" for name in files)
        raise CommandError(
            f"One model serves every language, so give one --model. `train FILE {previous}` makes one of these."
        )
    return read_snapshot(files[0], lang=settings.lang) if files else None
