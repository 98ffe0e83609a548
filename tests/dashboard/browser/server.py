"""The page and the real API over a temporary store, with no Kafka. Only `/stats` is made up."""

import asyncio
import threading

from aiohttp import web

from dashboard.document import render_page
from dashboard.routes import routes
from dashboard.store import Store


class Server:
    def __init__(self):
        self.store, self.answering = Store(None), threading.Event()
        self.stats = {
            "agents": {},
            "lag": 0,
            "dead_letters": 0,
            "models": {},
            "trainer": {"state": "idle"},
            "workers": [],
        }
        self.answering.set()
        app = web.Application(middlewares=[self._hang])
        app.add_routes([web.get("/", self._page), web.get("/stats", self._stats), *routes(self.store)])
        self._loop, self._runner = asyncio.new_event_loop(), web.AppRunner(app, shutdown_timeout=0.1)
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        self._run(self._runner.setup())
        self._run(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/"

    def close(self):
        self.answering.set()
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self.store.close()

    def _run(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    @web.middleware
    async def _hang(self, request, handler):
        self.answering.wait()
        return await handler(request)

    async def _page(self, _):
        return web.Response(text=render_page(None).html, content_type="text/html")

    async def _stats(self, _):
        return web.json_response(self.stats)
