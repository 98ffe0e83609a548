"""Writes measured tables into the docs, between a pair of comments that name each."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from filelock import FileLock

from models.cache import cache_dir

DOCS = Path(__file__).parent.parent / "docs"


def write_table(page: str, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [f"| {' | '.join(map(str, row))} |" for row in [header, *rows]]
    table = "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])
    print(f"\n{name}\n{table}", flush=True)
    path, block = DOCS / page, re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    with FileLock(cache_dir() / "docs.lock"):  # parts may be run side by side
        text, found = block.subn(lambda match: f"{match[1]}{table}\n{match[2]}", path.read_text("utf-8"))
        if not found:
            raise LookupError(f"{path} has no place for the table {name!r}")
        path.write_text(text, "utf-8")


def write_columns(page: str, name: str, corner: str, columns: dict[str, dict[str, str]]) -> None:
    """Each column's title, to its cells by the title of their row."""
    rows = [[row, *(column[row] for column in columns.values())] for row in next(iter(columns.values()))]
    write_table(page, name, [corner, *columns], rows)
