"""Other people's producers. Avro is written by Apache's library, Protobuf by classes that protoc generates."""

import importlib.util
import json
import struct
import subprocess
import sys
import uuid
from io import BytesIO

import avro.io
import avro.name
import avro.schema

from tests.streams.registry import request


def register(registry, text, kind, *, subject=None, references=None):
    """Returns what goes before a payload. `references` are names to subjects."""
    listed = [{"name": name, "subject": each, "version": 1} for name, each in (references or {}).items()]
    body = json.dumps({"schema": text, "schemaType": kind, "references": listed}).encode()
    status, answer = request(f"{registry}/subjects/{subject or uuid.uuid4().hex}/versions", body)
    assert status == 200, answer
    return struct.pack(">bI", 0, json.loads(answer)["id"])


def avro_record(name, **fields):
    return {"type": "record", "name": name, "fields": [{"name": each, "type": kind} for each, kind in fields.items()]}


def avro_producer(registry, schema, *, subject=None, using=()):
    """A function from a value to its framed bytes. The schemas that it is `using` are registered apart."""
    names, references = avro.name.Names(), {each["name"]: uuid.uuid4().hex for each in using}
    for each in using:
        register(registry, json.dumps(each), "AVRO", subject=references[each["name"]])
        avro.schema.make_avsc_object(each, names)
    prefix = register(registry, json.dumps(schema), "AVRO", subject=subject, references=references)
    writer = avro.io.DatumWriter(avro.schema.make_avsc_object(schema, names))

    def produce(value):
        writer.write(value, avro.io.BinaryEncoder(written := BytesIO()))
        return prefix + written.getvalue()

    return produce


def read_avro(registry, framed, *, reader=None):
    writer = json.loads(request(f"{registry}/schemas/ids/{int.from_bytes(framed[1:5])}")[1])["schema"]
    datum = avro.io.DatumReader(avro.schema.parse(writer), reader and avro.schema.parse(reader))
    return datum.read(avro.io.BinaryDecoder(BytesIO(framed[5:])))


def generated(folder, **sources):
    """The module that protoc makes of the last of these files."""
    for name, source in sources.items():
        (folder / f"{name}.proto").write_text(source)
    files = [f"{name}.proto" for name in sources]
    subprocess.run(
        [sys.executable, "-P", "-m", "grpc_tools.protoc", "-I.", "--python_out=.", *files], cwd=folder, check=True
    )
    for name in sources:
        spec = importlib.util.spec_from_file_location(f"{name}_pb2", folder / f"{name}_pb2.py")
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return module


FIELDS = {"id": "no", "text": "body"}
FIRST = avro_record("Feedback", no="long", body="string")
SECOND = {**FIRST, "fields": [*FIRST["fields"], {"name": "rating", "type": ["null", "int"], "default": None}]}
UNKNOWN = struct.pack(">bI", 0, 999_999)
