"""A page, for this machine's browser only, that shows the webcam and tells where the mouse is."""

import asyncio
import math
from pathlib import Path

from aiohttp import web

from gaze_core.local_server import LocalSite
from gaze_core.records import Frame
from gaze_tracker.devices.link import run_until_first_done

_NOWHERE = (math.nan, math.nan)
_LOOK_S = 0.01


class PointerPage(LocalSite):
    def __init__(self, port: int) -> None:
        super().__init__([web.get("/", self._page), web.get("/socket", self._socket)], port)
        self.frame: Frame | None = None
        self.pointer = _NOWHERE
        self.viewers = 0

    async def _page(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(Path(__file__).with_suffix(".html"))

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        self.viewers += 1
        try:
            await run_until_first_done(self._show(socket), self._follow(socket))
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
