"""Where downloads live, and how one gets there whole or not at all."""

import logging
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

log = logging.getLogger(__name__)


class FetchError(RuntimeError):
    """Something needed on first use could not be downloaded."""


def cache_dir() -> Path:
    return Path(os.environ.get("ASPECTSTREAM_CACHE_DIR") or user_cache_path("aspectstream"))


def cached_folder(name: str, fill: Callable[[Path], None], *, doing: str = "Fetching") -> Path:
    """The cache's folder `name`, filled on first use by one process while the others wait."""
    folder = cache_dir() / name
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if not folder.exists():
            log.info("%s %s into %s (first use only)", doing, name, folder.parent)
            staged = Path(scratch, name)
            staged.mkdir()
            fill(staged)
            staged.rename(folder)
    return folder
