"""Tells an outage from a fatal error, and waits outages out."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from aiokafka import errors as kafka_errors
from redis import exceptions as redis_errors

log = logging.getLogger(__name__)

T = TypeVar("T")

_LONGEST_PAUSE_SECONDS = 2.0
_SECONDS_BEFORE_WARNING = 5.0  # A server that is only starting is no news.
_SECONDS_BETWEEN_WARNINGS = 60.0
_REDIS_OUTAGES = (
    redis_errors.ConnectionError,
    redis_errors.TimeoutError,
    redis_errors.OutOfMemoryError,
    redis_errors.ReadOnlyError,
    redis_errors.MasterDownError,
)
_PASSING_REFUSALS = ("MISCONF", "BUSY", "NOREPLICAS")


def is_outage(error: BaseException) -> bool:
    """Whether the same request may succeed once the server is back or has room."""
    if isinstance(error, kafka_errors.KafkaError):
        return bool(error.retriable) or isinstance(error, kafka_errors.KafkaTimeoutError)
    if isinstance(error, redis_errors.AuthenticationError):
        return False
    if isinstance(error, redis_errors.ResponseError):
        # In a transaction, the server's words follow "... caused error: ".
        reply = str(error).rpartition("caused error: ")[2].lstrip("('\"")
        return isinstance(error, _REDIS_OUTAGES) or reply.startswith(_PASSING_REFUSALS)
    return isinstance(error, (*_REDIS_OUTAGES, ConnectionError, TimeoutError))


async def waiting_out(
    purpose: str, request: Callable[[], Awaitable[T]], *, waits_for: Callable[[BaseException], bool] = is_outage
) -> T:
    """Repeat a request until it succeeds or fails for another reason than an outage."""
    clock = asyncio.get_running_loop().time
    began, warned = clock(), False
    warn_at = began + _SECONDS_BEFORE_WARNING
    while True:
        try:
            result = await request()
        except Exception as error:
            if not waits_for(error):
                raise
            if clock() >= warn_at:
                log.warning("Waiting to %s: %s", purpose, str(error) or type(error).__name__)
                warned, warn_at = True, clock() + _SECONDS_BETWEEN_WARNINGS
            await asyncio.sleep(min(0.05 + (clock() - began) / 10, _LONGEST_PAUSE_SECONDS))
        else:
            if warned:
                log.info("Able to %s again", purpose)
            return result
        finally:
            # Both clients use `asyncio.wait_for`, which in Python 3.11 loses a cancellation that ties with its reply.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError
