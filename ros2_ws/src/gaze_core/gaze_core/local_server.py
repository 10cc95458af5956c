"""A web server on loopback that refuses requests from other machines and other web sites."""

import asyncio
import errno
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Thread
from typing import Self

from aiohttp import web
from aiohttp.typedefs import Handler

from gaze_core.errors import InputError

HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_LAST_PORT = 65535


def free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return int(server.getsockname()[1])


class LocalServer:
    """Serves inside `async with`, on the first free one of `ports` ports, starting at `port`."""

    def __init__(self, routes: Iterable[web.AbstractRouteDef], port: int, ports: int = 1) -> None:
        self.port, self._last_port = port, min(port + ports - 1, _LAST_PORT)
        self._application = web.Application(middlewares=[_guard])
        self._application.on_response_prepare.append(_add_headers)
        self._application.add_routes(routes)

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    async def __aenter__(self) -> Self:
        listener = self._bind()
        self._runner = web.AppRunner(self._application, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    @contextmanager
    def in_background(self) -> Iterator[Self]:
        """Serve from a background thread, for callers that have no event loop."""
        loop = asyncio.new_event_loop()
        (thread := Thread(target=loop.run_forever, daemon=True)).start()
        try:
            try:
                asyncio.run_coroutine_threadsafe(self.__aenter__(), loop).result()
            except OSError as error:
                reason = error.strerror
                raise InputError(f"Port {self.port} cannot be served on: {reason}.") from None
            try:
                yield self
            finally:
                asyncio.run_coroutine_threadsafe(self.__aexit__(), loop).result()
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    def _bind(self) -> socket.socket:
        while True:
            try:
                return socket.create_server((HOST, self.port))
            except OSError as error:
                if error.errno != errno.EADDRINUSE or self.port == self._last_port:
                    raise
            self.port += 1


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Block cross-site requests and DNS rebinding from other pages in the user's browser."""
    headers = request.headers
    is_read_only = request.method in ("GET", "HEAD") and "Upgrade" not in headers
    own_origin = f"http://{request.host}"
    is_navigation = is_read_only and headers.get("Sec-Fetch-Dest") == "document"
    if not (
        request.host.partition(":")[0] in (HOST, "localhost")
        and headers.get("Origin", own_origin if is_read_only else "") == own_origin
        and (is_navigation or headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin"))
    ):
        raise web.HTTPForbidden(text="Only askgaze's own pages may use this.")
    return await handler(request)


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
