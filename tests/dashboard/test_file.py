import random
import subprocess
import sys
import threading
import time

import duckdb
import msgspec
import pytest
from msgspec.structs import replace

from dashboard import database, search
from dashboard.records import Removal, read_record
from dashboard.store import Store, StoreBusyError, StoreDamagedError, StoreError
from models.correction import Correction
from models.event import Revision
from tests.dashboard.events import ask, event, ids, profile

GOOD = msgspec.to_builtins(event("r", "a1+", at=1))
OPINION = GOOD["opinions"][0]


@pytest.mark.parametrize(
    "fields",
    [
        {"schema": 2},
        {"id": ""},
        {"rating": 10**30},
        {"sentences": []},
        {"meta": {"deep": msgspec.Raw(b"[" * 600 + b"]" * 600)}},
        {"opinions": [OPINION | {"target": {"text": "", "start": 0, "end": 2**40}}]},
        {"opinions": [OPINION | {"polarity": "mixed"}]},
        {"revision": {"timestamp": 2**63, "partition": 0, "offset": 0}},
        {"text": None, "deleted": False},
    ],
)
def test_event_that_contradicts_itself_is_not_read(fields):
    assert read_record(msgspec.json.encode(GOOD))
    assert read_record(msgspec.json.encode(GOOD | fields)) is None


@pytest.mark.parametrize(
    "value", [b"", b"\xff", b"[]", b'{"text": "a review"}', b'{"meta":' * 10**5, b'{"id": "\\ud800"}'], ids=len
)
def test_foreign_record_is_not_read(value):
    assert read_record(value, key=b"r") is None


def test_tombstone_needs_a_key_and_a_readable_revision():
    assert read_record(None, key=b"r") == read_record(b'{"id": "r", "deleted": true}') == Removal("r")
    assert not any([read_record(None), read_record(None, key=b"\xff"), read_record(None, key=b"r", revision=b"7")])


def test_odd_but_valid_events_are_stored_and_come_back_as_they_were(store):
    meta = {"": 1, "big": 10**40, "nul\0": "\0", "deep": [[{"a": None}]], "$lang": "$item"}
    odd = event("'; --\0$id", "a1+", item="\0", time="soon", lead="\0👍 ", meta=meta, at=2**63 - 1)
    store.add([read_record(msgspec.json.encode(odd)), event("empty", "", time="2099-12-31T23:59:59.9")])
    review = ask(store, "review", id=odd.id)
    assert (review["text"], review["meta"], review["time"]) == (odd.text, meta, None)
    assert ids(store, where=["$lang:$item"], item="\0", q="👍") == [odd.id]
    assert ask(store, "quotes", aspect="a1")["quotes"][0]["text"] == odd.text


def test_long_reviews_are_quick_to_fetch_one_by_one(store):
    noise = random.Random(1).randbytes
    store.add([event(str(at), "a1+", meta={"html": noise(10_000).hex()}) for at in range(600)])
    store.add([Removal("0")])
    store.tidy(now=True)  # which compresses them
    start = time.process_time()
    assert len(ask(store, "reviews", limit=200)["reviews"]) == 200
    assert time.process_time() - start < 0.4


def test_deletion_and_positions_outlast_a_restart_so_a_replay_brings_nothing_back(tmp_path):
    with Store(tmp_path / "file") as store:
        store.serve([profile()])
        store.add([event("r", "a1+", at=1), Removal("r", Revision(2, 0, 0))], positions={"t:0": 2, "t:1": 5})
        store.add([], positions={"t:0": 3})
    with Store(tmp_path / "file") as store:
        store.add([event("r", "a1+", at=1)])
        assert (ids(store), store.positions()) == ([], {"t:0": 3, "t:1": 5})
        store.add([event("r", "a1+", at=3)])
        assert (ids(store), ask(store, "left-out")["deleted"]) == (["r"], 0)


def test_batch_that_fails_leaves_neither_reviews_nor_positions(store):
    with pytest.raises(IndexError):
        store.add([Removal("a"), replace(event("b", "a1+"), sentences=[])], positions={"t:0": 2})
    assert (ask(store, "left-out")["deleted"], store.positions()) == (0, {})


