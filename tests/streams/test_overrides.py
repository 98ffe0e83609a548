"""What streams/kafka/overrides relies on in Faust and aiokafka. After an upgrade, a failure names what has moved."""

import ast
import gzip
import inspect
import re
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules, resolve_name

import pytest
from aiokafka import TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy

import streams
from streams.kafka import overrides
from streams.kafka.overrides import header_names

FAUST = "faust.transport.drivers.aiokafka"
PACKAGE = Path(overrides.__file__).parent

# Methods that are replaced, with their parameters.
METHODS = {
    f"{FAUST}:AIOKafkaConsumerThread": {
        "_create_worker_consumer": "transport",
        "_fetch_records": "consumer active_partitions timeout max_records",
        "on_thread_stop": "",
    },
    f"{FAUST}:Consumer": {
        "_new_consumer_thread": "",
        "_new_offset": "tp",
        "_add_gap": "tp offset_from offset_to",
        "_filter_tps_with_pending_acks": "topics",
        "seek_to_committed": "",
        "ack": "message",
        "verify_event_path": "now tp",
    },
    "faust:App": {"_new_transport": "", "_create_directories": ""},
    "faust:Monitor": {"on_message_in": "tp offset message", "on_stream_event_in": "tp offset stream event"},
    "aiokafka.client:AIOKafkaClient": {"send": "node_id request group"},
    "aiokafka.conn:OAuthAuthenticator": {"step": "payload"},
    "aiokafka.consumer.subscription_state:TopicPartitionState": {"await_reset": "strategy", "reset_to": "position"},
    "aiokafka.producer.message_accumulator:MessageAccumulator": {"drain_by_nodes": "ignore_nodes muted_partitions"},
    "aiokafka.record.memory_records:_MemoryRecordsPy": {"next_batch": "_min_slice _magic_offset"},
}
# Attributes that are read or set.
ATTRIBUTES = {
    f"{FAUST}:Consumer": "_thread _acked _acked_index _committed_offset _read_offset",
    "aiokafka:AIOKafkaConsumer": "_client _subscription _fetch_max_wait_ms _isolation_level",
    "aiokafka:AIOKafkaProducer": "_message_accumulator _metadata",
    "aiokafka.producer.message_accumulator:MessageAccumulator": "_batches",
    "aiokafka.producer.message_accumulator:MessageBatch": "_builder",
    "aiokafka.protocol.produce:ProduceRequest": "_topics",
    "aiokafka.record.default_records:_DefaultRecordBatchPy": "_buffer",
    "aiokafka.record.memory_records:_MemoryRecordsPy": "_next_slice",
}
# Classes that are replaced in the module of their user, which must go on making them by that name.
REPLACED = {
    "aiokafka.conn:AIOKafkaConnection": "OAuthAuthenticator",
    "aiokafka.consumer.fetcher:Fetcher": "MemoryRecords",
    "aiokafka.consumer.subscription_state:Assignment": "TopicPartitionState",
}


def source_of(owner):
    bases = resolve_name(owner).__mro__
    return "".join(inspect.getsource(each) for each in bases if each.__module__.startswith(("faust", "aiokafka")))


def private_names(path, *, of_self):
    """Attributes, methods and imported names with one leading underscore."""
    found = set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Attribute) and (of_self or ast.unparse(node.value) != "self"):
            found.add(node.attr)
        elif isinstance(node, ast.ImportFrom):
            found.update(each.name for each in node.names)
        elif isinstance(node, ast.ClassDef) and of_self:
            found.update(each.name for each in node.body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef))
    return {name for name in found if re.match("_[^_]", name)}


@pytest.mark.parametrize(("owner", "name"), [(owner, name) for owner in METHODS for name in METHODS[owner]])
def test_replaced_method_is_still_there_with_the_same_parameters(owner, name):
    _, *parameters = inspect.signature(getattr(resolve_name(owner), name)).parameters
    assert parameters == METHODS[owner][name].split()


@pytest.mark.parametrize(
    ("owner", "name"), [(owner, name) for owner in ATTRIBUTES for name in ATTRIBUTES[owner].split()]
)
def test_private_attribute_is_still_used_by_its_class(owner, name):
    assert len(re.findall(rf"self\.{name}\b", source_of(owner))) > 1


@pytest.mark.parametrize(("user", "name"), REPLACED.items())
def test_replaced_class_is_still_made_by_that_name(user, name):
    assert re.search(rf"(?<![\w.]){name}\(", source_of(user))


def test_fetcher_asks_nothing_of_a_batch_that_ours_lacks():
    asked = set(re.findall(r"(?<!\.)\bnext_batch\.(\w+)", inspect.getsource(fetcher.PartitionRecords)))
    assert asked and asked <= set(dir(header_names._Batches(batch_of("name")).next_batch()))


def test_every_private_name_that_the_overrides_use_is_listed():
    listed = {name for table in (METHODS, ATTRIBUTES) for name in re.findall(r"\w+", str(table))}
    assert set().union(*(private_names(path, of_self=True) for path in PACKAGE.glob("*.py"))) <= listed
    for module in iter_modules([str(PACKAGE)]):
        import_module(f"{overrides.__name__}.{module.name}")


def test_no_other_module_that_uses_the_libraries_has_a_private_name_of_anyones():
    others = (path for path in Path(streams.__file__).parent.rglob("*.py") if path.parent != PACKAGE)
    users = [path for path in others if re.search(r"^(from|import) (faust|mode|aiokafka)\b", path.read_text(), re.M)]
    assert {path.name: private_names(path, of_self=False) for path in users} == {path.name: set() for path in users}


class Latin1(str):
    def encode(self, *_):
        return super().encode("latin-1")


def batch_of(*names, codec=0):
    builder = _DefaultRecordBatchBuilderPy(2, codec, 0, -1, -1, 0, 2**14)
    for offset, name in enumerate(names):
        builder.append(offset, timestamp=1, key=None, value=50 * b"soup ", headers=[(Latin1(name), b"")])
    return bytes(builder.build())


def names_in(raw):
    records = fetcher.PartitionRecords(TopicPartition("t", 0), header_names._Batches(raw), [], 0, None, None, True, 1)
    return [record.headers[0][0] for record in records]


@pytest.mark.parametrize("codec", [0, 1], ids=["plain", "gzip"])
def test_records_around_a_header_name_that_is_not_utf8_are_each_read_once(codec):
    assert names_in(batch_of("before", "café", "after", codec=codec)) == ["before", "caf\ufffd", "after"]


def test_ordinary_batch_is_decompressed_once(monkeypatch):
    opened, open_gzip = [], gzip.GzipFile
    raw = batch_of("one", "two", codec=1)
    monkeypatch.setattr(gzip, "GzipFile", lambda *args, **options: opened.append(1) or open_gzip(*args, **options))
    assert (names_in(raw), len(opened)) == (["one", "two"], 1)
