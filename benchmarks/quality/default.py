"""The default method: its headline figures, what each addition gives, and how its aspects behave over time."""

from collections import defaultdict
from statistics import mean

from msgspec.structs import replace

from benchmarks.quality.data import Data, analyzer, trained, without_stars
from benchmarks.tables import write_table
from models.review import Review
from models.snapshot import Snapshot, load_starter
from trainer.corpus import Corpus
from trainer.evaluation.metrics import PolarityScores
from trainer.evaluation.opinions import events_of
from trainer.options import Method, TrainOptions
from trainer.polarity.fitting import fit_polarity
from trainer.stars import star_tones, trusted_stars
from trainer.starter.sources import read_sample

PAGE, SEEDS = "quality.md", (0,)
RESTAURANTS = "semeval16-restaurants-test"
# Title: corpus, labels, test, reference.
WITH_LABELS = {
    "SemEval-16 restaurants": ("restaurants", "semeval16-restaurants-train", RESTAURANTS, "task winner 0.881"),
    "SemEval-16 Russian restaurants": (
        "restaurants-ru",
        "semeval16-restaurants-ru-train",
        "semeval16-restaurants-ru-test",
        "task winner 0.779",
    ),
    "SemEval-16 laptops": ("laptops", "semeval16-laptops-train", "semeval16-laptops-test", ""),
    "SemEval-14 restaurant terms": (
        "restaurants",
        "semeval14-restaurants-train",
        "semeval14-restaurants-test",
        "task winner 0.810, BERT 0.866",
    ),
    "MAMS validation": ("restaurants", "mams-train", "mams-val", ""),
}


def _options(seed: int = 0, method: Method | None = None) -> TrainOptions:
    return TrainOptions(version="trial", seed=seed, method=method or Method())


def _with_labels(model: Snapshot, corpus: Corpus, labels: Corpus, options: TrainOptions) -> Snapshot:
    """What `train` gives with labels, which touch its last step alone."""
    teaching, _ = corpus.split()
    stars = star_tones(trusted_stars(teaching, load_starter(corpus.lang).sentiment))
    polarity = fit_polarity(teaching, stars, labels, model.sentiment, options)
    return replace(model, polarity=polarity)


def _kept_aspects(before: Snapshot, after: Snapshot, reviews: list[Review]) -> float:
    """Of the opinions that both models find and to which the first gives an aspect, the share that keep its id."""
    found = []
    for model in (before, after):
        analyzer("en").swap(model)
        found.append(
            {
                (event.id, (opinion.target or opinion.cues[0]).start): opinion.aspect and opinion.aspect.id
                for event in events_of(analyzer("en"), reviews, "en")
                for opinion in event.opinions
            }
        )
    return mean(found[1][key] == aspect for key, aspect in found[0].items() if aspect and key in found[1])


