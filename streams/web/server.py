"""Listens for HTTP, and turns errors into JSON."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler

from streams.outages import is_outage
from streams.registry.client import RegistryAwayError
from streams.settings import SettingsError
from streams.web.access import add_protective_headers, base_url, guard
from streams.web.replies import ARRIVAL_SECONDS, MAX_REQUEST_BYTES, RequestError, error_reply
from streams.worker.analysis import AnalysisDiedError


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except RequestError as error:
        refusal = error_reply(error.status, str(error))
        refusal.headers.update(error.headers)
        return refusal
    except AnalysisDiedError as error:
        return error_reply(500, str(error))
    except web.HTTPRequestEntityTooLarge:
        return error_reply(413, f"the request is larger than {MAX_REQUEST_BYTES} bytes; send fewer reviews at once")
    except web.HTTPMethodNotAllowed as error:
        refusal = error_reply(405, f"this address takes {', '.join(sorted(error.allowed_methods))}")
        refusal.headers["Allow"] = error.headers["Allow"]
        return refusal
    except web.HTTPNotFound:
        return error_reply(404, "there is no such endpoint; docs/stream.md lists them")
    except Exception as error:
        # Once an answer has begun, only a broken connection can tell the client that it is incomplete.
        if not is_outage(error) or request.writer.output_size:
            raise
        return error_reply(
            503, str(error) if isinstance(error, RegistryAwayError) else "Redis or Kafka does not answer"
        )


@asynccontextmanager
async def serve_http(
    host: str, port: int, routes: Iterable[web.AbstractRouteDef], token: str | None
) -> AsyncIterator[str]:
    """Yields the base URL."""
    app = web.Application(client_max_size=MAX_REQUEST_BYTES, middlewares=[guard(token), _errors_as_json])
    app.on_response_prepare.append(add_protective_headers)
    app.add_routes(routes)
    # An address may hold an item and an id of 1,000 characters each, at up to 12 bytes a character.
    # aiohttp counts a connection as idle until a request's headers are whole.
    runner = web.AppRunner(
        app, access_log=None, shutdown_timeout=2.0, max_line_size=2**15, keepalive_timeout=ARRIVAL_SECONDS
    )
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise SettingsError(
                f"Cannot serve HTTP on {host}:{port}: {error.strerror}. Choose another with --port; 0 takes a free one."
            ) from None
        yield base_url(*runner.addresses[0][:2])
    finally:
        await runner.cleanup()
