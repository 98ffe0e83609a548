import sys
from pathlib import Path

import msgspec

from aspectstream.errors import CommandError
from aspectstream.files.labels import read_gold_or_labels
from aspectstream.files.snapshots import read_snapshot
from models.analyzer import Analyzer
from models.review import InvalidReviewError
from models.sentiment.lexicon import POOLED
from models.sharing import in_language
from streams.settings import Settings
from trainer.evaluation.adjectives import read_rated_words, score_adjectives
from trainer.evaluation.aspects import plot_curves, read_labelled_sentences, score_aspects
from trainer.evaluation.opinions import score_opinions, score_unprompted


def evaluate(gold: Path, model: str, settings: Settings, *, lang: str | None, plot: Path | None) -> None:
    snapshot = read_snapshot(model, lang=settings.lang)
    if lang:
        snapshot = in_language(snapshot, settings.lang)
    of_aspects = gold.name.endswith(("sentences.txt", "labels.txt"))
    if plot and not (of_aspects and plot.suffix in (".png", ".svg")):
        raise CommandError("--plot draws aspects' curves: it needs NAME-sentences.txt as GOLD, and a .png or .svg.")

    scores: dict[str, object] = {"model": snapshot.version}
    if of_aspects:
        stem = gold.name.removesuffix("sentences.txt").removesuffix("labels.txt")
        lines = read_labelled_sentences(gold.with_name(f"{stem}sentences.txt"), gold.with_name(f"{stem}labels.txt"))
        scores["aspects"], curves = score_aspects(Analyzer(snapshot, pipelines=settings.pipelines), snapshot, lines)
        if plot:
            plot_curves({snapshot.version: curves}, plot)
    elif gold.suffix in (".txt", ".csv"):
        try:
            rated = read_rated_words(gold, snapshot.lang)
        except InvalidReviewError as error:
            raise CommandError(f"{error}. Labelled reviews are read from JSON Lines or SemEval XML.") from None
        scores["adjectives"] = score_adjectives(snapshot.sentiment.lexicon.adjectives[POOLED], rated)
    else:
        marked, labelled = read_gold_or_labels(gold)
        analyzer, lang = Analyzer(snapshot, pipelines=settings.pipelines), snapshot.lang
        result = score_unprompted(analyzer, marked, lang) if marked else score_opinions(analyzer, labelled, lang)
        scores |= msgspec.structs.asdict(result)
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(scores)) + b"\n")
