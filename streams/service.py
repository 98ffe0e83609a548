"""How a role that runs on an event loop is started and stopped."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from typing import Any

log = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_DRAIN_SECONDS = 20

Work = Callable[[AsyncExitStack], Coroutine[Any, Any, None]]


def serve_until_stopped(work: Work) -> None:
    """`work` ends only by an error, or is cancelled on SIGTERM or SIGINT. What it put on the stack then closes."""
    # aiokafka logs an error for every failed attempt to connect; `waiting_out` reports an outage once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    # Shutting down waits for threads, such as Faust's consumer, so no timeout on the event loop can bound it.
    deadline = threading.Timer(_DRAIN_SECONDS, _give_up)
    deadline.daemon = True
    try:
        asyncio.run(_run(work, deadline))
    except ExceptionGroup as failures:
        raise first_error(failures) from None
    finally:
        deadline.cancel()
        for number, handler in handlers.items():
            signal.signal(number, handler)


def first_error(error: BaseException) -> BaseException:
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _give_up() -> None:
    log.error("Could not stop cleanly in %d s. Whatever is unfinished will be delivered again.", _DRAIN_SECONDS)
    os._exit(1)


async def _run(work: Work, deadline: threading.Timer) -> None:
    stop = asyncio.Event()
    for number in _STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with AsyncExitStack() as resources:
        working = asyncio.create_task(work(resources))
        await asyncio.wait([working, asyncio.create_task(stop.wait())], return_when=asyncio.FIRST_COMPLETED)
        deadline.start()
        if working.cancelled():
            raise RuntimeError("The role was cancelled unasked")
        working.cancel()
        with suppress(asyncio.CancelledError):
            await working
