"""Libraries that most users do not need are installed as extras."""

from collections.abc import Iterator
from contextlib import contextmanager

from streams.settings import SettingsError


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Put the imports of the extra's libraries inside."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SettingsError(
            f"{purpose} needs the extra `{extra}`, and {error.name} is not installed. "
            f"In a clone of aspectstream, run: pip install '.[{extra}]'"
        ) from None
