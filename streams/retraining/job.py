"""Runs in a child process: reads Redis, and makes a candidate or a preview. It writes nothing."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from models.cache import FetchError
from models.catalog import AspectChanges, AspectEdits, ModelInfo, lineage_of
from models.process import tune_process
from streams.logs import describe_failure
from streams.outages import is_outage
from streams.retraining.declarations import declarations_to_train
from streams.retraining.new_themes import are_common_anywhere, new_themes_in
from streams.retraining.options import training_options
from streams.settings import Settings
from streams.state.connection import open_state
from streams.state.versions import SNAPSHOTS_KEPT, Candidate
from streams.stats import TrainingOutcome
from trainer.declaration_rules import check_strict, followed_by, meanings_of
from trainer.errors import OptionError
from trainer.quotas import PREVIEWED_REVIEWS

# The scheduler imports this module to name its functions, so the heavy imports wait until they are called.
if TYPE_CHECKING:
    from models.snapshot import Snapshot


class JobResult(Struct, frozen=True):
    """Only an accepted result has a candidate."""

    outcome: TrainingOutcome
    reason: str
    candidate: Candidate | None = None


def run_job(job: Callable[[], JobResult]) -> JobResult:
    """Raises only for an outage of Redis."""
    tune_process()
    try:
        return job()
    except (FetchError, OptionError) as error:
        return JobResult("failed", str(error))
    except Exception as error:
        if is_outage(error):
            raise
        return JobResult("failed", describe_failure(error))


def train_candidate(settings: Settings, version: str) -> JobResult:
    from streams.retraining.former_lineages import read_former, with_shared_aspects
    from streams.retraining.sources import read_abandoned, read_materials, read_serving
    from trainer.corpus import CorpusTooSmallError
    from trainer.retraining import retrain

    options = training_options(settings, version)
    with open_state(settings) as state:
        materials = read_materials(settings, state)
        base, serving = read_serving(state, settings.lineage)
        abandoned, former = read_abandoned(state, serving.info), read_former(settings, state)
        waiting = with_shared_aspects(declarations_to_train(settings, state), serving, settings, state)
    # Those made through HTTP stand over those of the aspects file.
    options = replace(options, edits=followed_by(options.edits, waiting))
    check_strict(options.edits, serving.info)
    try:
        snapshot, accepted, reason = retrain(materials, options, serving, abandoned=abandoned, former=former)
    except CorpusTooSmallError as error:
        return JobResult("too_few_reviews", str(error))
    if not accepted:
        return JobResult("rejected", reason)
    del materials
    wants_recent = _wants_recent(settings, snapshot, serving.info)
    return JobResult("accepted", reason, replace(_candidate(snapshot, base), wants_recent=wants_recent))


def _wants_recent(settings: Settings, snapshot: "Snapshot", previous: ModelInfo) -> bool:
    from streams.retraining.sources import read_latest

    # The starter's answers are all scored again anyway.
    if not settings.rescores_recent or (previous.provisional and settings.rescore_provisional):
        return False
    if meanings_of(snapshot.info) != meanings_of(previous) or snapshot.info.adopted_models != previous.adopted_models:
        return True
    with open_state(settings) as state:
        recent = read_latest(settings, state)
    return are_common_anywhere(new_themes_in(recent, snapshot, previous))


def themed_candidate(settings: Settings, version: str, untrained: int) -> JobResult:
    """The serving model with the new themes of the latest reviews. No polarity changes, so the gate is not asked.

    They must be common in the `untrained` newest reviews: a crowd that the last training passed over is nothing new.
    """
    from streams.retraining.sources import read_arrivals, read_latest, read_serving
    from trainer.themes.discovery import with_new_themes

    with open_state(settings) as state:
        base, serving = read_serving(state, settings.lineage, latest=SNAPSHOTS_KEPT)
        recent, arrivals = read_latest(settings, state), read_arrivals(settings, state)
    serving = _unchanged(serving)
    themed = with_new_themes(serving, [each.corpus for each in recent], settings.pipelines, arrivals) or serving
    found = new_themes_in(recent, themed, serving.info)
    if not are_common_anywhere([language[:untrained] for language in found]):
        return JobResult("rejected", "no new theme is common")
    # A problem that has come back forms no new cluster, since its dormant theme still takes its opinions.
    new = {theme for language in found for review in language for theme in review}
    themes = [replace(theme, dormant=False) if theme.id in new else theme for theme in themed.info.themes]
    candidate = _successor(replace(themed, info=replace(themed.info, themes=themes)), version, base)
    # By id, since the log holds no reviewer's words.
    return JobResult("accepted", ", ".join(sorted(new)), replace(candidate, wants_recent=settings.rescores_recent))


def edit_candidate(settings: Settings, version: str, edits: AspectEdits) -> JobResult:
    """The serving model with other aspects or themes. No polarity changes, so the gate is not asked."""
    from streams.retraining.sources import read_serving
    from trainer.edits import apply_edits

    with open_state(settings) as state:
        base, serving = read_serving(state, lineage_of(version))
    return JobResult("accepted", "edited", _successor(apply_edits(_unchanged(serving), edits), version, base))


def preview(settings: Settings, edits: AspectEdits) -> bytes:
    """What one declaration would catch in a sample of the corpora, as JSON."""
    tune_process()
    from streams.retraining.sources import read_corpora, read_serving
    from trainer.corpus import CorpusTooSmallError
    from trainer.preview import caught_by

    with open_state(settings) as state:
        _, serving = read_serving(state, settings.lineage, latest=0)
        corpora = read_corpora(settings, state, PREVIEWED_REVIEWS)
    if not any(corpora):
        raise OptionError("There are no reviews to try it on yet.")
    try:
        return msgspec.json.encode(caught_by(edits, serving, corpora, settings.pipelines))
    except CorpusTooSmallError as error:
        raise OptionError(f"There are too few reviews to try it on yet. {error}") from None


def _unchanged(serving: "Snapshot") -> "Snapshot":
    """It keeps its version for now, so that a refusal names the one that the user knows."""
    changes = AspectChanges(kept=[aspect.id for aspect in serving.info.active])
    return replace(serving, info=replace(serving.info, changes=changes))


def _successor(changed: "Snapshot", version: str, base: str) -> Candidate:
    return _candidate(replace(changed, info=replace(changed.info, version=version, previous=changed.version)), base)


def _candidate(snapshot: "Snapshot", base: str) -> Candidate:
    return Candidate(snapshot.to_bytes(), msgspec.json.encode(snapshot.info), base)
