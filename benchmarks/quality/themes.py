"""Whether a new problem is noticed, whether a false one is, and whether themes keep their ids."""

import random
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import msgspec
from msgspec.structs import replace

from benchmarks.quality.data import OPTIONS, Data, analyzer, trained
from benchmarks.tables import write_table
from dashboard.profile import Profile
from dashboard.store import Store
from models.event import Event
from models.review import Review
from models.snapshot import Snapshot
from trainer.corpus import Corpus, parse_corpus, shared_parser
from trainer.evaluation.opinions import events_of
from trainer.options import TrainOptions
from trainer.themes.discovery import with_new_themes

_LATEST_MONTH, _PLANTED, _LOOKED_AT = 1_000, 30, 2_000  # reviews
_SHUFFLES = 10


def _events(model: Snapshot, reviews: list[Review]) -> list[Event]:
    analyzer("en").swap(model)
    return events_of(analyzer("en"), reviews, "en")


class _Planted(msgspec.Struct):
    problem: str
    item: str
    text: str


def _looked_at(model: Snapshot, reviews: list[Review], corpus: Corpus) -> tuple[list[Event], list[str]]:
    """The events and the rising themes, after the trainer's look for new problems and the re-scoring that follows."""
    parsed = {review.id: review for review in corpus.reviews}
    arrivals = [
        replace(parsed[review.id], time=review.time) for review in sorted(reviews, key=lambda each: each.time)[::-1]
    ]
    model = with_new_themes(model, [Corpus("en", arrivals[:_LOOKED_AT])], arrivals={"en": arrivals}) or model
    events = _events(model, reviews)
    with Store(None) as store:
        store.serve([Profile(model.info)])
        store.add(events)
        return events, store.ask("themes").rising


def _problems(name: str, month: list[Review]) -> dict[str, list[Review]]:
    """Each one's reviews are spread evenly, so that its last is the month's last."""
    problems = defaultdict(list)
    for line in msgspec.json.Decoder(_Planted).decode_lines(Path(__file__).with_name(f"{name}.jsonl").read_bytes()):
        own = problems[line.problem]
        time = month[(len(own) + 1) * len(month) // _PLANTED - 1].time
        own.append(Review(id=f"planted-{len(own)}", text=line.text, item=line.item, time=time))
    return problems


def rising(data: Data) -> None:
    """The stream up to the thousandth review of the last month that has so many.

    Dates teach a training only its new problems. So one training without them serves every run, shuffled or not.
    """
    reviews = sorted(data.reviews("apps"), key=lambda review: review.time)
    sizes = Counter(review.time[:7] for review in reviews)
    latest = max(month for month, size in sizes.items() if size >= _LATEST_MONTH)
    earlier = sum(size for month, size in sizes.items() if month < latest)
    real = reviews[: earlier + _LATEST_MONTH - _PLANTED]
    corpus = parse_corpus(shared_parser("en", None), "en", [replace(review, time=None) for review in real])
    model = trained(corpus, OPTIONS)
    for name in ("planted", "planted-test"):
        rows = []
        for problem, planted in _problems(name, real[earlier:]).items():
            more = parse_corpus(shared_parser("en", None), "en", planted)
            events, ranking = _looked_at(model, [*real, *planted], Corpus("en", [*corpus.reviews, *more.reviews]))
            said = Counter(theme for event in events[len(real) :] for theme in {each.theme for each in event.opinions})
            theme, count = next(each for each in said.most_common() if each[0])
            place = ranking.index(theme.id) + 1 if theme.id in ranking else "not rising"
            rows.append([problem, theme.name, count, place])
        write_table("quality.md", name, ["planted", "its theme", "of its 30 reviews", "place among the rising"], rows)

    false = 0
    for seed in range(_SHUFFLES):
        times = random.Random(seed).sample([review.time for review in real], len(real))
        shuffled = [replace(review, time=time) for review, time in zip(real, times, strict=True)]
        false += len(_looked_at(model, shuffled, corpus)[1])
    write_table("quality.md", "shuffled", ["runs with shuffled dates", "false rises"], [[_SHUFFLES, false]])


def stability(data: Data) -> None:
    rows = []
    for name in ("companies", "medicines"):
        corpus, reviews = data.corpus(name), data.reviews(name)[:2_000]
        before = trained(corpus.sample(len(corpus) * 5 // 6), TrainOptions(version="before"))
        after = trained(corpus, TrainOptions(version="after", seed=1), previous=before)
        old, new = (
            {
                (event.id, each.cues[0].start, each.target): each.theme
                for event in _events(model, reviews)
                for each in event.opinions
            }
            for model in (before, after)
        )
        kept = mean(new.get(place) == theme for place, theme in old.items() if theme)
        rows.append([name, len(before.info.themes), len(after.info.themes), f"**{kept:.3f}**"])
    write_table("quality.md", "stability", ["corpus", "themes before", "after", "opinions that keep their theme"], rows)
