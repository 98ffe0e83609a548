"""A tour of the real system: every event shown here has been through Kafka, the worker and Valkey."""

import logging
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from msgspec.structs import replace
from rich.rule import Rule
from rich.text import Text

from aspectstream.batch.languages import switched_on
from aspectstream.client.endpoints import Endpoints
from aspectstream.client.http import Worker, read_stats
from aspectstream.client.topics import event_poller, send_reviews
from aspectstream.display.console import PlainConsole, printable, progress, stderr
from aspectstream.display.events import render_event
from aspectstream.display.summary import summary_of
from aspectstream.errors import CommandError
from aspectstream.files.options import ReadOptions
from aspectstream.files.reviews import ReviewFile, live_reviews, open_reviews
from aspectstream.local.kafka import kafka_jvm, mock_kafka
from aspectstream.local.process import log_ending
from aspectstream.local.system import running_system
from dashboard.profile import Profile
from dashboard.store import Store
from models.cache import FetchError
from models.catalog import ModelInfo
from models.event import Event
from models.languages import LANGUAGES
from models.languages.detection import language_of
from models.review import Deletion, Review
from streams.settings import Settings

log = logging.getLogger(__name__)

SAMPLE = Path(__file__).parents[1] / "sample" / "reviews.jsonl"

SHOWN_PER_STEP = 3
SHOWN_LENGTHS = range(80, 240)
TABLE_REVIEWS = 2_000
READING_SECONDS = 1.0
SILENCE_SECONDS = 120


def demo(path: Path | None, settings: Settings, read_options: ReadOptions) -> None:
    file = open_reviews(path or SAMPLE, read_options)
    reviews = list(islice(live_reviews([file]), TABLE_REVIEWS))
    if not reviews:
        raise CommandError(f"{file.name} holds no reviews to show.")
    settings = settings.model_copy(update={"languages": tuple(switched_on([file], settings)[1:])})
    ((lang, _),) = Counter(language_of(review, settings.lang) for review in reviews).most_common(1)
    if lang in LANGUAGES and lang not in settings.served_languages:
        raise CommandError(
            f"Most of {path or 'the sample'} is in {lang}, which is not switched on. Give --lang {lang}."
        )
    shown = sorted(reviews, key=lambda review: len(review.text) not in SHOWN_LENGTHS)[: 2 * SHOWN_PER_STEP]
    source = f"{file.records:,} reviews from {file.name}" if path else f"{file.records} model-written sample reviews"
    with _throwaway_system(settings) as (settings, endpoints), event_poller(settings, last=None) as poll:
        tour = _Tour(settings, endpoints, poll, PlainConsole())
        tour.step(
            "1. Reviews go into Kafka, and events come out", "The starter model answers from the first review on."
        )
        tour.show(shown[:SHOWN_PER_STEP])
        tour.step("2. The system learns from the stream", f"It reads {source}, and is given no labels.")
        tour.feed(file)
        if tour.retrain():
            tour.step("3. The new model is swapped in", "The worker has not restarted.")
            tour.show(shown[SHOWN_PER_STEP:] or shown)
        tour.step("What people say", f"{len(reviews):,} reviews, read by the serving model.")
        tour.summarise(reviews)
        if sys.stdout.isatty():
            tour.stay_up()


@contextmanager
def _throwaway_system(settings: Settings) -> Iterator[tuple[Settings, Endpoints]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="aspectstream-demo-")))
        mock = None
        try:
            kafka_jvm()
        except FetchError as error:
            log.warning("%s\nGoing on with librdkafka's mock cluster, which keeps about 5 MB a partition.", error)
            mock = stack.enter_context(mock_kafka())
        # Of the user's settings, only languages and the cache apply: a demo must never reach their servers.
        own = Settings.model_construct(
            lang=settings.lang,
            languages=settings.languages,
            pipelines=settings.pipelines,
            cache_dir=settings.cache_dir,
            kafka=mock,
            create_topics=not mock,
            data_dir=folder,
            port=0,
            retrain_first=sys.maxsize,
            retrain_every=sys.maxsize,
            rescore_provisional=False,
        )
        yield own, stack.enter_context(running_system(own, quiet=True))


