"""The trainer role: decides when to retrain or look for new themes, and publishes under the cluster's lock."""

import asyncio
import logging
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, wait
from datetime import UTC, datetime
from functools import partial

from models.catalog import AspectEdits
from streams.children import kill_child, spawn_child
from streams.outages import is_outage
from streams.retraining.declarations import waiting_after
from streams.retraining.job import JobResult, edit_candidate, run_job, themed_candidate, train_candidate
from streams.retraining.new_themes import count_untrained, is_look_due
from streams.retraining.options import configured_edits
from streams.settings import Settings
from streams.state.aspect_edits import EditOutcome, QueuedEdits, has_queued_edits, oldest_edits
from streams.state.compatibility import check_redis
from streams.state.connection import State, open_state
from streams.state.ledger import count_changes
from streams.state.lineage import former_languages, former_versions, stored_lineage
from streams.state.training import Look, TrainingLog
from streams.state.versions import is_pinned, is_starter, next_version, serving_version
from streams.stats import Attempt, Progress, Trigger
from trainer.declaration_rules import declarations_in
from trainer.errors import OptionError

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_NICENESS = 3


def why_due(
    settings: Settings, progress: Progress, last: Attempt | None, *, up_since: datetime, now: datetime
) -> Trigger | None:
    covered, since = (last.covers, last.finished) if last else (Progress(), up_since)
    if progress.requests > covered.requests or set(progress.former) - set(covered.former):
        return "request"
    # A young model is retrained each time that its reviews have doubled.
    if progress.changes - covered.changes >= min(settings.retrain_every, max(settings.retrain_first, covered.changes)):
        return "count"
    unlearned = progress.changes > covered.changes or (last is not None and last.outcome == "failed")
    return "time" if unlearned and now - since >= settings.retrain_interval else None


def run_trainer(settings: Settings) -> None:
    """Retrain whenever it is due, until SIGTERM or SIGINT. Any number may run; one trains at a time."""
    configured_edits(settings)  # A broken file is reported now, not at the first training.
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    with open_state(settings) as state:
        scheduler: _Scheduler | None = None
        waiting = False
        while not stopping.is_set():
            try:
                # After Redis has lost its data, a worker may find that the deployment began with another language.
                if not scheduler or stored_lineage(state) not in ("", scheduler.lineage):
                    scheduler = _Scheduler(asyncio.run(check_redis(settings)), state, stopping)
                scheduler.do_what_is_due()
                waiting = False
            except Exception as error:
                if not is_outage(error):
                    raise
                if not waiting:
                    log.warning("The trainer is waiting for Redis: %s: %s", type(error).__name__, error)
                waiting = True
            # Not `stopping.wait`: a signal handler that sets an event deadlocks if it interrupts a wait for it.
            time.sleep(_POLL_SECONDS)


