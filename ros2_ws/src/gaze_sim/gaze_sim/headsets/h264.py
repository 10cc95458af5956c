"""A scene as an RTP track of H.264 (RFC 6184). It is encoded once, so that sending is cheap."""

import base64
import re
from collections.abc import AsyncIterator
from fractions import Fraction

import av

from gaze_sim.headsets.base import HeadsetSimulator
from gaze_sim.headsets.rtsp_server import Track
from gaze_sim.headsets.scenes import PERIOD_S, Scene

_MOST_BYTES, _FRAGMENT, _PARAMETER_SETS = 1400, 28, (7, 8)
_DELAY_S = 0.08
"""Video comes later than gaze, so that stamping on arrival would misalign them."""


class Video:
    def __init__(self, scene: Scene, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        encoder = av.CodecContext.create("libx264", "w")
        encoder.height, encoder.width = scene.pixels(0).shape[:2]
        encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, rate_hz)
        encoder.options = {"preset": "veryfast", "tune": "zerolatency", "g": str(rate_hz // 2)}
        self._frames = []
        for number in range(PERIOD_S * rate_hz):
            picture = av.VideoFrame.from_ndarray(scene.pixels(number / rate_hz), "rgb24")
            picture.pts = number
            (packet,) = encoder.encode(picture)
            self._frames.append(re.split(b"\0?\0\0\1", bytes(packet))[1:])

    def track(self, device: HeadsetSimulator, stream: str) -> Track:
        sets = [unit for unit in self._frames[0] if unit[0] & 31 in _PARAMETER_SETS]
        listed = ",".join(base64.b64encode(unit).decode() for unit in sets)
        parameters = f"packetization-mode=1;sprop-parameter-sets={listed}"
        return Track(stream, "video", "H264", 90_000, self._captures(device), parameters)

    async def _captures(self, device: HeadsetSimulator) -> AsyncIterator[tuple[int, list[bytes]]]:
        async for number in device.ticks(self._rate_hz, _DELAY_S):
            units = self._frames[number % len(self._frames)]
            payloads = [payload for unit in units for payload in _fragments(unit)]
            yield device.device_ns(number / self._rate_hz), payloads


def _fragments(unit: bytes) -> list[bytes]:
    if len(unit) <= _MOST_BYTES:
        return [unit]
    starts = range(1, len(unit), _MOST_BYTES)
    return [
        bytes([unit[0] & 0xE0 | _FRAGMENT, (at == 1) << 7 | (at == starts[-1]) << 6 | unit[0] & 31])
        + unit[at : at + _MOST_BYTES]
        for at in starts
    ]
