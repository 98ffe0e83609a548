"""python -m trainer.starter CORPORA LANG OUT: build a starter from a folder of JSON Lines corpora."""

import logging
import os
import sys
from pathlib import Path

from trainer.starter.sources import build_from_folder

logging.basicConfig(level=logging.INFO, format="%(message)s")
folder, lang, out = sys.argv[1:]
Path(out).write_bytes(build_from_folder(Path(folder), lang, threads=os.cpu_count() or 1).to_bytes())
