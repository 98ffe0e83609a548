"""Scores sentences' aspects against Citysearch's labels."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from sklearn.metrics import f1_score, precision_recall_curve

from models.analyzer import Analyzer
from models.review import InvalidReviewError, Review
from models.snapshot import Snapshot
from trainer.evaluation.opinions import events_of

LABELS = ("Food", "Staff", "Ambience")


class AspectScores(Struct, frozen=True):
    sentences: int
    weighted_f1: float
    f1: dict[str, float]
    untagged: float
    label_of_aspect: dict[str, str]


class Curve(Struct, frozen=True):
    precision: list[float]
    recall: list[float]


def read_labelled_sentences(sentences: Path, labels: Path) -> list[tuple[str, str]]:
    """Two files of equally many lines. Only sentences with just one of the three labels are kept."""
    texts, names = (path.read_text("utf-8-sig").rstrip("\n").split("\n") for path in (sentences, labels))
    if len(texts) != len(names):
        raise InvalidReviewError(f"{sentences} has {len(texts)} lines, but {labels} has {len(names)}.")
    return [(text.strip(), name.strip()) for text, name in zip(texts, names, strict=True) if name.strip() in LABELS]


def score_aspects(
    analyzer: Analyzer, snapshot: Snapshot, gold: Sequence[tuple[str, str]]
) -> tuple[AspectScores, dict[str, Curve]]:
    """Even lines decide which label each aspect stands for, and odd lines are scored."""
    labels = [label for _, label in gold]
    best = [max(tags, key=tags.__getitem__, default=None) for tags in _tags(analyzer, snapshot, gold)]
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for aspect, label in zip(best[::2], labels[::2], strict=True):
        if aspect:
            votes[aspect][label] += 1
    meaning = {aspect: counts.most_common(1)[0][0] for aspect, counts in votes.items()}
    truth, predicted = labels[1::2], [meaning.get(aspect or "", "none") for aspect in best[1::2]]
    scores = AspectScores(
        len(truth),
        float(f1_score(truth, predicted, labels=LABELS, average="weighted")),
        dict(zip(LABELS, f1_score(truth, predicted, labels=LABELS, average=None).tolist(), strict=True)),
        best[1::2].count(None) / len(truth),
        meaning,
    )

    # A curve sweeps the threshold, so the snapshot's own thresholds are lifted.
    tagger = replace(snapshot.tagger, thresholds=np.zeros_like(snapshot.tagger.thresholds))
    curves = {}
    tagged = _tags(
        analyzer, replace(snapshot, **{"by_meaning" if snapshot.by_meaning else "by_words": tagger}), gold[1::2]
    )
    for label in LABELS:
        shares = [sum(score for name, score in tags.items() if meaning.get(name) == label) for tags in tagged]
        precision, recall, _ = precision_recall_curve(np.array(truth) == label, shares)
        curves[label] = Curve(precision.tolist(), recall.tolist())
    return scores, curves


def _tags(analyzer: Analyzer, snapshot: Snapshot, gold: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
    """Each line's aspects by name. The parser may see several sentences in a line."""
    analyzer.swap(snapshot)
    tags = []
    for event in events_of(analyzer, [Review(id="line", text=text) for text, _ in gold], snapshot.lang):
        tags.append(scores := defaultdict[str, float](float))
        for aspect in (aspect for sentence in event.sentences for aspect in sentence.aspects):
            scores[aspect.name] += aspect.score / len(event.sentences)
    return list(map(dict, tags))


def plot_curves(models: Mapping[str, Mapping[str, Curve]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.4), layout="constrained")
    for axes, label in zip(figure.subplots(1, len(LABELS), sharey=True), LABELS, strict=True):
        for model, curves in models.items():
            axes.plot(curves[label].recall, curves[label].precision, label=model)
        axes.set(title=label, xlabel="recall", xlim=(0, 1), ylim=(0, 1.02))
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("precision")
    figure.axes[0].legend(loc="lower left")
    figure.savefig(path, dpi=90)
