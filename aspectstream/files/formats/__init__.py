"""Each format as an `InputTable`."""

import re
from pathlib import Path

from aspectstream.errors import CommandError
from aspectstream.files.formats.delimited import read_delimited
from aspectstream.files.formats.json_records import read_json
from aspectstream.files.formats.workbook import read_workbook
from aspectstream.files.options import Format, ReadOptions
from aspectstream.files.rows import InputTable
from aspectstream.files.source import SourceFile

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARCHIVES = (".7z", ".bz2", ".rar", ".tar", ".tgz", ".xz", ".zst")
_BY_SUFFIX: dict[str, Format] = {".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json"}
_OPENS_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[{"\]])')
_OPENS_OTHERWISE = re.compile(r"\s*(<\?xml|<!doctype|<html|%PDF|\{\\rtf)|.?\0", re.IGNORECASE)


def read_table(source: SourceFile, options: ReadOptions) -> InputTable:
    """Content counts for more than the name: files are renamed, and a pipe has no name."""
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    with source.binary() as stream:
        magic = stream.read(4)
    if magic in _WORKBOOK_MAGIC:
        return read_workbook(source, options)
    if magic == b"PAR1":
        from aspectstream.files.formats.parquet import read_parquet

        return read_parquet(source)
    if suffix in _ARCHIVES:
        raise CommandError(f"{source.name} is an archive. Unpack it first: only gzip is read as it is.")
    opening = next(source.chunks("replace"), "")
    if not options.format and (_OPENS_OTHERWISE.match(opening) or suffix in (".xlsx", ".xls", ".ods", ".parquet")):
        raise CommandError(
            f"{source.name} is {'not' if opening else 'empty, so it is not'} a whole file of a kind that can be read: "
            "CSV, JSON, JSON Lines, xlsx, Parquet or plain text. Export it again, or give --format or --encoding."
        )
    format_ = options.format or ("json" if _OPENS_JSON.match(opening) else _BY_SUFFIX.get(suffix))
    return read_json(source) if format_ == "json" else read_delimited(source, options, format_)
