"""Which errors are the user's to fix. The rest are bugs, and keep their traceback."""

from redis.exceptions import RedisError

from aspectstream.display.console import say
from aspectstream.errors import CommandError
from models.cache import FetchError
from models.review import InvalidReviewError
from streams.settings import SettingsError
from trainer.errors import OptionError


def explain(error: Exception) -> bool:
    """Print one message for an error that the user can fix. False for any other."""
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    elif isinstance(error, CommandError | FetchError | InvalidReviewError | OptionError | SettingsError):
        message = str(error)
    elif isinstance(error, RedisError):
        message = f"Cannot use Redis: {error}"
    else:
        return False
    say(f"Error: {message}", "red")
    return True