def headline(data: Data) -> None:
    restaurants = data.corpus("restaurants")
    oldest = sorted(data.reviews("restaurants"), key=lambda review: review.time or "")[: len(restaurants) * 5 // 6]
    oldest_ids = {review.id for review in oldest}
    earlier = restaurants.where(review.id in oldest_ids for review in restaurants.reviews)
    unseen = read_sample(data.folder / "corpora", "restaurants", len(restaurants) + 1_500, "en")[-1_000:]

    polarity: dict[tuple[str, str, str], list[PolarityScores]] = defaultdict(list)
    others: dict[tuple[str, str], list[float]] = defaultdict(list)
    polarity["SemEval-16 restaurants", "the starter alone", ""] = [
        data.opinions(load_starter("en"), RESTAURANTS).polarity
    ]
    for seed in SEEDS:
        options = _options(seed)
        models = {name: trained(data.corpus(name), options) for name in ("restaurants", "laptops", "restaurants-ru")}
        model = models["restaurants"]
        scores = data.opinions(model, RESTAURANTS)
        polarity["SemEval-16 restaurants", "stars", "VADER 0.754"].append(scores.polarity)
        starless = trained(without_stars(restaurants), options)
        polarity["SemEval-16 restaurants", "no stars", "VADER 0.754"].append(
            data.opinions(starless, RESTAURANTS).polarity
        )
        for title, (corpus, labels, test, reference) in WITH_LABELS.items():
            taught = _with_labels(models[corpus], data.corpus(corpus), data.labels(labels), options)
            polarity[title, "stars and gold labels", reference].append(data.opinions(taught, test).polarity)

        aspects, _ = data.citysearch(model)
        before = trained(earlier, options)
        after = trained(restaurants, _options(seed + 10), previous=before)
        for row, value in {
            ("Citysearch aspects, weighted F1", ""): aspects.weighted_f1,
            ("Citysearch sentences left without an aspect", ""): aspects.untagged,
            ("SemEval-16 restaurant target spans, F1", "supervised baseline 0.44"): scores.targets.f1,
            ("the same, precision", ""): scores.targets.precision,
            ("adjectives against SO-CAL, Kendall's tau", ""): data.adjectives(model).tau,
            ("Russian adjectives against kartaslovsent, tau", ""): data.adjectives(models["restaurants-ru"]).tau,
            ("opinions that keep their aspect id after a retrain with 20% more reviews", ""): _kept_aspects(
                before, after, unseen
            ),
        }.items():
            others[row].append(value)

    write_table(
        PAGE,
        "polarity",
        ["test set", "taught by", "accuracy", "95% interval", "negative F1", "neutral F1", "calibration", "reference"],
        [
            [
                title,
                taught_by,
                f"**{mean(run.accuracy for run in runs):.3f}**",
                "–".join(f"{mean(run.interval[end] for run in runs):.3f}" for end in (0, 1)),
                *(f"{mean(run.f1[name] for run in runs):.3f}" for name in ("negative", "neutral")),
                f"{mean(run.calibration_error for run in runs):.3f}",
                reference,
            ]
            for (title, taught_by, reference), runs in polarity.items()
        ],
    )
    write_table(
        PAGE,
        "unlabelled",
        ["measure", "mean", "range over seeds", "reference"],
        [
            [title, f"**{mean(runs):.3f}**", f"{min(runs):.3f}–{max(runs):.3f}", reference]
            for (title, reference), runs in others.items()
        ],
    )


def ablation(data: Data) -> None:
    methods = {
        "the default": Method(),
        "without the encoder (LDA alone, 14 topics)": Method(encoder=False, topics=14),
        "without this corpus's stars": Method(stars=False),
        "without the starter's words and aspects": Method(starter=False),
        "without the SVM (the lexicon decides)": Method(features=0),
    }
    rows = []
    for title, method in methods.items():
        model = trained(data.corpus("restaurants"), _options(method=method))
        scores = data.opinions(model, RESTAURANTS)
        figures = (data.citysearch(model)[0].weighted_f1, scores.polarity.accuracy, scores.targets.f1)
        rows.append([title, *(f"{figure:.3f}" for figure in (*figures, data.adjectives(model).tau))])
    write_table(PAGE, "ablation", ["method", "aspect F1", "polarity accuracy", "span F1", "adjective tau"], rows)


def new_subject(data: Data) -> None:
    restaurants = data.corpus("restaurants").sample(8_000)
    before = trained(restaurants, _options())
    mixed = Corpus("en", [*restaurants.reviews, *data.corpus("laptops").sample(3_000).reviews])
    after = trained(mixed, _options(), previous=before)
    names = {aspect.id: aspect.name for model in (before, after) for aspect in model.info.aspects}
    changes = after.info.changes
    groups = {"kept": changes.kept, "added": changes.added, "merged or retired": [*changes.merged, *changes.retired]}
    rows = [[fate, ", ".join(f"{names[id_]} ({id_})" for id_ in ids) or "none"] for fate, ids in groups.items()]
    write_table(PAGE, "drift", ["fate", "aspects"], rows)
