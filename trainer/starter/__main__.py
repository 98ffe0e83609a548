"""python -m trainer.starter CORPORA LANG SEED OUT: build a starter from a folder of JSON Lines corpora."""

import logging
import os
import sys
from pathlib import Path

from trainer.starter.sources import build_from_folder

logging.basicConfig(level=logging.INFO, format="%(message)s")
folder, lang, seed, out = sys.argv[1:]
Path(out).write_bytes(build_from_folder(Path(folder), lang, threads=os.cpu_count() or 1, seed=int(seed)).to_bytes())
