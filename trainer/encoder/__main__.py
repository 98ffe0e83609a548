"""python -m trainer.encoder DATA LANG OUT: build a language's encoder."""

import logging
import sys
from pathlib import Path

from models.cache import cache_dir
from models.process import tune_process

tune_process()

from trainer.encoder.build import build_encoder  # noqa: E402

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
data, lang, out = sys.argv[1:]
build_encoder(Path(data), cache_dir() / "encoder-build", lang, Path(out))
