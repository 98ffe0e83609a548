"""A file's bytes or lines, as often as they are wanted, whether it is plain, gzipped or a pipe."""

import codecs
import gzip
import hashlib
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from aspectstream.errors import CommandError

STANDARD_INPUT = Path("-")
MAX_ROW_LENGTH = 2_000_000  # characters


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    path: Path
    digest: str
    zipped: bool
    encoding: str
    copy: IO[bytes] | None = None  # a temporary file at `path`, which lasts as long as this does

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def binary(self) -> Iterator[Any]:
        try:
            with gzip.open(self.path) if self.zipped else self.path.open("rb") as stream:
                yield stream
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise CommandError(f"{self.name} is not a whole gzip file: {error}.") from None

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        """Bytes that do not decode become surrogates, so that `is_decoded` can place them."""
        try:
            with self.binary() as stream:
                yield io.TextIOWrapper(stream, self.encoding, errors="surrogateescape")
        except UnicodeError:
            raise CommandError(f"{self.name} is {self.wrong_encoding}.") from None

    def lines(self) -> Iterator[str]:
        """A line over the limit comes cut short, and still over it."""
        with self.text() as stream:
            while line := stream.readline(MAX_ROW_LENGTH + 1):
                yield line
                while line and not line.endswith("\n"):
                    line = stream.readline(MAX_ROW_LENGTH)

    def decoded_lines(self) -> Iterator[str]:
        for number, line in enumerate(self.lines(), 1):
            if not is_decoded(line):
                raise CommandError(f"{self.name}, line {number} is {self.wrong_encoding}.")
            yield line

    @property
    def wrong_encoding(self) -> str:
        name = self.encoding.removesuffix("-sig").upper()
        return f"not text in {name}. Save the file as UTF-8, or give --encoding, such as cp1252, cp1251 or utf-16"

    def unzipped(self) -> "Source":
        """For formats that are read by seeking."""
        if not self.zipped:
            return self
        with self.binary() as stream:
            copy = _copy(stream)
        return Source(
            name=self.name, path=Path(copy.name), digest=self.digest, zipped=False, encoding=self.encoding, copy=copy
        )


def is_decoded(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def open_source(path: Path, encoding: str) -> Source:
    try:
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise CommandError(f"There is no --encoding {encoding}. Try utf-8, cp1252, cp1251 or utf-16.") from None
    name, copy = str(path), None
    if path == STANDARD_INPUT:
        name, copy = "standard input", _copy(sys.stdin.buffer)
    elif not path.is_file():
        with path.open("rb") as pipe:
            copy = _copy(pipe)
    path = Path(copy.name) if copy else path
    with path.open("rb") as stream:
        zipped = stream.peek(2).startswith(b"\x1f\x8b")
        digest = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    return Source(name=name, path=path, digest=digest, zipped=zipped, encoding=encoding, copy=copy)


def _copy(stream: IO[bytes]) -> IO[bytes]:
    copy = tempfile.NamedTemporaryFile(prefix="aspectstream-")  # noqa: SIM115 - the Source keeps it
    shutil.copyfileobj(stream, copy)
    copy.flush()
    return copy
