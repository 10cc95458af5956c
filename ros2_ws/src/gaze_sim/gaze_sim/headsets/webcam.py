"""A network webcam that sends MJPEG, and a mouse that follows the scene's gaze on our page."""

import asyncio
from contextlib import suppress

import aiohttp
from aiohttp import web

from gaze_core.images import frame_from_rgb
from gaze_core.local_server import HOST, free_port
from gaze_sim.headsets.base import HeadsetSimulator
from gaze_sim.headsets.scenes import Scene
from gaze_tracker.devices.link import run_until_first_done

_FRAME_HZ, _MOUSE_HZ = 30, 250


class WebcamSimulator(HeadsetSimulator):
    def __init__(self, scene: Scene, **clock: float) -> None:
        super().__init__(scene, **clock)
        self.pointer_port, self.has_mouse = free_port(), True

    @property
    def settings(self) -> dict[str, str]:
        return {"address": f"http://{HOST}:{self.port}/", "pointer_port": str(self.pointer_port)}

    async def serve(self, listening: asyncio.Event) -> None:
        page = f"http://{HOST}:{self.pointer_port}"
        async with self.website([web.get("/", self._film)]), aiohttp.ClientSession() as session:
            listening.set()
            while True:
                await asyncio.sleep(0.2)
                if self.has_mouse:
                    with suppress(aiohttp.ClientError, ConnectionError):
                        async with session.ws_connect(f"{page}/socket", origin=page) as socket:
                            await run_until_first_done(self._point(socket), self._watch(socket))

    async def _film(self, request: web.Request) -> web.StreamResponse:
        response = web.StreamResponse(
            headers={"Content-Type": "multipart/x-mixed-replace;boundary=f"}
        )
        await response.prepare(request)
        with suppress(ConnectionError):
            async for _ in self.ticks(_FRAME_HZ):
                data = frame_from_rgb(0, self.scene.pixels(self.now_s())).data
                head = f"--f\r\nContent-Type: image/jpeg\r\nContent-Length: {len(data)}\r\n\r\n"
                await response.write(head.encode() + data + b"\r\n")
        return response

    async def _point(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        async for _ in self.ticks(_MOUSE_HZ):
            await socket.send_json(self.scene.gaze(self.now_s()) if self.worn else None)

    async def _watch(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        async for _ in socket:
            pass