@pytest.mark.parametrize("merge_at", [1, 10**9])
def test_deleted_and_edited_words_leave_the_bytes_of_the_file(store, monkeypatch, merge_at):
    monkeypatch.setattr(search, "_MERGE_AT_ROWS", merge_at)
    # Compressed text cannot be looked for, and this test could not fail.
    store.write(lambda writing: writing.sql("SET GLOBAL force_compression = 'uncompressed'"))
    secrets = ["deletedword", "editedword", "deletedmeta"]
    doomed = event("a", "a1-", lead="deletedword ", meta={"name": "deletedmeta"})
    store.add([doomed, event("b", "a1+", tail=" editedword"), event("c", "a1+", tail=" keptword")])
    store.set_corrections([replace(Correction.of(doomed, doomed.opinions[0]), polarity="positive")])
    assert not store.tidy()
    store.add([Removal("a"), event("b", "a1+")])
    store.set_corrections([])

    def on_disk():
        content = b"".join(path.read_bytes() for path in store.folder.rglob("*") if path.is_file())
        return [word for word in [*secrets, "keptword"] if word.encode() in content]

    assert ids(store, q="deletedword") == ids(store, q="editedword") == []
    assert on_disk() == [*secrets, "keptword"]
    assert store.tidy()
    assert on_disk() == ["keptword"]
    assert (ids(store), ids(store, q="keptw"), store.tidy(now=True)) == (["b", "c"], ["c"], False)
    store.add([Removal("b")])
    assert (store.tidy(), store.tidy(now=True)) == (False, True)


def test_correction_outlasts_an_old_deletion_that_a_rebuild_reads_before_the_reviews_return(store):
    returned = event("a", "a1-")
    store.set_corrections([replace(Correction.of(returned, returned.opinions[0]), polarity="positive")])
    store.add([Removal("a")])
    store.add([returned])
    assert ids(store, corrected=True) == ["a"]


def test_rewrite_waits_for_a_long_read_and_keeps_what_is_written_meanwhile(store, monkeypatch):
    monkeypatch.setattr(database, "_BRIEF_SECONDS", 0.02)
    store.add([event("a", "a1-"), event("b", "a1-"), event("c", "a1-"), Removal("x")])
    store.add([Removal("a")])
    tidying = threading.Thread(target=store.tidy)
    with store.reading() as reading:
        assert reading.value("SELECT count(*) FROM reviews") == 2
        tidying.start()
        while store._database._missed is None:
            time.sleep(0.01)
        store.add([event("d", "a2-", tail=" late"), Removal("b")], positions={"t:0": 9})
        store.serve([profile(id_map={"a1": "a2"})])
        tidying.join(0.3)
        assert tidying.is_alive() and reading.value("SELECT count(*) FROM reviews") == 2
    tidying.join()
    assert (ids(store), ids(store, q="late"), store.positions()) == (["c", "d"], ["d"], {"t:0": 9})
    assert ask(store, "quotes", aspect="a2")["count"] == 2
    assert store.tidy(now=True), "b was deleted after it had been copied"


WRITER = """
import itertools, pathlib, sys, threading
from dashboard.records import Removal
from dashboard.store import Store
from tests.dashboard.events import event, profile

store = Store(pathlib.Path(sys.argv[1]))
store.serve([profile()])
threading.Thread(target=lambda: [store.tidy(now=True) for _ in itertools.count()], daemon=True).start()
for n in itertools.count(1):
    store.add([event(f"kept{n}", "a1+"), event(f"brief{n}", "a1+"), Removal(f"brief{n - 1}")], positions={"t": n})
    print(n, flush=True)
"""


def test_process_killed_amid_writes_and_rewrites_loses_no_batch(tmp_path):
    with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path / "file"], stdout=subprocess.PIPE) as writer:
        try:
            next(line for line in writer.stdout if line == b"12\n")
            with pytest.raises(StoreBusyError, match="Another process"):
                Store(tmp_path / "file")
        finally:
            writer.kill()
    with Store(tmp_path / "file") as store:
        assert (last := store.positions()["t"]) >= 12
        assert ids(store, q="food") == sorted([f"brief{last}", *(f"kept{n + 1}" for n in range(last))])
    assert not (tmp_path / "file.new").exists()


def test_file_that_cannot_be_used_is_refused_and_left_as_it_is(tmp_path):
    Store(path := tmp_path / "file").close()
    whole = path.read_bytes()
    for damaged in (b"", b"no database" * 2000, whole[:20_000], whole[:12_288] + bytes(len(whole) - 12_288)):
        path.write_bytes(damaged)
        with pytest.raises(StoreDamagedError, match="Move it away"):
            Store(path)
        assert path.read_bytes() == damaged
    path.write_bytes(whole)
    with duckdb.connect(path) as newer:
        newer.execute("UPDATE notes SET value = '4' WHERE name = 'format'")
    with pytest.raises(StoreError, match="has format 4"):
        Store(path)
