"""The Companion app of Pupil Labs' Neon or Invisible: its HTTP API, time echo and RTSP streams."""

import asyncio
import struct
from collections import deque
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import av
import numpy as np
import soxr
from aiohttp import web

from gaze_core.local_server import HOST, free_port
from gaze_core.records import AudioChunk
from gaze_sim.headsets.base import HeadsetSimulator
from gaze_sim.headsets.h264 import Video
from gaze_sim.headsets.rtsp_server import Track, serve_rtsp
from gaze_sim.headsets.scenes import Scene
from gaze_tracker.vendor_conversions import INVISIBLE_PX, NEON_PX

FOCAL_PX = 890.0
_GAZE_HZ, _SOUND_HZ, _AAC_SAMPLES = 200, 8000, 1024
_AAC = "streamtype=5;mode=AAC-hbr;config=1588;sizelength=13;indexlength=3;indexdeltalength=3"


class NeonSimulator(HeadsetSimulator):
    def __init__(self, scene: Scene, invisible: bool = False, **clock: float) -> None:
        self._video = Video(scene, 30)
        super().__init__(scene, **clock)
        self._invisible, self._size_px = invisible, INVISIBLE_PX if invisible else NEON_PX
        self._rtsp_port, self._echo_port = free_port(), free_port()
        self._to_say: deque[int] = deque()
        self.has_sound = not invisible

    def say(self, sound: AudioChunk) -> None:
        """Its microphone hears this next."""
        self._to_say.extend(soxr.resample(sound.samples, sound.rate_hz, _SOUND_HZ).tolist())

    async def serve(self, listening: asyncio.Event) -> None:
        routes = [
            web.get("/api/status", self._status),
            web.post("/api/recording:{action}", self._record),
            web.post("/api/event", self._event),
            web.get("/calibration.bin", self._calibration),
        ]
        tracks = [
            self._video.track(self, "camera=world"),
            Track("camera=gaze", "video", "com.pupillabs.gaze1", 90_000, self._gaze()),
        ]
        if self.has_sound:
            sound = Track("camera=world", "audio", "MPEG4-GENERIC", _SOUND_HZ, self._sound(), _AAC)
            tracks.append(sound)
        async with (
            self.website(routes),
            await asyncio.start_server(self._echo, HOST, self._echo_port),
        ):
            await serve_rtsp(self._rtsp_port, tracks, listening)

    async def _status(self, request: web.Request) -> web.Response:
        phone = {
            "battery_level": self.battery_percent, "battery_state": "OK", "device_id": "0",
            "device_name": "simulated", "ip": HOST, "memory": 10**11, "memory_state": "OK",
            "time_echo_port": self._echo_port,
        }  # fmt: skip
        sensor = {"conn_type": "DIRECT", "connected": True, "ip": HOST, "port": self._rtsp_port}
        parts: list[tuple[str, Any]] = [
            ("Phone", phone),
            ("Hardware", {"version": "1.0" if self._invisible else "2.0"}),
            ("Sensor", sensor | {"sensor": "world", "params": "camera=world&audioenable=on"}),
            ("Sensor", sensor | {"sensor": "gaze", "params": "camera=gaze"}),
        ]
        if self.recording:
            parts.append(
                ("Recording", {"action": "START", "id": "1", "message": "", "rec_duration_ns": 0})
            )
        return _result([{"model": model, "data": data} for model, data in parts])

    async def _record(self, request: web.Request) -> web.Response:
        if (starts := request.match_info["action"] == "start") == self.recording:
            message = "Recording running" if starts else "Recording not running"
            return web.json_response({"message": message}, status=500)
        self.set_recording(starts)
        return _result({"id": "1"})

    async def _event(self, request: web.Request) -> web.Response:
        event = await request.json()
        if self.recording:
            self.markers.append((event["timestamp"], event["name"]))
        return _result(event)

    async def _calibration(self, request: web.Request) -> web.Response:
        """A version, a serial number, then the scene camera's matrix and its eight terms."""
        width, height = self._size_px
        lens = np.array([FOCAL_PX, 0, width / 2, 0, FOCAL_PX, height / 2, 0, 0, 1, *[0] * 8], "<f8")
        start = b"abcde" if self._invisible else b"\1abcdef"
        return web.Response(body=(start + lens.tobytes()).ljust(803, b"\0"))

    async def _echo(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                asked = await reader.readexactly(8)
                writer.write(asked + struct.pack("!Q", self.device_ns() // 10**6))
        writer.close()

    async def _gaze(self) -> AsyncIterator[tuple[int, list[bytes]]]:
        async for number in self.ticks(_GAZE_HZ):
            x, y = np.multiply(self.scene.gaze(number / _GAZE_HZ), self._size_px)
            yield self.device_ns(number / _GAZE_HZ), [struct.pack("!ffB", x, y, 255 * self.worn)]

    async def _sound(self) -> AsyncIterator[tuple[int, list[bytes]]]:
        """One access unit a packet (RFC 3640), stamped with the block that it took in."""
        encoder, block_s = av.CodecContext.create("aac", "w"), _AAC_SAMPLES / _SOUND_HZ
        encoder.sample_rate, encoder.layout, encoder.format = _SOUND_HZ, "mono", "fltp"
        async for number in self.ticks(1 / block_s, block_s):
            heard = [self._to_say.popleft() if self._to_say else 0 for _ in range(_AAC_SAMPLES)]
            block = av.AudioFrame.from_ndarray(np.array([heard], np.int16), "s16", "mono")
            block.sample_rate = _SOUND_HZ
            units = [bytes(packet) for packet in encoder.encode(block)]
            payloads = [struct.pack("!HH", 16, len(unit) << 3) + unit for unit in units]
            yield self.device_ns(number * block_s), payloads


def _result(result: Any) -> web.Response:
    return web.json_response({"message": "Success", "result": result})
