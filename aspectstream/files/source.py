"""A file's bytes or lines, as often as they are wanted, whether it is plain, gzipped or a pipe."""

import codecs
import gzip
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

import webencodings

from aspectstream.errors import CommandError
from aspectstream.files.rows import MAX_ROW_LENGTH

_CHUNK = 1 << 17
_ENCODINGS = "cp1252, cp1251 or utf-16-le"


@dataclass(frozen=True, kw_only=True)
class SourceFile:
    name: str
    file: IO[bytes]
    encoding: str

    @contextmanager
    def binary(self) -> Iterator[Any]:
        self.file.seek(0)
        is_zipped = self.file.read(2) == b"\x1f\x8b"
        self.file.seek(0)
        try:
            yield gzip.GzipFile(fileobj=self.file, mode="rb") if is_zipped else self.file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise CommandError(f"{self.name} is not a whole gzip file: {error}.") from None

    def chunks(self, errors: str = "strict") -> Iterator[str]:
        encoding, line = webencodings.Encoding(self.encoding, codecs.lookup(self.encoding)), 1
        try:
            with self.binary() as stream:
                for text in webencodings.iter_decode(iter(lambda: stream.read(_CHUNK), b""), encoding, errors)[0]:
                    line += text.count("\n")
                    yield text
        except UnicodeError as error:
            line += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            raise CommandError(f"{self.name}, line {line} is {self.wrong_encoding}.") from None

    def lines(self, errors: str = "strict") -> Iterator[tuple[int, str]]:
        """Numbered, and without their ends. A line over the limit comes cut short, and still over it."""
        newlines, number, rest = io.IncrementalNewlineDecoder(None, translate=True), 1, ""
        for chunk in self.chunks(errors):
            text, ended, rest = (rest[: MAX_ROW_LENGTH + 1] + newlines.decode(chunk)).rpartition("\n")
            count = text.count("\n") + len(ended)
            # A spreadsheet may save a million empty rows. A whole chunk of them is inside no review.
            if count and (count < 100 or text.strip(",;|\t \n")):
                yield from enumerate(text.split("\n"), number)
            number += count
        yield number, rest

    @property
    def wrong_encoding(self) -> str:
        return f"not text in {self.encoding.upper()}. Save the file as UTF-8, or give --encoding, such as {_ENCODINGS}"


@contextmanager
def open_source(path: Path, encoding: str) -> Iterator[SourceFile]:
    try:
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise CommandError(f"There is no --encoding {encoding}. Try utf-8, {_ENCODINGS}.") from None
    is_input = path == Path("-")
    with sys.stdin.buffer if is_input else path.open("rb") as stream, seekable(stream) as file:
        yield SourceFile(name="standard input" if is_input else str(path), file=file, encoding=encoding)


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A file as it is, or a copy of what a pipe or gzip gives."""
    if isinstance(stream, io.BufferedReader | io.BufferedRandom) and stream.seekable() and not stream.tell():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        yield copy
