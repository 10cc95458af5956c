"""Keeps a driver running: whatever fails or falls silent is named, and connected again."""

import asyncio
import time

from gaze_core.errors import one_line
from gaze_tracker.devices.link import DeviceError, DeviceLink, run_until_first_done
from gaze_tracker.devices.registry import Driver

_NEEDED = ("frames", "gaze")
_LOOK_S, _PAUSE_S = 0.05, 1.0
_PATIENCE_AT_FIRST = 4
"""Times `stall_s`: streams begin only with a clock report, and video with a keyframe."""


async def keep_connected(driver: Driver, link: DeviceLink) -> None:
    """Until `link.ending` is set."""
    link.fault = "Connecting to the headset."
    await run_until_first_done(_again_and_again(driver, link), _until_ending(link))


async def _again_and_again(driver: Driver, link: DeviceLink) -> None:
    while True:
        link.fresh_at.clear()
        link.untimely = False
        try:
            await run_until_first_done(driver(link), _watch(link))
            why = "it closed the connection"
        except Exception as error:  # Vendors' libraries and their transports share no base class.
            why = one_line(error).rstrip(".")
        where = f" at {link.settings.address}" if link.settings.address else ""
        link.fault = f"The headset{where} is not working: {why}. Trying again."
        link.figures["connections lost"] = link.figures.get("connections lost", 0) + 1
        await asyncio.sleep(_PAUSE_S)


async def _watch(link: DeviceLink) -> None:
    stall_s, started = link.settings.stall_s, time.monotonic()
    while True:
        await asyncio.sleep(_LOOK_S)
        now, fresh_at = time.monotonic(), link.fresh_at
        never = [name for name in _NEEDED if name not in fresh_at]
        stopped = [name for name in _NEEDED if now - fresh_at.get(name, now) > stall_s]
        if stopped or (never and now - started > _PATIENCE_AT_FIRST * stall_s):
            names = " and ".join(stopped or never)
            if link.untimely:
                raise DeviceError(f"its {names} came too late, or its clock jumped")
            raise DeviceError(f"its {names} {'stopped' if stopped else 'never came'}")
        if not never:
            link.fault = ""


async def _until_ending(link: DeviceLink) -> None:
    while not link.stop_requested:
        await asyncio.sleep(_LOOK_S)
