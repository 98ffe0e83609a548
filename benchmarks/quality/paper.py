"""The two papers' own experiments, with `--method paper`."""

from pathlib import Path
from statistics import mean

import numpy as np
from msgspec.structs import replace

from benchmarks.quality.data import Data, trained
from benchmarks.tables import DOCS, write_table
from models.sentiment.features import PAPER_FEATURES, Group
from models.snapshot import Snapshot
from trainer.counts import CoModifications
from trainer.evaluation.aspects import plot_curves
from trainer.lexicon.building import build_lexicon
from trainer.material import Material
from trainer.options import Seeds, TrainOptions, read_toml
from trainer.polarity.examples import gold_examples
from trainer.polarity.fitting import fit_as_in_the_paper
from trainer.polarity.vectors import lemma_vectors
from trainer.training import train

PAGE = "quality.md"
PAPER = TrainOptions(version="paper", method="paper")
REVIEWS_FOR_LDA = 5_000
_FOLDS, _LARGEST_ASPECTS, _LEAST_USES = 8, 8, 15


def brody(data: Data) -> None:
    models, counts = {}, {}
    for name in ("restaurants", "laptops"):
        counts[name] = CoModifications(data.corpus(name).counts())
        models[name] = train([Material(data.corpus(name).sample(REVIEWS_FOR_LDA), counts[name])], PAPER)
        aspects = models[name].info.active
        header = [f"{name}: validation picks k = {len(aspects)} (the paper: 14)", "representative nouns"]
        write_table(PAGE, name, header, [[aspect.name, ", ".join(aspect.nouns[:8])] for aspect in aspects])

    model, default = (
        models["restaurants"],
        trained(data.corpus("restaurants"), TrainOptions(version="default")),
    )
    seeds = read_toml(Path(__file__).with_name("seeds.toml"), Seeds)
    lexicon = build_lexicon(counts["restaurants"], model.info.active, "en", seeds, {})
    seeded = replace(model, sentiment=replace(model.sentiment, lexicon=lexicon))
    rows = [_ranking(data, "by negation", model, "0.36 / 0.32"), _ranking(data, "given", seeded, "0.45 / 0.27")]
    header = ["seeds", "largest aspects: mean tau / distance", "the paper", "all nouns pooled", "adjectives pooled"]
    write_table(PAGE, "adjectives", header, rows)

    rows = [
        [title, *example]
        for title, each in [("paper, given seeds", seeded), ("default", default)]
        for example in _divided(each, counts["restaurants"])
    ]
    write_table(PAGE, "divided", ["method", "adjective", "best said of", "worst said of"], rows)

    scores, curves = data.citysearch(model)
    plot_curves({"default": data.citysearch(default)[1], "paper": curves}, DOCS / "images" / "aspect-curves.png")
    accuracy = data.opinions(model, "semeval16-restaurants-test").polarity.accuracy
    rows = [
        ["Citysearch aspects, weighted F1", f"{scores.weighted_f1:.3f}"],
        ["SemEval-16 polarity", f"{accuracy:.3f}"],
    ]
    write_table(PAGE, "brody", ["`--method paper`, no labels", "score"], rows)


def _ranking(data: Data, title: str, model: Snapshot, theirs: str) -> list[object]:
    each = (data.adjectives(model, aspect.id) for aspect in model.info.active)
    largest, pooled = sorted(each, key=lambda scores: -scores.adjectives)[:_LARGEST_ASPECTS], data.adjectives(model)
    means = f"{mean(scores.tau for scores in largest):.2f} / {mean(scores.distance for scores in largest):.2f}"
    return [title, means, theirs, f"{pooled.tau:.2f} / {pooled.distance:.2f}", pooled.adjectives]


def _divided(model: Snapshot, counts: CoModifications) -> list[list[str]]:
    """The four adjectives whose scores differ most between aspects in which they are common."""
    uses: dict[str, list[tuple[float, str]]] = {}
    for aspect in model.info.active:
        for adjective in counts.graph(aspect.nouns, least=_LEAST_USES).adjectives:
            uses.setdefault(adjective, []).append(
                (model.sentiment.lexicon.adjectives[aspect.id][adjective], aspect.name)
            )
    uses = {word: [use for use in found if use[0] != 0.5] or found for word, found in uses.items()}  # 0.5: unreached
    widest = sorted(uses, key=lambda adjective: min(uses[adjective])[0] - max(uses[adjective])[0])[:4]
    return [[word, *(f"{name} {score:.2f}" for score, name in (max(uses[word]), min(uses[word])))] for word in widest]


def mayand(data: Data) -> None:
    corpus, labels = data.corpus("restaurants-ru"), data.labels("semeval16-restaurants-ru-train")
    model = trained(corpus, PAPER, labels=labels)
    gold, vectors = gold_examples(labels, model.sentiment), lemma_vectors([corpus.split()[0], labels], seed=0)
    experiments = {
        "all": (0, 0.8189, 0.7808),
        "without the opinion target's": (Group.CATEGORY, 0.8128, 0.7923),
        "without sentence-level": (Group.SENTENCE, 0.7793, 0.7038),
        "without syntactic": (Group.SYNTAX, 0.8142, 0.7777),
        "without word2vec": (Group.VECTORS, 0.8029, 0.7661),
    }
    rows = []
    for title, (removed, their_cv, their_test) in experiments.items():
        groups, right = PAPER_FEATURES & ~removed, 0
        for fold in range(_FOLDS):
            aside = gold.reviews % _FOLDS == fold
            fitted = fit_as_in_the_paper(gold.take(~aside), groups, vectors, 0)
            right += np.sum(gold.take(aside).scores(fitted).argmax(axis=1) == gold.polarities[aside])
        whole = replace(model, polarity=fit_as_in_the_paper(gold, groups, vectors, 0)) if removed else model
        test = data.opinions(whole, "semeval16-restaurants-ru-test").polarity
        rows.append([title, f"{right / len(gold.polarities):.4f}", their_cv, f"{test.accuracy:.4f}", their_test])
    write_table(PAGE, "mayand", ["features", "8-fold cross-validation", "the paper", "test", "the paper"], rows)