@dataclass(frozen=True)
class _Tour:
    settings: Settings
    endpoints: Endpoints
    poll: Callable[[], Event | Deletion | None]
    console: PlainConsole

    def step(self, title: str, detail: str) -> None:
        self.console.print(Rule(Text(title, "bold cyan"), align="left", style="cyan"))
        self.console.print(f"{printable(detail)}\n", style="dim")

    def show(self, reviews: list[Review]) -> None:
        for review in reviews:
            for event in self._answers([review], 1):
                self.console.print(render_event(event))
            if self.console.is_terminal:
                time.sleep(READING_SECONDS)

    def feed(self, file: ReviewFile) -> None:
        opinions = 0
        with progress("Analysing", file.records) as advance:
            for event in self._answers(file, file.records):
                opinions += len(event.opinions) if isinstance(event, Event) else 0
                advance(1)
        self._done(f"Found {opinions:,} opinions in {read_stats(self.endpoints.http).reviews:,} reviews.")

    def retrain(self) -> bool:
        """True once the worker serves a new model."""
        http, lang = self.endpoints.http, self.settings.lang
        Worker(http).post("/retrain")
        with stderr.status("Retraining: topics, adjective graphs, polarity"):
            while not (attempt := read_stats(http).trainer.last.get(lang)):
                time.sleep(0.2)
        if attempt.outcome == "failed":
            raise CommandError(f"The retrain failed: {attempt.reason}.")
        if attempt.outcome != "accepted":
            self.console.print(printable(f"The starter goes on serving: {attempt.reason}") + "\n", style="yellow")
            return False
        self._done(f"Trained {attempt.version} in {attempt.seconds:.0f} s. The gate accepted it: {attempt.reason}")
        deadline = time.monotonic() + SILENCE_SECONDS
        while read_stats(http).models[lang] != attempt.version:
            self._check(deadline, f"load {attempt.version}")
            time.sleep(0.2)
        self.console.print()
        return True

    def summarise(self, reviews: list[Review]) -> None:
        # Sent again under the same ids, they are judged afresh and still counted once.
        with progress("Analysing", len(reviews)) as advance:
            events = []
            for event in self._answers(reviews, len(reviews)):
                events += [event] if isinstance(event, Event) else []
                advance(1)
        versions = read_stats(self.endpoints.http).models
        info = Worker(self.endpoints.http).get(f"/models/{versions[self.settings.lang]}", ModelInfo)
        with Store(None) as store:
            store.serve(Profile(replace(info, lang=lang)) for lang in versions)
            store.add(events)
            self.console.print(summary_of(store))

    def stay_up(self) -> None:
        self.step("Your turn", "Reviews that you send appear below. Ctrl-C stops everything and removes its data.")
        http, kafka = self.endpoints.http, self.endpoints.kafka
        self.console.print(f"  The dashboard: {http}/\n", style="bold", soft_wrap=True)
        for command in (
            f"{sys.argv[0]} produce FILE --kafka {kafka}",
            f"{sys.argv[0]} status --http {http}",
            f"""curl {http}/analyze -d '{{"text": "Lovely soup, but the waiter was rude."}}'""",
        ):
            self.console.print(f"  {command}", soft_wrap=True)
        self.console.print()
        with suppress(KeyboardInterrupt):
            while True:
                if event := self.poll():
                    self.console.print(render_event(event))

    def _answers(self, records: Iterable[Review | Deletion], expected: int) -> Iterator[Event | Deletion]:
        send_reviews(self.settings, records)
        deadline = time.monotonic() + SILENCE_SECONDS
        finished = False
        while expected:
            if event := self.poll():
                yield event
                expected -= 1
                deadline = time.monotonic() + SILENCE_SECONDS
            elif finished:  # The rest were dead letters.
                return
            else:
                self._check(deadline, "answer")
                finished = read_stats(self.endpoints.http).lag == 0

    def _check(self, deadline: float, action: str) -> None:
        if time.monotonic() > deadline:
            ending = log_ending(self.settings.data_dir / "worker.log")
            raise CommandError(f"The worker did not {action} within {SILENCE_SECONDS} s. Its log ends:\n{ending}")

    def _done(self, message: str) -> None:
        self.console.print(Text.assemble(("✓ ", "green"), printable(message)))
