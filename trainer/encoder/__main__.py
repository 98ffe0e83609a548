"""python -m trainer.encoder DATA FOLDER LANG...: build the encoders of some languages, English before the others."""

import logging
import sys
from pathlib import Path

from models.cache import cache_dir
from models.process import tune_process

tune_process()

from trainer.encoder.build import build_encoder  # noqa: E402
from trainer.encoder.translation import Translator  # noqa: E402

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
(data, folder), langs = map(Path, sys.argv[1:3]), sys.argv[3:]
(work := cache_dir() / "encoder-build").mkdir(parents=True, exist_ok=True)
if "en" in langs:
    build_encoder(data, work, folder / "en.npz")
if others := [lang for lang in langs if lang != "en"]:
    translator = Translator(data, work, folder / "en.npz")
    for lang in others:
        translator.build(lang, folder / f"{lang}.npz")