class _Scheduler:
    def __init__(self, settings: Settings, state: State, stopping: threading.Event) -> None:
        self._settings = settings
        self._state = state
        self.lineage = settings.lineage
        self._stopping = stopping
        self._up_since = datetime.now(UTC)
        self._log = TrainingLog(state, settings.lineage)

    def do_what_is_due(self) -> None:
        self._log.show_alive()
        if not (task := self._task()):
            return
        with self._log.locked(only_looking=task.func == self._look) as is_ours:
            # Another trainer may have finished between the first glance and the lock.
            if is_ours and (again := self._task()) and again.func == task.func:
                again()

    def _task(self) -> "partial[None] | None":
        """A user's wishes come first. Looks come before other trainings, which on a fast stream are always due."""
        if is_pinned(self._state, self.lineage):
            return None
        # Edits that a former lineage has left queued hold its ids, so they are made there and then carried over.
        for lang in (*former_languages(self._settings, self._state), self.lineage):
            if (queued := oldest_edits(self._state, lang)) and not is_pinned(self._state, lang):
                return partial(self._edit, lang, queued)
        due = self._due()
        if not (due and due[0] == "request") and (changes := self._changes_to_look_at()):
            return partial(self._look, changes)
        return due and partial(self._retrain, *due)

    def _due(self) -> tuple[Trigger, Progress] | None:
        of_reviews, of_labels = count_changes(self._state), count_changes(self._state.labels)
        former = tuple(former_versions(self._settings, self._state))
        progress = Progress(of_reviews + of_labels, self._log.count_requests(), former, of_labels)
        last = self._log.last_attempt()
        trigger = why_due(self._settings, progress, last, up_since=self._up_since, now=datetime.now(UTC))
        return (trigger, progress) if trigger else None

    def _changes_to_look_at(self) -> int | None:
        """The count of changes to reviews, if a look for new themes is due."""
        serving = serving_version(self._state, self.lineage)
        if self._settings.method == "paper" or not serving or is_starter(serving):
            return None
        last = self._log.last_look() or Look(0, self._up_since)
        changes = count_changes(self._state)
        return changes if is_look_due(self._settings, changes, last, datetime.now(UTC)) else None

    def _gives_way(self) -> bool:
        """A user is waiting for an edit, and the next model must build on it. What is cut short stays due."""
        return is_pinned(self._state, self.lineage) or has_queued_edits(self._state, self.lineage)

    def _look(self, changes: int) -> None:
        version = next_version(self._state, self.lineage)
        untrained = count_untrained(changes, count_changes(self._state.labels), self._log.last_attempt())
        job = partial(themed_candidate, self._settings, version, untrained)
        if not (result := self._in_child(job, self._gives_way)):
            return
        if result.outcome == "failed":
            log.error("The look for new themes failed: %s", result.reason)
        if self._log.conclude_look(version, result.candidate, Look(changes, datetime.now(UTC))) and result.candidate:
            log.info("Published %s, with new themes from the latest reviews: %s", version, result.reason)

    def _retrain(self, trigger: Trigger, progress: Progress) -> None:
        version = next_version(self._state, self.lineage)
        lineages = [self.lineage, *former_languages(self._settings, self._state)]
        log.info("Training %s (trigger: %s)", version, trigger)
        started = time.monotonic()
        if not (result := self._in_child(partial(train_candidate, self._settings, version), self._gives_way)):
            log.info("The training of %s was cut short, and stays due", version)
            return
        attempt = Attempt(
            trigger=trigger,
            outcome=result.outcome,
            reason=result.reason,
            version=version if result.candidate else None,
            finished=datetime.now(UTC),
            seconds=round(time.monotonic() - started, 1),
            covers=progress,
        )
        if self._log.conclude_training(version, result.candidate, attempt, lineages):
            level = logging.ERROR if result.outcome == "failed" else logging.INFO
            log.log(
                level, "Candidate %s after %.0f s: %s (%s)", version, attempt.seconds, result.outcome, result.reason
            )

    def _edit(self, lang: str, queued: QueuedEdits) -> None:
        version, candidate, outcome = next_version(self._state, lang), None, EditOutcome()
        edits, declared, waiting = queued.edits, declarations_in(queued.edits), None
        if declared != AspectEdits():
            try:
                waiting = waiting_after(self._settings, self._state, lang, configured_edits(self._settings), declared)
            except OptionError as error:
                outcome = EditOutcome(error=str(error))
        # Declarations alone make no version: they take a training.
        if not outcome.error and edits != declared:
            job = partial(edit_candidate, self._settings, version, edits)
            if not (result := self._in_child(job, lambda: False)):
                return
            candidate = result.candidate
            outcome = EditOutcome(version) if candidate else EditOutcome(error=result.reason)
        if self._log.conclude_edits(version, candidate, queued, outcome, waiting):
            log.info("Edits to the model of %s: %s", lang, outcome.error or outcome.version or "a training is due")

    def _in_child(self, job: Callable[[], JobResult], gives_way: Callable[[], bool]) -> JobResult | None:
        """A new process each time, so that its memory is returned. None if the job is cut short."""
        child = spawn_child(niceness=_NICENESS)
        try:
            future = child.submit(run_job, job)
            while not wait([future], timeout=_POLL_SECONDS).done:
                if self._stopping.is_set() or not self._carry_on(gives_way):
                    return None
            return future.result()
        except BrokenExecutor:
            return JobResult("failed", "the training process died; if memory ran out, lower corpus_reviews")
        finally:
            kill_child(child)

    def _carry_on(self, gives_way: Callable[[], bool]) -> bool:
        try:
            self._log.renew_lock()
            return not gives_way()
        except Exception as error:
            # An outage shorter than the lock's life need not cost the training.
            if not is_outage(error):
                raise
            return True
