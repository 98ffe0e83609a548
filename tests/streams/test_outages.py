import asyncio
from contextlib import suppress

import pytest
from redis.exceptions import AuthenticationError, BusyLoadingError, ResponseError

from streams.outages import waiting_out


def failing(*errors):
    remaining = list(errors)

    async def request():
        if remaining:
            raise remaining.pop(0)
        return "done"

    return request


def test_loading_or_unable_to_persist_is_an_outage():
    assert asyncio.run(waiting_out("test", failing(BusyLoadingError(), ResponseError("MISCONF disk full")))) == "done"


def test_wrong_password_is_not_waited_out():
    with pytest.raises(AuthenticationError):
        asyncio.run(waiting_out("test", failing(AuthenticationError())))


def test_cancellation_survives_a_client_that_swallows_it():
    async def swallowing():
        asyncio.current_task().cancel()
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(0)

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(waiting_out("test", swallowing))


def test_brief_outage_is_not_logged(caplog):
    assert asyncio.run(waiting_out("test", failing(ConnectionError()))) == "done"
    assert caplog.messages == []
