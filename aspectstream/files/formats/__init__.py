"""Each format as a `Table`. A format's library is imported only when that format is read."""

import re
from itertools import islice

from aspectstream.errors import CommandError
from aspectstream.files.formats.delimited import looks_delimited, read_delimited
from aspectstream.files.formats.plain import read_plain
from aspectstream.files.options import Format, ReadOptions
from aspectstream.files.rows import Table
from aspectstream.files.source import Source

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARCHIVES = (".7z", ".bz2", ".rar", ".tar", ".tgz", ".xz", ".zst")
_BY_SUFFIX: dict[str, Format] = {".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json"}
_OPENS_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[{"\]])')
_OPENS_MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html|%PDF|\{\\rtf)", re.IGNORECASE)


def read_table(source: Source, options: ReadOptions) -> Table:
    """Content counts for more than the name: files are renamed, and a pipe has no name."""
    with source.binary() as stream:
        magic = stream.read(4)
    if magic in _WORKBOOK_MAGIC:
        from aspectstream.files.formats.workbook import read_workbook

        return read_workbook(source.unzipped(), options)
    if magic == b"PAR1":
        from aspectstream.files.formats.parquet import read_parquet

        return read_parquet(source.unzipped())
    if source.suffix in _ARCHIVES:
        raise CommandError(f"{source.name} is an archive. Unpack it first: only gzip is read as it is.")
    match options.format or _text_format(source, options):
        case "json":
            from aspectstream.files.formats.json_records import read_json

            return read_json(source)
        case "csv":
            return read_delimited(source, options)
        case "text":
            return read_plain(source)


def _text_format(source: Source, options: ReadOptions) -> Format:
    opening = "".join(line[:200] for line in islice(source.lines(), 20))
    if 4 * opening.count("\0") > len(opening):  # UTF-16 without its mark is valid UTF-8.
        raise CommandError(f"{source.name} is {source.wrong_encoding}.")
    if _OPENS_JSON.match(opening):
        return "json"
    if _OPENS_MARKUP.match(opening) or source.suffix in (".xlsx", ".xls", ".ods", ".parquet"):
        raise CommandError(
            f"{source.name} is {'not' if opening else 'empty, so it is not'} a whole file of a kind that can be read: "
            "CSV, JSON, JSON Lines, xlsx, Parquet or plain text. Export it again, or name its kind with --format."
        )
    return _BY_SUFFIX.get(source.suffix) or ("csv" if looks_delimited(source, options) else "text")
