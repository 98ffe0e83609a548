"""python -m trainer.starter DATA LANG OUT: build a starter."""

import logging
import sys
from pathlib import Path

from trainer.starter.sources import build_from_data

logging.basicConfig(level=logging.INFO, format="%(message)s")
data, lang, out = sys.argv[1:]
Path(out).write_bytes(build_from_data(Path(data), lang).to_bytes())
