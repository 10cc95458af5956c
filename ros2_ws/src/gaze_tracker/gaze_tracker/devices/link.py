"""What a driver works with: the device's clock, its health, and a way out for what it captures."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from threading import Event
from typing import NamedTuple

from gaze_core.camera import Camera
from gaze_core.clock import to_ns
from gaze_core.records import AudioChunk, Frame, GazeSample
from gaze_tracker.devices.settings import DeviceSettings

SensorRecord = Frame | GazeSample | AudioChunk
_STREAMS = {Frame: "frames", GazeSample: "gaze", AudioChunk: "sound"}
_LOW_BATTERY_PERCENT = 15
_MOST_MARKERS = 1000
_MOST_AHEAD_NS = to_ns(1.0)
_BEHIND_NS, _GAP_WHEN_BEHIND_NS = to_ns(0.5), to_ns(0.2)
_JITTER = 0.05


class DeviceError(Exception):
    """Why a connection is given up, in the user's words."""


class ClockSample(NamedTuple):
    """One reading of the device's clock. Our clock is its clock plus `offset_ns`."""

    round_trip_ns: int
    offset_ns: int

    @classmethod
    def between(cls, asked_ns: int, device_ns: int, answered_ns: int) -> "ClockSample":
        return cls(answered_ns - asked_ns, (asked_ns + answered_ns) // 2 - device_ns)


class EventMarker(NamedTuple):
    stamp_ns: int
    text: str


class DeviceLink:
    """Markers wait here while the device is away. `figures` go to /diagnostics."""

    def __init__(
        self, settings: DeviceSettings, deliver: Callable[[SensorRecord | Camera], None]
    ) -> None:
        self.settings, self._deliver = settings, deliver
        self.offset_ns = 0
        self.markers: deque[EventMarker] = deque(maxlen=_MOST_MARKERS)
        self.figures: dict[str, int] = {}
        self.fresh_at: dict[str, float] = {}
        """When each stream last gave something that was captured just now."""
        self.fault = ""
        self.stop_requested = False
        self.listens = True
        """Whether the device's own microphone is wanted."""
        self.untimely = False
        self.notes: dict[str, str] = {}
        self._last_frame_ns = 0

    def set_clock(self, echoes: Iterable[ClockSample]) -> None:
        """By the quickest echo, which can be wrong by no more than half its round trip."""
        best = min(echoes)
        self.offset_ns = best.offset_ns
        self.figures["clock offset ms"] = round(best.offset_ns / 10**6)
        self.figures["clock round trip ms"] = round(best.round_trip_ns / 10**6)

    def set_battery(self, percent: float) -> None:
        self.figures["battery percent"] = round(percent)
        self.note("battery", percent <= _LOW_BATTERY_PERCENT, f"The battery is at {percent:.0f}%.")

    def note(self, subject: str, holds: bool, text: str) -> None:
        self.notes[subject] = text if holds else ""

    def calibrate(self, camera: Camera) -> None:
        self._deliver(camera)

    def age_ns(self, device_ns: int) -> int:
        return time.time_ns() - device_ns - self.offset_ns

    def count_skipped(self) -> None:
        self.figures["late frames skipped"] = self.figures.get("late frames skipped", 0) + 1

    def wants_frame(self, device_ns: int) -> bool:
        """Ask before working on a frame. A driver that has fallen behind catches up by skipping."""
        if not self._is_timely(device_ns):
            return False
        gap_ns, rate_hz = abs(device_ns - self._last_frame_ns), self.settings.max_frame_hz
        if rate_hz and gap_ns < to_ns((1 - _JITTER) / rate_hz):
            self.fresh_at["frames"] = time.monotonic()
            return False
        if self.age_ns(device_ns) > _BEHIND_NS and gap_ns < _GAP_WHEN_BEHIND_NS:
            self.count_skipped()
            return False
        self._last_frame_ns = device_ns
        return True

    def add(self, record: SensorRecord) -> None:
        """A record with the device's own stamp."""
        if self._is_timely(record.stamp_ns):
            self.fresh_at[_STREAMS[type(record)]] = time.monotonic()
            self._deliver(replace(record, stamp_ns=record.stamp_ns + self.offset_ns))

    def _is_timely(self, device_ns: int) -> bool:
        """False for what has queued too long, and for stamps of a clock that has just jumped."""
        self.untimely = not -_MOST_AHEAD_NS < self.age_ns(device_ns) < to_ns(self.settings.stall_s)
        return not self.untimely

    @property
    def warning(self) -> str:
        return self.fault or " ".join(filter(None, list(self.notes.values())))


async def run_until_first_done(*work: Awaitable[None]) -> None:
    """Until one of them ends or fails. The others are then cancelled, and waited for."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    ended.pop().result()


async def every(period_s: float, step: Callable[[], Awaitable[None]]) -> None:
    while True:
        await asyncio.sleep(period_s)
        await step()


async def in_thread(work: Callable[[Event], None]) -> None:
    """For a library that blocks. `work` must return soon after its event is set."""
    stop = Event()
    working = asyncio.ensure_future(asyncio.to_thread(work, stop))
    try:
        await asyncio.shield(working)
    finally:
        stop.set()
        await asyncio.gather(working, return_exceptions=True)
