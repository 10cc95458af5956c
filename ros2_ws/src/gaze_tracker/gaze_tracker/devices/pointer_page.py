"""A page, for this machine's browser only, that shows the webcam and tells where the mouse is."""

import asyncio
import math
from pathlib import Path
from typing import Self

from gaze_core.errors import needs_extra
from gaze_core.records import Frame
from gaze_tracker.devices.link import together

with needs_extra("headsets", "Live headsets"):
    from aiohttp import web

_NOWHERE = (math.nan, math.nan)
_LOOK_S = 0.01


class PointerPage:
    def __init__(self, port: int) -> None:
        self._port, self.url = port, f"http://127.0.0.1:{port}"
        self.frame: Frame | None = None
        self.pointer = _NOWHERE
        self.viewers = 0
        application = web.Application()
        application.add_routes([web.get("/", self._page), web.get("/socket", self._socket)])
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port).start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    async def _page(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(Path(__file__).with_suffix(".html"))

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        """Any site that the user visits could otherwise watch the webcam through this."""
        if request.headers.get("Origin") not in (self.url, f"http://localhost:{self._port}"):
            raise web.HTTPForbidden
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        self.viewers += 1
        try:
            await together(self._show(socket), self._follow(socket))
        except (ConnectionError, ValueError, TypeError):
            pass
        finally:
            self.viewers -= 1
            self.pointer = _NOWHERE
        return socket

    async def _show(self, socket: web.WebSocketResponse) -> None:
        shown = None
        while True:
            if self.frame and self.frame is not shown:
                shown = self.frame
                await socket.send_bytes(shown.data)
            await asyncio.sleep(_LOOK_S)

    async def _follow(self, socket: web.WebSocketResponse) -> None:
        async for message in socket:
            x, y = message.json() or _NOWHERE
            self.pointer = float(x), float(y)
