"""The command line.

Each command imports its code when it is called, so that `--help` is instant. Those that use models read the settings
before that, because importing the models settles which cache folder holds their compiled loops.
"""

import gc
import io
import signal
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

from aspectstream import operations
from aspectstream.files.options import RECOGNISE, ReadOptions, with_read_flags
from aspectstream.flags import Config, DataDir, Http, settings_from
from aspectstream.platforms import WINDOWS_REFUSAL

app = Typer(
    help="What each review talks about, and how its writer feels about each thing. Start with `aspectstream demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

_FORMATS = "Reviews as CSV, TSV, JSON, JSON Lines, xlsx, Parquet or plain text, gzipped or not; - is standard input."

ReviewsFile = Annotated[Path, Argument(metavar="FILE", help=_FORMATS)]
Kafka = Annotated[str | None, Option(metavar="HOST:PORT", help="Kafka's bootstrap servers.")]
Redis = Annotated[str | None, Option(metavar="URL", help="Redis or Valkey, such as redis://localhost:6379/0.")]
Port = Annotated[int | None, Option(metavar="N", help="HTTP port: 6066 unless set; 0 takes a free one.")]
RetrainEvery = Annotated[int | None, Option(metavar="REVIEWS", help="Retrain after this many new reviews.")]
Lang = Annotated[str | None, Option(metavar="L", help="The main language, which names the aspects. en unless set.")]
FileLanguages = Annotated[
    str | None, Option(metavar="L,L", help="Other languages to switch on, in place of those that the file holds.")
]
Jobs = Annotated[int | None, Option(metavar="N", min=1, help="Cores to use. All of them, up to 8, unless set.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"aspectstream {version('aspectstream')}")
        raise Exit


@app.callback()
def _own_flags(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version and exit.")] = False,
) -> None:
    pass


@app.command()
@with_read_flags
def demo(
    file: Annotated[Path | None, Argument(metavar="FILE", help="Reviews to use instead of the sample.")] = None,
    lang: Lang = None,
    config: Config = None,
    read_options: ReadOptions = RECOGNISE,
) -> None:
    """Watch the whole system work, in a temporary folder."""
    settings = settings_from(config, lang=lang)
    from aspectstream.commands.demo import demo

    demo(file, settings, read_options)


@app.command()
def run(
    kafka: Kafka = None,
    redis: Redis = None,
    data_dir: DataDir = None,
    port: Port = None,
    retrain_every: RetrainEvery = None,
    config: Config = None,
) -> None:
    """Run a worker, the trainer and the dashboard on this machine.

    Starts a local, durable Kafka or Valkey for whichever is not given. When ready, writes DIR/endpoints.json.
    """
    from aspectstream.commands.run import run

    run(
        settings_from(
            config, service=True, kafka=kafka, redis=redis, data_dir=data_dir, port=port, retrain_every=retrain_every
        )
    )


@app.command()
def worker(kafka: Kafka = None, redis: Redis = None, port: Port = None, config: Config = None) -> None:
    """Run one worker of a cluster: reviews in, events out, HTTP."""
    from streams.worker.role import run_worker

    run_worker(settings_from(config, service=True, kafka=kafka, redis=redis, port=port))


@app.command()
def trainer(
    kafka: Kafka = None, redis: Redis = None, retrain_every: RetrainEvery = None, config: Config = None
) -> None:
    """Run the trainer of a cluster."""
    from streams.retraining.role import run_trainer

    run_trainer(settings_from(config, service=True, kafka=kafka, redis=redis, retrain_every=retrain_every))


@app.command()
def dashboard(
    kafka: Kafka = None,
    redis: Redis = None,
    data_dir: Annotated[Path | None, Option(metavar="DIR", help="Where to keep the dashboard's file.")] = None,
    port: Annotated[int | None, Option(metavar="N", help="The port that workers use: a free one unless set.")] = None,
    config: Config = None,
) -> None:
    """Run the dashboard role of a cluster. Open the page at any worker's address."""
    from streams.indexing.role import run_dashboard

    run_dashboard(settings_from(config, service=True, kafka=kafka, redis=redis, data_dir=data_dir, dashboard_port=port))


@app.command()
def notify(config: Config = None) -> None:
    """Send a test message to everyone in the setting `notify`."""
    from aspectstream.commands.notify import notify

    notify(settings_from(config))


@app.command()
def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="Gets reviews.parquet, opinions.parquet, mentions.parquet.")],
    http: Http = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Write all that the dashboard holds as Parquet, for a warehouse."""
    from aspectstream.commands.export import export

    export(folder, settings_from(config, data_dir=data_dir), http=http)


@app.command()
@with_read_flags
def produce(
    file: ReviewsFile,
    kafka: Kafka = None,
    data_dir: DataDir = None,
    config: Config = None,
    read_options: ReadOptions = RECOGNISE,
) -> None:
    """Send a file of reviews to a running system."""
    from aspectstream.commands.produce import produce

    produce(file, settings_from(config, kafka=kafka, data_dir=data_dir), read_options)


@app.command()
def tail(
    from_beginning: Annotated[bool, Option("--from-beginning", help="Start at the oldest event.")] = False,
    last: Annotated[int, Option(metavar="N", min=0, help="Start N events before the end of each partition.")] = 3,
    latest: Annotated[bool, Option("--latest", help="Print each review's current event once, then exit.")] = False,
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Exit after N events.")] = None,
    as_json: Annotated[
        bool | None, Option("--json/--pretty", help="JSON Lines, or marked text. Marked text on a terminal.")
    ] = None,
    kafka: Kafka = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Follow the events of a running system."""
    from aspectstream.commands.tail import tail

    tail(
        settings_from(config, kafka=kafka, data_dir=data_dir),
        last=None if from_beginning else last,
        latest=latest,
        limit=limit,
        as_json=not sys.stdout.isatty() if as_json is None else as_json,
    )


@app.command()
def status(
    http: Http = None,
    as_json: Annotated[bool, Option("--json", help="Print /stats as it is.")] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Show the counts, lag and models of a running system."""
    from aspectstream.commands.status import status

    status(settings_from(config, data_dir=data_dir), http=http, as_json=as_json)


@app.command()
@with_read_flags
def train(
    files: Annotated[list[Path], Argument(metavar="FILE", help=_FORMATS)],
    out: Annotated[Path, Option(metavar="MODEL", help="The snapshot to write.")],
    lang: Lang = None,
    languages: FileLanguages = None,
    labels: Annotated[Path | None, Option(metavar="FILE", help="SemEval XML, or labelled reviews.")] = None,
    aspects: Annotated[
        Path | None, Option(metavar="FILE.toml", help="Aspects and themes to declare, rename, merge or hide.")
    ] = None,
    seeds: Annotated[
        Path | None, Option(metavar="FILE.toml", help="Positive and negative adjectives to start from.")
    ] = None,
    previous: Annotated[
        list[str] | None, Option(metavar="MODEL", help="Keep this snapshot's ids and edits. Repeat to join languages.")
    ] = None,
    method: Annotated[Literal["default", "paper"] | None, Option(help="How to train.")] = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**31 - 1, help="Seeds the sample and the training.")] = 0,
    jobs: Jobs = None,
    config: Config = None,
    read_options: ReadOptions = RECOGNISE,
) -> None:
    """Learn a model from files, with no servers."""
    settings = settings_from(config, lang=lang, languages=languages, aspects=aspects, method=method)
    from aspectstream.commands.train import train

    train(
        files,
        out,
        settings,
        read_options,
        labels=labels,
        seeds=seeds,
        previous=previous or [],
        seed=seed,
        jobs=jobs,
    )


@app.command()
@with_read_flags
def analyze(
    file: ReviewsFile,
    model: Annotated[list[str] | None, Option(metavar="MODEL|starter", help="A snapshot from `train`.")] = None,
    lang: Lang = None,
    languages: FileLanguages = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Events as .jsonl, or a row for each opinion as .csv, .tsv, .xlsx or .parquet."),
    ] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write the dashboard as one page.")] = None,
    all_reviews: Annotated[
        bool, Option("--all-reviews", help="Give the table a row for each review with no opinion too.")
    ] = False,
    jobs: Jobs = None,
    config: Config = None,
    read_options: ReadOptions = RECOGNISE,
) -> None:
    """Turn a file of reviews into events, with no servers.

    Events are JSON Lines, in input order. Without --model, a file of 200 reviews or more is first learned from;
    the starter answers for a smaller one.
    """
    settings = settings_from(config, lang=lang, languages=languages)
    from aspectstream.commands.analyze import analyze

    analyze(
        file, settings, read_options, models=model or [], out=out, report=report, jobs=jobs, all_reviews=all_reviews
    )


@app.command()
def evaluate(
    gold: Annotated[Path, Argument(metavar="GOLD", help="Labelled reviews, labelled sentences or rated words.")],
    model: Annotated[str, Option(metavar="MODEL|starter", help="The snapshot to score.")],
    lang: Annotated[str | None, Option(metavar="L", help="GOLD's language, and so which starter.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE.png", help="Draw aspects' precision-recall curves.")] = None,
    config: Config = None,
) -> None:
    """Score a model against labelled data, as JSON."""
    settings = settings_from(config, lang=lang)
    from aspectstream.commands.evaluate import evaluate

    evaluate(gold, model, settings, lang=lang, plot=plot)


operations.register(app)


def main() -> None:
    if sys.platform == "win32":  # A wheel can be installed without the build's check.
        sys.exit(f"Error: {WINDOWS_REFUSAL}")
    # `python -m` and PYTHONPATH can put the user's folder first, and it may hold a models.py of its own.
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from models.process import tune_process

    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal's encoding may lack stars, or a review's letters.
        sys.stdout.reconfigure(errors="replace")
    # Like Ctrl-C, these unwind the stack: servers stop in order and half-written files are removed.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        app(prog_name="aspectstream")
    except Exception as error:
        from aspectstream.failures import explain

        if not explain(error):
            raise
        sys.exit(1)
    finally:
        gc.freeze()  # Else Python spends a fifth of a second collecting the libraries' objects on its way out.
