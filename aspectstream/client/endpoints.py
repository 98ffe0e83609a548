"""How one command finds the system that another is running."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from aspectstream.errors import CommandError
from aspectstream.files.output import atomic_output

FILE_NAME = "endpoints.json"


class Endpoints(msgspec.Struct, frozen=True):
    kafka: str
    http: str


@contextmanager
def published(endpoints: Endpoints, data_dir: Path) -> Iterator[None]:
    with atomic_output(data_dir / FILE_NAME) as stream:
        stream.write(msgspec.json.encode(endpoints) + b"\n")
    try:
        yield
    finally:
        withdraw(data_dir)


def withdraw(data_dir: Path) -> None:
    (data_dir / FILE_NAME).unlink(missing_ok=True)


def find_endpoints(data_dir: Path, *, flag: str) -> Endpoints:
    """`flag` is the option with which the user could have named the address instead."""
    try:
        return msgspec.json.decode((data_dir / FILE_NAME).read_bytes(), type=Endpoints)
    except (FileNotFoundError, msgspec.DecodeError):
        raise CommandError(
            f"No system is running in {data_dir}. Start one with `aspectstream run`, "
            f"or say where it is with --data-dir or {flag}."
        ) from None
