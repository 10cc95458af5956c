"""A web server on loopback that refuses other machines, other web sites and other users.

Each request carries the token in its query. A cookie would not do: the browser sends it to every
port of this host, and so to any other user's server.
"""

import asyncio
import errno
import secrets
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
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
_WRONG_TOKEN = "This address has no token, or an old one. Open the address that askgaze printed."


def free_port() -> int:
    """A port for a server to bind soon. For a minute, the system gives it to no other socket."""
    with (
        socket.create_server((HOST, 0)) as server,
        socket.create_connection(address := server.getsockname()),
    ):
        server.accept()[0].close()  # Closing first leaves the port in TIME_WAIT.
    return int(address[1])


class LocalServer:
    """Serves inside `async with`, on the first free one of `ports` ports, starting at `port`.

    Every route needs `?token=TOKEN`. Only the files in `assets`, at `/pages`, are open to all,
    because scripts import each other by plain names.
    """

    def __init__(
        self,
        routes: Iterable[web.AbstractRouteDef],
        token: str,
        port: int,
        ports: int = 1,
        assets: Path | None = None,
    ) -> None:
        self._token = token
        self.port, self._last_port = port, min(port + ports - 1, _LAST_PORT)
        self._application = web.Application(middlewares=[_guard, self._require_token])
        self._application.on_response_prepare.append(_add_headers)
        self._application.add_routes(routes)
        self._assets = self._application.router.add_static("/pages", assets) if assets else None

    @property
    def url(self) -> str:
        """The address to open, with the token. Print it, but never log or publish it."""
        return f"http://{HOST}:{self.port}/?token={self._token}"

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

    @web.middleware
    async def _require_token(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        is_asset = self._assets is not None and request.match_info.route.resource is self._assets
        given = request.query.get("token", "").encode(errors="replace")
        if not (is_asset or secrets.compare_digest(given, self._token.encode())):
            raise web.HTTPForbidden(text=_WRONG_TOKEN)
        return await handler(request)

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
