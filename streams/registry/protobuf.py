"""Protobuf into plain values, with no generated classes."""

import re
import subprocess
import sys
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import grpc_tools
from confluent_kafka.schema_registry.common.protobuf import _init_pool
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass

from models.review import InvalidReviewError
from streams.registry.client import WriterSchema

_OWN_NAME = "aspectstream-writer.proto"
_WITH_A_JSON_FORM = {f"google/protobuf/{name}.proto" for name in ("timestamp", "duration", "struct", "field_mask")}


def decoder(writer: WriterSchema) -> Callable[[BytesIO], Any]:
    pool = DescriptorPool()
    # Google's and Confluent's own types, which a schema imports without a reference.
    _init_pool(pool)
    messages = _add(_OWN_NAME, writer, pool).message_type
    package = pool.FindFileByName(_OWN_NAME).package

    def decode(payload: BytesIO) -> Any:
        names, choices = [package] if package else [], messages
        for index in _message_path(payload):
            names.append(choices[index].name)
            choices = choices[index].nested_type
        return _plain(GetMessageClass(pool.FindMessageTypeByName(".".join(names))).FromString(payload.read()))

    return decode


def _message_path(payload: BytesIO) -> list[int]:
    """Which of the schema's messages follows: a count, then an index for each level. None is short for the first."""

    def small_number() -> int:
        low = payload.read(1)[0]
        zigzag = low if low < 128 else low - 128 + 128 * payload.read(1)[0]
        if zigzag % 2 or zigzag >= 2**14:
            raise InvalidReviewError("it names no message of the schema")
        return zigzag // 2

    return [small_number() for _ in range(small_number())] or [0]


def _add(name: str, writer: WriterSchema, pool: Any) -> Any:
    for imported, reference in writer.references.items():
        try:
            pool.FindFileByName(imported)
        except KeyError:
            _add(imported, reference, pool)
    # Some registries give the compiled form when they are asked to, and the others the source.
    is_compiled = re.fullmatch(r"[A-Za-z0-9+/=]+", writer.text)
    file = FileDescriptorProto.FromString(b64decode(writer.text)) if is_compiled else _compile(writer.text, pool)
    file.name = name
    pool.Add(file)
    return file


def _compile(source: str, pool: Any) -> Any:
    """Imports come from the pool, so no name from the registry is taken for a path."""
    imported: dict[str, Any] = {}

    def gather(file: Any) -> None:
        if file.name not in imported:
            imported[file.name] = FileDescriptorProto.FromString(file.serialized_pb)
            for each in file.dependencies:
                gather(each)

    for name in re.findall(r"""\bimport\s*(?:public|weak)?\s*["']([^"']+)""", source):
        with suppress(KeyError):  # It is in a comment, or else the compiler reports it.
            gather(pool.FindFileByName(name))
    with TemporaryDirectory() as scratch:
        Path(scratch, _OWN_NAME).write_text(source, encoding="utf-8")
        Path(scratch, "in").write_bytes(FileDescriptorSet(file=imported.values()).SerializeToString())
        compiler = [sys.executable, "-P", "-m", f"{grpc_tools.__name__}.protoc"]
        arguments = ["-I.", "--descriptor_set_in=in", "--descriptor_set_out=out", _OWN_NAME]
        result = subprocess.run([*compiler, *arguments], cwd=scratch, capture_output=True, text=True, errors="replace")
        if result.returncode < 0:
            raise ChildProcessError(f"The Protobuf compiler was ended by signal {-result.returncode}")
        if result.returncode:
            raise InvalidReviewError(f"it does not compile: {result.stderr.strip()[:300]}")
        return FileDescriptorSet.FromString(Path(scratch, "out").read_bytes()).file[0]


def _plain(message: Any) -> Any:
    """Protobuf's own JSON would give 64-bit numbers as strings, and could not be mapped as ratings or times."""
    kind = message.DESCRIPTOR
    if kind.file.name in _WITH_A_JSON_FORM:
        return MessageToDict(message)
    if kind.file.name == "google/protobuf/wrappers.proto":
        return message.value
    return {
        field.name: _field(field, getattr(message, field.name))
        for field in kind.fields
        if not field.has_presence or message.HasField(field.name)
    }


def _field(field: Any, value: Any) -> Any:
    if field.message_type and field.message_type.GetOptions().map_entry:
        inner = field.message_type.fields_by_name["value"]
        return {str(key): _single(inner, value[key]) for key in sorted(value)}
    return [_single(field, each) for each in value] if field.is_repeated else _single(field, value)


def _single(field: Any, value: Any) -> Any:
    if field.message_type:
        return _plain(value)
    if field.enum_type and (known := field.enum_type.values_by_number.get(value)):
        return known.name
    if field.type == field.TYPE_STRING and isinstance(value, bytes):
        raise InvalidReviewError(f"its field {field.name} is not UTF-8")
    return value
