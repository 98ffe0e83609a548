"""CSV in which no cell is taken for a formula."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet that expects another separator also starts a cell after a comma, a semicolon, a tab or a line break.
_FORMULA = re.compile(r"""(?:^|(?<=[,;\t\r\n]))(?="{0,8}[=+\-@＝＋－＠])|^(?=[\s\x00-\x1f])""")


def csv_bytes(rows: Iterable[Iterable[object]], separator: str = ",") -> bytes:
    """Excel reads them as UTF-8 only in a file that starts with `codecs.BOM_UTF8`."""
    defused = ([_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(defused)
    return text.getvalue().encode()
