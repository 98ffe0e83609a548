"""The default method: its headline figures, what each addition gives, and how its aspects behave over time."""

from statistics import mean

from msgspec.structs import replace

from benchmarks.quality.data import OPTIONS, Data, analyzer, trained, without_stars
from benchmarks.tables import write_table
from models.review import Review
from models.snapshot import Snapshot, load_starter
from trainer.corpus import Corpus
from trainer.evaluation.metrics import PolarityScores
from trainer.evaluation.opinions import events_of
from trainer.options import Method
from trainer.polarity.fitting import fit_polarity
from trainer.stars import star_tones, trusted_stars
from trainer.starter.sources import read_sample

PAGE = "quality.md"
_VADER = "VADER 0.754"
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


def _with_labels(model: Snapshot, corpus: Corpus, labels: Corpus) -> Snapshot:
    """What `train` gives with labels, which touch its last step alone."""
    teaching, _ = corpus.split()
    stars = star_tones(trusted_stars(teaching, load_starter(corpus.lang).sentiment))
    polarity = fit_polarity(teaching, stars, labels, model.sentiment, OPTIONS)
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


def _polarity_row(title: str, taught_by: str, scores: PolarityScores, reference: str) -> list[str]:
    figures = (scores.f1["negative"], scores.f1["neutral"], scores.calibration_error)
    interval = "–".join(f"{end:.3f}" for end in scores.interval)
    return [title, taught_by, f"**{scores.accuracy:.3f}**", interval, *(f"{each:.3f}" for each in figures), reference]


def given_targets(data: Data) -> None:
    unlabelled = [
        ("the starter alone", load_starter("en"), ""),
        ("stars", data.model("restaurants"), _VADER),
        ("no stars", trained(without_stars(data.corpus("restaurants")), OPTIONS), _VADER),
    ]
    rows = [
        _polarity_row("SemEval-16 restaurants", taught_by, data.opinions(model, RESTAURANTS).polarity, reference)
        for taught_by, model, reference in unlabelled
    ]
    for title, (corpus, labels, test, reference) in WITH_LABELS.items():
        taught = _with_labels(data.model(corpus), data.corpus(corpus), data.labels(labels))
        rows.append(_polarity_row(title, "stars and gold labels", data.opinions(taught, test).polarity, reference))
    measures = ["accuracy", "95% interval", "negative F1", "neutral F1", "calibration"]
    write_table(PAGE, "polarity", ["test set", "taught by", *measures, "reference"], rows)


def _kept_through_a_retrain(data: Data) -> float:
    restaurants = data.corpus("restaurants")
    oldest = sorted(data.reviews("restaurants"), key=lambda review: review.time or "")[: len(restaurants) * 5 // 6]
    oldest_ids = {review.id for review in oldest}
    before = trained(restaurants.where(review.id in oldest_ids for review in restaurants.reviews), OPTIONS)
    after = trained(restaurants, replace(OPTIONS, seed=10), previous=before)
    unseen = read_sample(data.folder / "corpora", "restaurants", len(restaurants) + 1_500, "en")[-1_000:]
    return _kept_aspects(before, after, unseen)


def without_labels(data: Data) -> None:
    model = data.model("restaurants")
    (aspects, _), targets = data.citysearch(model), data.opinions(model, RESTAURANTS).targets
    figures = {
        "Citysearch aspects, weighted F1": aspects.weighted_f1,
        "Citysearch sentences left without an aspect": aspects.untagged,
        "SemEval-16 restaurant target spans, F1 (the task's supervised baseline: 0.44)": targets.f1,
        "the same, precision": targets.precision,
        "adjectives against SO-CAL, Kendall's tau": data.adjectives(model).tau,
        "Russian adjectives against kartaslovsent, tau": data.adjectives(data.model("restaurants-ru")).tau,
        "opinions that keep their aspect id after a retrain with 20% more reviews": _kept_through_a_retrain(data),
    }
    write_table(PAGE, "unlabelled", ["measure", ""], [[title, f"**{each:.3f}**"] for title, each in figures.items()])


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
        model = data.model("restaurants", method)
        scores = data.opinions(model, RESTAURANTS)
        figures = (data.citysearch(model)[0].weighted_f1, scores.polarity.accuracy, scores.targets.f1)
        rows.append([title, *(f"{figure:.3f}" for figure in (*figures, data.adjectives(model).tau))])
    write_table(PAGE, "ablation", ["method", "aspect F1", "polarity accuracy", "span F1", "adjective tau"], rows)


def new_subject(data: Data) -> None:
    restaurants = data.corpus("restaurants").sample(8_000)
    before = trained(restaurants, OPTIONS)
    mixed = Corpus("en", [*restaurants.reviews, *data.corpus("laptops").sample(3_000).reviews])
    after = trained(mixed, OPTIONS, previous=before)
    names = {aspect.id: aspect.name for model in (before, after) for aspect in model.info.aspects}
    changes = after.info.changes
    groups = {"kept": changes.kept, "added": changes.added, "merged or retired": [*changes.merged, *changes.retired]}
    rows = [[fate, ", ".join(f"{names[id_]} ({id_})" for id_ in ids) or "none"] for fate, ids in groups.items()]
    write_table(PAGE, "drift", ["fate", "aspects"], rows)
