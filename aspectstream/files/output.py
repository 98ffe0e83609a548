"""Output that appears whole or not at all."""

import gzip
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO

from aspectstream.errors import CommandError


@contextmanager
def atomic_output(path: Path) -> Iterator[BinaryIO]:
    """A stream that becomes `path` if the block succeeds. Enter it before long work: a bad path then fails early."""
    if path.exists() and not path.is_file():
        raise CommandError(f"Cannot write {path}: it is not a regular file.")
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        stream = draft.open("wb")
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        with stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO | BufferedIOBase]:
    """Standard output, or a file that is gzipped if its name ends in .gz."""
    if path is None or path == Path("-"):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.suffix.lower() == ".gz":
        with atomic_output(path) as stream, gzip.GzipFile(path.name, "wb", 6, stream, mtime=0) as zipped:
            yield zipped
    else:
        with atomic_output(path) as stream:
            yield stream


def refuse_to_overwrite(outputs: Iterable[Path | None], inputs: list[Path]) -> None:
    named = [out for out in outputs if out]
    if len({out.resolve() for out in named}) < len(named):
        raise CommandError(f"{named[0]} is named for two outputs. Give each its own name.")
    for out in named:
        if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
            raise CommandError(f"{out} is also an input. Give the output another name.")
