"""Tobii Pro Glasses 3: their WebSocket API, and their RTSP streams of video and gaze.

Tobii's own client is not published as a package, and pins PyAV 10. Like it, we read no sound.
"""

import asyncio
import json
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from typing import Any

from gaze_core.errors import needs_extra
from gaze_tracker.devices.link import (
    ClockSample,
    DeviceError,
    DeviceLink,
    every,
    run_until_first_done,
)
from gaze_tracker.devices.rtsp import QUIET, scene_video
from gaze_tracker.vendor_conversions import tobii3_gaze

with needs_extra("headsets", "Live headsets"):
    import aiohttp
    from pupil_labs.realtime_api import receive_raw_rtsp_data

_PORT, _ECHOES, _REPLY_S, _MARKER_PERIOD_S = 80, 10, 3.0, 0.2
_EPOCH = datetime.fromtimestamp(0, UTC)


async def stream(link: DeviceLink) -> None:
    host, port = link.settings.host_and_port(_PORT)
    streams = f"rtsp://{host}:{link.settings.rtsp_port}/live/all"
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(f"ws://{host}:{port}/websocket", protocols=["g3api"]) as socket,
    ):
        glasses = _Glasses(socket)
        await _check(link, glasses)
        backs_up = link.settings.backup
        if backs_up and not await glasses.ask("/recorder.uuid"):
            requeue = not await glasses.ask("/recorder!start", [])
            link.note("backup", requeue, "The glasses are not recording a backup. Is a card in?")
        try:
            await run_until_first_done(
                scene_video(link, streams),
                _gaze(link, streams),
                every(link.settings.clock_period_s, partial(_check, link, glasses)),
                every(_MARKER_PERIOD_S, partial(_mirror, link, glasses)),
            )
        finally:
            if link.stop_requested and backs_up:
                await _mirror(link, glasses)
                await glasses.ask("/recorder!stop", [])


class _Glasses:
    def __init__(self, socket: Any) -> None:
        self._socket, self._ids, self._turn = socket, count(1), asyncio.Lock()

    async def ask(self, path: str, arguments: list[Any] | None = None) -> Any:
        """A property's value; or, with `arguments`, an action's result."""
        request: dict[str, Any] = {"path": path, "id": next(self._ids), "method": "GET"}
        if arguments is not None:
            request |= {"method": "POST", "body": arguments}
        async with self._turn, asyncio.timeout(_REPLY_S):
            await self._socket.send_json(request)
            async for message in self._socket:
                if (reply := message.json()).get("id") == request["id"]:
                    if "error" in reply:
                        raise DeviceError(f"they refused {path}: {reply.get('message')}")
                    return reply["body"]
        raise DeviceError("they closed the connection")


async def _check(link: DeviceLink, glasses: _Glasses) -> None:
    link.set_battery(100 * await glasses.ask("/system/battery.level"))
    link.set_clock([await _echo(glasses) for _ in range(_ECHOES)])


async def _echo(glasses: _Glasses) -> ClockSample:
    asked_ns, text, answered_ns = time.time_ns(), await glasses.ask("/system.time"), time.time_ns()
    since = datetime.fromisoformat(text.removesuffix("Z")).replace(tzinfo=UTC) - _EPOCH
    return ClockSample.between(asked_ns, since // timedelta(microseconds=1) * 1000, answered_ns)


async def _gaze(link: DeviceLink, url: str) -> None:
    """Gaze is the first of their streams of data."""
    async for packet in receive_raw_rtsp_data(url, media_type="application", **QUIET):
        link.add(tobii3_gaze(packet.timestamp_unix_ns, json.loads(bytes(packet.raw) or b"{}")))


async def _mirror(link: DeviceLink, glasses: _Glasses) -> None:
    """The glasses stamp an event as it comes, so its true time goes inside it."""
    while link.markers:
        stamp_ns, text = link.markers[0]
        event = {"text": text, "system_time_ns": stamp_ns - link.offset_ns}
        await glasses.ask("/recorder!send-event", ["askgaze", event])
        link.markers.popleft()
