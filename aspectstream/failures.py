"""Which errors are the user's to fix. The rest are bugs, and keep their traceback."""

import errno
from pathlib import Path

from redis.exceptions import RedisError

from aspectstream.display.console import say
from aspectstream.errors import CommandError
from models.cache import FetchError, cache_dir
from models.review import InvalidReviewError
from streams.settings import SettingsError
from trainer.errors import OptionError


def explain(error: Exception) -> bool:
    """Print one message for an error that the user can fix. False for any other."""
    if isinstance(error, OSError) and error.strerror:
        message = _about_file(error) if error.filename else f"{error.strerror}."
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            message += " Free some of the disk that holds the output, the data folder, the cache or TMPDIR."
    elif isinstance(error, CommandError | FetchError | InvalidReviewError | OptionError | SettingsError):
        message = str(error)
    elif isinstance(error, RedisError):
        message = f"Cannot use Redis: {error}"
    else:
        return False
    say(f"Error: {message}", "red")
    return True


def _about_file(error: OSError) -> str:
    cause = "This is a file, and a folder is needed" if isinstance(error, FileExistsError) else error.strerror
    path, cache = Path(error.filename), cache_dir()
    # Making the cache fails at the first of its parents that cannot be made.
    in_cache = path.is_relative_to(cache) or (cache.is_relative_to(path) and not path.exists())
    return f"{path}: {cause}." + (" ASPECTSTREAM_CACHE_DIR names another cache folder." if in_cache else "")
