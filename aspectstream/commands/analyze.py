import logging
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aspectstream.batch.adaptation import model_learned_from
from aspectstream.batch.answers import answer
from aspectstream.batch.languages import about_left_out, how_to_read, switched_on
from aspectstream.batch.pool import AnalyzerRecipe, Pool
from aspectstream.display.console import stderr
from aspectstream.errors import CommandError
from aspectstream.files.opinion_rows import OpinionTable
from aspectstream.files.opinions import opinions_output
from aspectstream.files.options import ReadOptions
from aspectstream.files.output import atomic_output, open_output, refuse_to_overwrite
from aspectstream.files.reviews import live_reviews, open_reviews
from aspectstream.files.snapshots import read_snapshot
from models.review import Deletion, Review
from streams.settings import Settings

if TYPE_CHECKING:
    from models.snapshot import Snapshot

log = logging.getLogger(__name__)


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
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise CommandError(f"--report writes a web page, so its name must end in .html, and {report} does not.")
    given = _given_model(models, settings)
    if given and "lang" not in settings.model_fields_set:
        settings = settings.model_copy(update={"lang": given.lang})
    recipe = AnalyzerRecipe(default_lang=settings.lang, pipelines=settings.pipelines, given=given)
    with ExitStack() as stack:
        table_output = opinions_output(out) if out else None
        if all_reviews and not table_output:
            raise CommandError(
                "--all-reviews adds rows to a table, so it needs --out FILE.csv, .tsv, .xlsx or .parquet."
            )
        begin_table = stack.enter_context(table_output) if table_output else None
        # Someone who asks for a page at a terminal does not want it flooded with events as well.
        quiet = begin_table or (report and not out and sys.stdout.isatty())
        stream = None if quiet else stack.enter_context(open_output(out))
        page = stack.enter_context(atomic_output(report)) if report else None

        pool = stack.enter_context(Pool(recipe, jobs))
        pool.expect([path])
        file = open_reviews(path, read_options)
        languages = switched_on([file], settings, given.info.languages if given else ())
        pool.switch_on(languages)
        if learned := None if models else model_learned_from(file, languages, pool, settings):
            pool.swap(learned)

        records: Iterable[Review | Deletion] = file
        table = write_rows = None
        if begin_table:
            # A table cannot take back an earlier row, so it gets each review's last version alone.
            records = live_reviews([file])
            info = model.info if (model := learned or given) else None
            table = OpinionTable.of(live_reviews([file], quiet=True), info, all_reviews=all_reviews)
            write_rows = stack.enter_context(begin_table(table.columns))
        # Summing up takes time, so it is left out where nobody would read it.
        sums_up = bool(page or (out and out != Path("-") and stderr.is_terminal))
        if sums_up:
            from aspectstream.display.summary import summary_of
            from dashboard.profile import profile_of
            from dashboard.report import FileRows, Report, render_report

            summary = stack.enter_context(Report())
        job = partial(answer, lines=bool(stream) or sums_up, table=table)
        answered, unsupported, without_opinions = Counter[str](), Counter[str](), 0
        for answers in pool.map(job, records, total=file.records, doing="Analysing"):
            if stream:
                stream.write(answers.lines)
            if write_rows:
                write_rows(answers.rows)
            if sums_up:
                summary.add(answers.lines)
            answered += answers.models
            unsupported += answers.unsupported
            without_opinions += answers.without_opinions
        if sums_up:
            answering = learned or recipe.model()
            store = summary.finished(
                [profile_of(answering, lang) for lang in dict.fromkeys([answering.lang, *languages])]
            )
            stderr.print(summary_of(store))
        if page:
            faults, advice = file.faults, how_to_read(unsupported, languages)
            rows = FileRows(no_text=faults["no text"], invalid=faults["invalid"], valid=file.records, advice=advice)
            title = Path(file.name).name.encode(errors="replace").decode()  # a file's name need not be UTF-8
            page.write(render_report(store, title=title, rows=rows).encode())

    for version, count in answered.most_common():
        log.info("Reviews analysed with %s: %s", version, f"{count:,}")
    if unsupported:
        log.warning("Reviews with the status unsupported_language: %s", about_left_out(unsupported, languages))
    if table and without_opinions and not all_reviews:
        log.info("Reviews with no opinion, and so no row in %s: %s", out, f"{without_opinions:,}")
        log.info("To count reviews and average their stars as the page does, give --all-reviews.")
    for written in (each for each in (out, report) if each and each != Path("-")):
        log.info("Wrote %s", written)


def _given_model(models: Sequence[str], settings: Settings) -> "Snapshot | None":
    """None for the starter."""
    files = [name for name in models if name != "starter"]
    if files[1:]:
        previous = " ".join(f"--previous {name}" for name in files)
        raise CommandError(
            f"One model serves every language, so give one --model. `train FILE {previous}` makes one of these."
        )
    return read_snapshot(files[0], lang=settings.lang) if files else None
