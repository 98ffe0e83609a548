"""The DuckDB file: one writer, any number of readers, and the rewriting that takes deleted text out of it."""

import os
import pickle
import re
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from dashboard.transaction import Transaction, as_bits, in_bits
from dashboard.upgrades import UPGRADES, script

FORMAT = 3

_SETTINGS: dict[str, str | int | float | list[str]] = {
    "threads": 1,  # a query runs on its caller's thread, so requests still use several cores
    "memory_limit": "600MB",
    "perfect_ht_threshold": 16,  # bits: enough for months, aspects and polarities together
    "zstd_min_string_length": 2**31,  # never: to read one long text, DuckDB would unpack up to 2,048
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_ROW_GROUP = 32_768  # a checkpoint writes the last group of each table again, and holds up the writer meanwhile
_MOST_MISSED_BYTES = 100_000_000
_BRIEF_SECONDS = 0.5
_DAMAGE = re.compile("corrupt|not a valid DuckDB database|could not read enough bytes|replaying WAL", re.IGNORECASE)
_REMEDY = "Move it away, and the dashboard builds a new one from the events."


class StoreError(Exception):
    """The file cannot be used. The message says why and what to do."""


class StoreBusyError(StoreError):
    """Another process has the file open."""


class StoreDamagedError(StoreError):
    """The file fails its checksums, or is not one of DuckDB's."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path, self._fresh_path = path, Path(f"{path}.new")
        self._writing, self._rewriting, self._doorway = threading.Lock(), threading.Lock(), threading.Condition()
        self._open: dict[Transaction, float] = {}  # and when each began
        self._is_swapping = self._is_closed = False
        self._missed: deque[bytes] | None = None  # the writes that the file which is being made still lacks
        # DuckDB's own lock would lapse while one file is swapped for another.
        self._lock = FileLock(f"{path}.lock", blocking=False, thread_local=False)
        self._root = duckdb.connect(config={**_SETTINGS, "temp_directory": f"{path}.tmp"})
        try:
            self._open_file()
        except BaseException:
            self.close()
            raise

    def _open_file(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()
            shutil.rmtree(f"{self.path}.tmp", ignore_errors=True)
            self._drop_fresh()
            if self.path.exists():
                self._attach(self.path, "facts")
            else:
                self._make_fresh()
                self._swap()
            with self.reading() as reading:
                found = reading.note("format")
            while found in UPGRADES:
                self._upgrade(found)
                found += 1
        except Timeout:
            raise StoreBusyError(f"Another process has {self.path} open, and only one at a time may.") from None
        except OSError as error:
            raise StoreError(f"Cannot open {self.path}: {error}.") from None
        except duckdb.Error as error:
            if "Could not set lock" in str(error):
                raise StoreBusyError(f"Another process has {self.path} open: {error}") from None
            self._raise_if_damaged(error)
            raise StoreError(f"Cannot open {self.path} as the dashboard's file: {error}\n{_REMEDY}") from None
        if found != FORMAT:
            raise StoreError(f"{self.path} has format {found}, and this release reads {FORMAT}. {_REMEDY}")

    def _upgrade(self, found: int) -> None:
        with self._transaction("facts") as upgrading:
            UPGRADES[found](upgrading)
            upgrading.set_note("format", found + 1)
        self._root.execute("CHECKPOINT facts")

    def _raise_if_damaged(self, error: duckdb.Error) -> None:
        if isinstance(error, duckdb.SerializationException) or _DAMAGE.search(str(error)):
            raise StoreDamagedError(f"{self.path} is damaged: {error}\n{_REMEDY}") from None

    def close(self) -> None:
        with self._writing, self._doorway:
            self._is_closed = True
            for transaction in self._open:
                transaction.cancel()
            self._doorway.wait_for(lambda: not self._open)
        with self._rewriting:
            self._root.close()
            self._lock.release()

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._transaction("facts") as transaction:
            yield transaction

    def write(self, change: Callable[..., None], *arguments: object) -> None:
        """Calls `change(transaction, *arguments)`, and again on the new file if a rewrite is under way."""
        if (missed := self._missed) and sum(map(len, missed.copy())) > _MOST_MISSED_BYTES:
            with self._rewriting:  # A backfill waits for the rewrite, which could otherwise never catch up.
                pass
        with self._writing:
            with self._transaction("facts") as transaction:
                change(transaction, *arguments)
            if self._missed is not None:
                self._missed.append(pickle.dumps((change, arguments)))  # a quarter of the objects' size

    def rewrite(self) -> None:
        """DuckDB only marks a row as deleted, and does not wipe the blocks that it frees. A copy has neither."""
        with self._rewriting:
            if self._is_closed:
                return
            try:
                self._make_fresh()
                self._copy()
                while not self._try_swap():
                    time.sleep(_BRIEF_SECONDS)
            except duckdb.InterruptException:
                pass
            finally:
                self._missed = None
                self._drop_fresh()

    def _copy(self) -> None:
        with self._transaction("fresh") as copying:
            with self._writing:
                # The first read settles which state is copied.
                copying.rows("SELECT count(*) FROM facts.reviews")
                self._missed = deque()
            copying.sql("DELETE FROM notes")
            for table in copying.values("SHOW TABLES"):
                if not table.endswith("postings"):
                    copying.sql(f"INSERT INTO {table} FROM facts.{table}")
            alive = copying.mask("SELECT number FROM reviews")
            for table in ("postings", "new_postings"):
                copying.sql(
                    f"""INSERT INTO {table}
                    SELECT word, list_filter(numbers, lambda number: {in_bits("$alive")}) AS kept
                    FROM facts.{table} WHERE kept != []""",
                    alive=as_bits(alive),
                )
            copying.set_note("holds_deleted_text", False)

    def _try_swap(self) -> bool:
        """Holds up the others only for a moment, so it gives way to a long read such as an export."""
        self._catch_up()
        with self._doorway:
            if self._is_closed:
                return True
            if any(time.monotonic() - began > _BRIEF_SECONDS for began in self._open.values()):
                return False
        with self._writing:
            self._catch_up()
            with self._doorway:
                self._is_swapping = True
                try:
                    if is_quiet := self._doorway.wait_for(lambda: not self._open, _BRIEF_SECONDS):
                        self._swap()
                        self._missed = None
                    return is_quiet
                finally:
                    self._is_swapping = False
                    self._doorway.notify_all()

    def _catch_up(self) -> None:
        # A bounded number, or a writer that is as quick as this would never let it end.
        for _ in range(len(missed := self._missed or deque())):
            change, arguments = pickle.loads(missed.popleft())
            with self._transaction("fresh") as transaction:
                change(transaction, *arguments)

    def _swap(self) -> None:
        """Neither file has a log when the name moves, so a crash at any point leaves one of them whole."""
        self._root.execute("CHECKPOINT fresh; DETACH fresh; DETACH DATABASE IF EXISTS facts")
        try:
            Path(f"{self.path}.wal").unlink(missing_ok=True)
            self._fresh_path.replace(self.path)
            folder = os.open(self.path.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)
        finally:
            self._attach(self.path, "facts")

    def _make_fresh(self) -> None:
        self._attach(self._fresh_path, "fresh")
        self._fresh_path.chmod(0o600)
        with self._transaction("fresh") as making:
            making.sql(script("schema.sql"))
            making.set_note("format", FORMAT)

    def _drop_fresh(self) -> None:
        try:
            self._root.execute("DETACH DATABASE IF EXISTS fresh")
        finally:
            for leftover in (self._fresh_path, Path(f"{self._fresh_path}.wal")):
                leftover.unlink(missing_ok=True)

    def _attach(self, path: Path, name: str) -> None:
        literal = str(path.absolute()).replace("'", "''")  # ATTACH takes no parameter
        self._root.execute(f"ATTACH '{literal}' AS {name} (TYPE duckdb, ROW_GROUP_SIZE {_ROW_GROUP})")

    @contextmanager
    def _transaction(self, name: str) -> Iterator[Transaction]:
        with self._doorway:
            self._doorway.wait_for(lambda: not self._is_swapping)
            if self._is_closed:
                raise duckdb.InterruptException("the dashboard's file is closed")
            transaction = Transaction(cursor := self._root.cursor())
            self._open[transaction] = time.monotonic()
        try:
            cursor.execute(f"USE {name}; BEGIN")
            yield transaction
            cursor.commit()
        except (duckdb.OperationalError, duckdb.FatalException) as error:
            self._raise_if_damaged(error)
            raise
        finally:
            with self._doorway:
                del self._open[transaction]
                cursor.close()  # which takes back what is not committed
                self._doorway.notify_all()
