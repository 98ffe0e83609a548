"""A whole retrain: train, gate, and say why. The stream and the commands all call this."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from models.sharing import in_language
from models.snapshot import Snapshot
from trainer.gate import Decision, aspect_fault, compare_polarity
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
    drafts = training.drafts
    decisions = {each.language.lang: _decision(each, serving, options) for each in drafts if each.has_own_sentiment}
    failed = {lang for lang, decision in decisions.items() if not decision.accepted}
    passed = sum(each.language.size for each in drafts if each.language.lang not in failed)
    if accepted := not failed or passed >= LEAST_REVIEWS:
        drafts = [_judging_as(serving, each) if each.language.lang in failed else each for each in drafts]
    model = finish_training(training._replace(drafts=drafts))

    reasons = _reasons(decisions, is_mixed=len(model.info.languages) > 1, fallback=serving if accepted else None)
    if fault := aspect_fault(model, [each.language.held_out for each in drafts], training.taxonomy):
        accepted, reasons = False, [f"{model.version} {fault}"]
    if model.info.ratings_set_aside:
        reasons.append(about_stars(model.info))
    return Retrained(model, accepted, ". ".join(reasons))


def _decision(draft: Draft, serving: Snapshot, options: TrainOptions) -> Decision:
    language = draft.language
    before, pipeline = in_language(serving, language.lang), options.pipelines.get(language.lang)
    return compare_polarity(draft.snapshot, before, language.held_out, language.labels, pipeline)


def _judging_as(serving: Snapshot, draft: Draft) -> Draft:
    before, part = in_language(serving, draft.language.lang), serving.parts.get(draft.language.lang)
    return draft._replace(
        snapshot=replace(draft.snapshot, sentiment=before.sentiment, polarity=before.polarity),
        has_own_sentiment=bool(part and part.sentiment),
    )


def _reasons(decisions: Mapping[str, Decision], *, is_mixed: bool, fallback: Snapshot | None) -> list[str]:
    reasons = []
    for lang, decision in decisions.items():
        reason = f"In {lang}, {decision.reason}" if is_mixed else decision.reason
        if fallback and not decision.accepted:
            reason += f", so {lang} keeps the polarity of {fallback.version}"
        reasons.append(reason)
    return reasons or [f"no language has {LEAST_REVIEWS} reviews, so each keeps its starter's polarity"]
