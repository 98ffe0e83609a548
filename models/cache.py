"""Where downloads live, and how one gets there whole or not at all."""

import errno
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
    _check_writable(name)
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if not folder.exists():
            log.info("%s %s into %s (first use only)", doing, name, folder.parent)
            staged = Path(scratch, name)
            staged.mkdir()
            fill(staged)
            staged.rename(folder)
    return folder


def _check_writable(wanted: str) -> None:
    try:
        cache_dir().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_dir()).close()
    except OSError as error:
        if error.errno not in (errno.EROFS, errno.EACCES):
            raise
        raise FetchError(
            f"The cache {cache_dir()} lacks {wanted}, and cannot be written: {error.strerror}. "
            "It must first be filled by `aspectstream prefetch`. ASPECTSTREAM_CACHE_DIR names another cache folder."
        ) from None
