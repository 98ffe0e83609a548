"""A whole retrain: train, gate, and say why. The stream and the commands all call this."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from models.sharing import in_language
from models.snapshot import Snapshot
from trainer.gate import aspect_fault, judge
from trainer.material import Material
from trainer.options import TrainOptions
from trainer.quotas import LEAST_REVIEWS
from trainer.stars import about_stars
from trainer.training import Draft, begin_training, finish_training


class Retrained(NamedTuple):
    model: Snapshot
    accepted: bool
    reason: str


def retrain(
    materials: Sequence[Material],
    options: TrainOptions,
    serving: Snapshot,
    *,
    abandoned: Sequence[Snapshot] = (),
    former: Sequence[Snapshot] = (),
) -> Retrained:
    """A language that fails the gate keeps the serving model's polarity, if the others are enough for a model."""
    training = begin_training(materials, options, previous=serving, abandoned=abandoned, former=former)
    drafts, pipelines = training.drafts, options.pipelines
    decisions = {
        each.lang: judge(
            each.snapshot, in_language(serving, each.lang), each.held_out, each.labels, pipelines.get(each.lang)
        )
        for each in drafts
        if each.has_own_sentiment
    }
    failed = {lang for lang, decision in decisions.items() if not decision.accepted}
    accepted = not failed or sum(each.size for each in drafts if each.lang not in failed) >= LEAST_REVIEWS
    if accepted:
        drafts = [_judging_as(serving, each) if each.lang in failed else each for each in drafts]
    model = finish_training(training._replace(drafts=drafts))

    is_mixed = len(model.info.languages) > 1
    reasons = [
        f"{f'In {lang}, ' * is_mixed}{decision.reason}"
        + f", so {lang} keeps the polarity of {serving.version}" * (accepted and lang in failed)
        for lang, decision in decisions.items()
    ] or [f"no language has {LEAST_REVIEWS} reviews, so each keeps its starter's polarity"]
    if fault := aspect_fault(model, [each.held_out for each in drafts], training.wording):
        accepted, reasons = False, [f"{model.version} {fault}"]
    if model.info.ratings_set_aside:
        reasons.append(about_stars(model.info))
    return Retrained(model, accepted, ". ".join(reasons))


def _judging_as(serving: Snapshot, draft: Draft) -> Draft:
    before, part = in_language(serving, draft.lang), serving.parts.get(draft.lang)
    return draft._replace(
        snapshot=replace(draft.snapshot, sentiment=before.sentiment, polarity=before.polarity),
        has_own_sentiment=bool(part and part.sentiment),
    )
