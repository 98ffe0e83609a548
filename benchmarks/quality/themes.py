"""Whether a new problem is noticed, whether a false one is, and whether themes keep their ids."""

import random
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import msgspec
from msgspec.structs import replace

from benchmarks.quality.data import Data, analyzer, trained
from benchmarks.tables import write_table
from dashboard.profile import Profile
from dashboard.store import Store
from models.event import Event
from models.review import Review
from models.snapshot import Snapshot
from trainer.corpus import Corpus, parse_corpus, shared_parser
from trainer.evaluation.opinions import events_of
from trainer.options import TrainOptions

_LATEST_MONTH, _SHUFFLES = 1_000, 10  # reviews, of which 30 are planted


def _events(model: Snapshot, reviews: list[Review]) -> list[Event]:
    analyzer("en").swap(model)
    return events_of(analyzer("en"), reviews, "en")


def _rising(model: Snapshot, events: list[Event]) -> list[str]:
    with Store(None) as store:
        store.serve([Profile(model.info)])
        store.add(events)
        return store.ask("themes").rising


def rising(data: Data) -> None:
    """The latest month is the last with a thousand reviews, cut to that many. Later ones are left out."""
    months = defaultdict(list)
    for review in data.reviews("apps"):
        months[review.time[:7]].append(review)
    latest = max(month for month, own in months.items() if len(own) >= _LATEST_MONTH)
    real = [review for month, own in months.items() if month < latest for review in own]
    real += months[latest][: _LATEST_MONTH - 30]
    problems, ids, rows = defaultdict(list), {review.id for review in real}, []
    for number, line in enumerate(
        msgspec.json.Decoder().decode_lines(Path(__file__).with_name("planted.jsonl").read_bytes())
    ):
        problems[line["problem"]].append(replace(months[latest][number], id=f"planted-{number}", text=line["text"]))
    corpus = data.corpus("apps").where(review.id in ids for review in data.corpus("apps").reviews)
    for problem, planted in problems.items():
        more = parse_corpus(shared_parser("en", None), "en", planted)
        model = trained(Corpus("en", [*corpus.reviews, *more.reviews]), TrainOptions(version="trial"))
        events = _events(model, [*real, *planted])
        said = Counter(
            theme for event in events[len(real) :] for theme in {each.theme for each in event.opinions if each.theme}
        )
        (theme, count), ranking = said.most_common(1)[0], _rising(model, events)
        rows.append([problem, theme.name, count, ranking.index(theme.id) + 1 if theme.id in ranking else "not rising"])
    write_table("quality.md", "rising", ["planted", "its theme", "of its 30 reviews", "place among the rising"], rows)

    false = []
    for seed in range(_SHUFFLES):
        times = random.Random(seed).sample([event.time for event in events], len(events))
        false.append(len(_rising(model, [replace(each, time=time) for each, time in zip(events, times, strict=True)])))
    write_table("quality.md", "shuffled", ["runs with shuffled dates", "false rises"], [[_SHUFFLES, sum(false)]])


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
