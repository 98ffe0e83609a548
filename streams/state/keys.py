"""The name of every key in Redis. docs/storage.md says what each holds."""

from msgspec import Struct

# Of every key and value. docs/storage.md says which changes keep the number.
FORMAT = 3


class RedisKeys(Struct, frozen=True):
    prefix: str

    @property
    def labels(self) -> "RedisKeys":
        """Labelled reviews follow the same revision rules in a key space of their own."""
        return RedisKeys(f"{self.prefix}:labels")

    @property
    def format(self) -> str:
        return f"{self.prefix}:format"

    @property
    def lineage(self) -> str:
        return f"{self.prefix}:lineage"

    @property
    def former(self) -> str:
        return f"{self.prefix}:lineage:former"

    @property
    def lineage_history(self) -> str:
        return f"{self.prefix}:lineage:history"

    # The scripts build the names from here to `ends` too, and some that only they use.

    @property
    def totals(self) -> str:
        return f"{self.prefix}:totals"

    def review(self, review_id: str) -> str:
        return f"{self.prefix}:review:{review_id}"

    def counts(self, lang: str) -> str:
        return f"{self.prefix}:counts:{lang}"

    def corpus(self, lang: str) -> str:
        return f"{self.prefix}:corpus:{lang}"

    def recent(self, lang: str) -> str:
        return f"{self.prefix}:recent:{lang}"

    @property
    def languages(self) -> str:
        return f"{self.prefix}:languages"

    def unread(self, lang: str) -> str:
        return f"{self.prefix}:unread:{lang}"

    def dead_letter(self, position: str) -> str:
        return f"{self.prefix}:dead-letter:{position}"

    def read(self, topic: str) -> str:
        return f"{self.prefix}:read:{topic}"

    def ends(self, topic: str, partition: int) -> str:
        return f"{self.read(topic)}:{partition}"

    @property
    def trimming_turn(self) -> str:
        return f"{self.prefix}:trimming:turn"

    @property
    def trimming_notes(self) -> str:
        return f"{self.prefix}:trimming:notes"

    def snapshot(self, version: str) -> str:
        return f"{self.prefix}:snapshot:{version}"

    @property
    def serving(self) -> str:
        return f"{self.prefix}:serving"

    @property
    def catalog(self) -> str:
        return f"{self.prefix}:catalog"

    @property
    def recalled(self) -> str:
        return f"{self.prefix}:catalog:recalled"

    @property
    def unannounced(self) -> str:
        return f"{self.prefix}:unannounced"

    @property
    def trainer_lock(self) -> str:
        return f"{self.prefix}:trainer:lock"

    @property
    def trainer_alive(self) -> str:
        return f"{self.prefix}:trainer:alive"

    @property
    def retrain_requests(self) -> str:
        return f"{self.prefix}:trainer:requests"

    @property
    def attempts(self) -> str:
        return f"{self.prefix}:trainer:attempts"

    @property
    def looks(self) -> str:
        return f"{self.prefix}:trainer:looks"

    def edits(self, lang: str) -> str:
        return f"{self.prefix}:trainer:edits:{lang}"

    def edit_outcome(self, edit_id: str) -> str:
        return f"{self.prefix}:trainer:edit:{edit_id}"

    def declarations(self, lang: str) -> str:
        return f"{self.prefix}:trainer:declarations:{lang}"

    def declared(self, lang: str) -> str:
        return f"{self.prefix}:trainer:declared:{lang}"

    @property
    def pinned(self) -> str:
        return f"{self.prefix}:pinned"

    @property
    def profile(self) -> str:
        return f"{self.prefix}:profile"

    @property
    def provisional(self) -> str:
        return f"{self.prefix}:provisional"

    @property
    def to_rescore(self) -> str:
        return f"{self.prefix}:rescore"

    @property
    def wanting_recent(self) -> str:
        return f"{self.prefix}:rescore:recent"

    @property
    def former_to_rescore(self) -> str:
        return f"{self.prefix}:rescore:former"

    @property
    def unread_unlisted(self) -> str:
        return f"{self.prefix}:rescore:unlisted"

    @property
    def unread_of_unknown_language(self) -> str:
        return f"{self.prefix}:rescore:unknown"

    @property
    def being_rescored(self) -> str:
        return f"{self.prefix}:rescore:round"

    @property
    def leading_worker(self) -> str:
        return f"{self.prefix}:events:worker"

    @property
    def audited(self) -> str:
        return f"{self.prefix}:events:audited"

    @property
    def outdated(self) -> str:
        return f"{self.prefix}:events:outdated"

    @property
    def nudges(self) -> str:
        return f"{self.prefix}:events:nudges"

    @property
    def partition_counts(self) -> str:
        return f"{self.prefix}:events:partitions"

    @property
    def holds_text(self) -> str:
        return f"{self.prefix}:events:forgets"

    @property
    def restore_requests(self) -> str:
        return f"{self.prefix}:events:restore"

    @property
    def unsent(self) -> str:
        return f"{self.prefix}:events:unsent"

    @property
    def dashboard(self) -> str:
        return f"{self.prefix}:dashboard"

    @property
    def dashboard_lag(self) -> str:
        return f"{self.prefix}:dashboard:lag"

    def notified(self, recipient: str) -> str:
        return f"{self.prefix}:notified:{recipient}"

    @property
    def identity(self) -> str:
        return f"{self.prefix}:identity"

    @property
    def replicated(self) -> str:
        return f"{self.prefix}:replicated"

    @property
    def token(self) -> str:
        return f"{self.prefix}:token"

    @property
    def workers(self) -> str:
        return f"{self.prefix}:workers"
