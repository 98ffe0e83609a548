"""python -m trainer.reader DATA NAME OUT: build the reader `en` or `multilingual`. Run it again to resume."""

import logging
import sys
from pathlib import Path

from models.cache import cache_dir
from models.process import tune_process

tune_process()  # two threads on a busy machine wait for each other, and are slower than one

from trainer.reader.build import build_reader  # noqa: E402
from trainer.reader.syllabus import SYLLABUSES  # noqa: E402

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
data, name, out = sys.argv[1:]
build_reader(SYLLABUSES[name](Path(data)), cache_dir() / "reader-build" / name, Path(out))
