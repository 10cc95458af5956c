"""Tobii Pro Glasses 3: the part of their WebSocket API that we use, and their RTSP streams."""

import asyncio
import json
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any

from aiohttp import web

from gaze_core.clock import to_s
from gaze_core.local_server import free_port
from gaze_sim.headsets.base import HeadsetSimulator
from gaze_sim.headsets.h264 import Video
from gaze_sim.headsets.rtsp_server import Track, serve_rtsp
from gaze_sim.headsets.scenes import Scene

_GAZE_HZ = 50


class Tobii3Simulator(HeadsetSimulator):
    def __init__(self, scene: Scene, **clock: float) -> None:
        self._video, self._rtsp_port = Video(scene, 25), free_port()
        super().__init__(scene, **clock)

    @property
    def settings(self) -> dict[str, str]:
        return super().settings | {"rtsp_port": str(self._rtsp_port)}

    async def serve(self, listening: asyncio.Event) -> None:
        gaze = Track("/live/all", "application", "com.tobii.g3gaze", 90_000, self._gaze())
        tracks = [self._video.track(self, "/live/all"), gaze]
        async with self.website([web.get("/websocket", self._converse)]):
            await serve_rtsp(self._rtsp_port, tracks, listening)

    async def _converse(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(protocols=["g3api"])
        await socket.prepare(request)
        async for message in socket:
            asked = message.json()
            try:
                reply = {
                    "body": self._act(asked) if asked["method"] == "POST" else self._read(asked)
                }
            except KeyError:
                reply = {"error": 1, "message": "No such path"}
            await socket.send_json({"id": asked["id"], **reply})
        return socket

    def _read(self, asked: dict[str, Any]) -> Any:
        now = datetime.fromtimestamp(to_s(self.device_ns()), UTC)
        return {
            "/system.time": now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "/system/battery.level": self.battery_percent / 100,
            "/recorder.uuid": "1" if self.recording else None,
        }[asked["path"]]

    def _act(self, asked: dict[str, Any]) -> bool:
        if asked["path"] != "/recorder!send-event":
            self.set_recording({"/recorder!start": True, "/recorder!stop": False}[asked["path"]])
            return True
        if self.recording:
            _, event = asked["body"]
            self.markers.append((event["system_time_ns"], event["text"]))
        return self.recording

    async def _gaze(self) -> AsyncIterator[tuple[int, list[bytes]]]:
        async for number in self.ticks(_GAZE_HZ):
            sample = {"gaze2d": self.scene.gaze(number / _GAZE_HZ)} if self.worn else {}
            yield self.device_ns(number / _GAZE_HZ), [json.dumps(sample).encode()]
