"""Pupil Labs Neon and Invisible, through the async client: the simple one drops samples."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import Any

import av

from gaze_core.errors import needs_extra
from gaze_core.records import AudioChunk
from gaze_tracker.devices.link import (
    ClockSample,
    DeviceError,
    DeviceLink,
    every,
    run_until_first_done,
)
from gaze_tracker.devices.rtsp import QUIET, scene_video
from gaze_tracker.vendor_conversions import INVISIBLE_PX, NEON_PX, gaze_at, pupil_camera

with needs_extra("headsets", "Live headsets"):
    from pupil_labs import realtime_api as api
    from pupil_labs.realtime_api.time_echo import TimeOffsetEstimator

_PORT, _ECHOES = 8080, 20
_SEARCH_S, _MARKER_PERIOD_S, _LAST_WORDS_S = 3.0, 0.2, 3.0
_INVISIBLE_HARDWARE = ("1", "1.0")
_OFF_AFTER_S = 1.0


async def stream(link: DeviceLink) -> None:
    async with await _device(link) as device:
        status = await _check(link, device)
        size_px = INVISIBLE_PX if status.hardware.version in _INVISIBLE_HARDWARE else NEON_PX
        scene, gaze = status.direct_world_sensor(), status.direct_gaze_sensor()
        if not (scene.connected and gaze.connected):
            raise DeviceError("the glasses are not plugged into the phone")
        await _calibrate(link, device, size_px)
        backs_up = link.settings.backup
        if backs_up and not (status.recording and status.recording.action == "START"):
            await _start_backup(link, device)
        try:
            await run_until_first_done(
                scene_video(link, scene.url),
                _gaze(link, gaze.url, size_px),
                *([_sound(link, scene.url)] if link.listens else []),
                every(link.settings.clock_period_s, partial(_check, link, device)),
                every(_MARKER_PERIOD_S, partial(_mirror, link, device)),
            )
        finally:
            if link.stop_requested and backs_up:
                async with asyncio.timeout(_LAST_WORDS_S):
                    await _mirror(link, device)
                    await device.recording_stop_and_save()


async def _device(link: DeviceLink) -> Any:
    if link.settings.address:
        return api.Device(*link.settings.host_and_port(_PORT))
    async with api.Network() as network:
        await asyncio.sleep(_SEARCH_S)
        found = network.devices
    if not found:
        raise DeviceError("none was found on this network; give --address, as the app shows it")
    if len(found) > 1:
        addresses = " and ".join(each.addresses[0] for each in found)
        raise DeviceError(f"there are several, at {addresses}; choose one with --address")
    return api.Device.from_discovered_device(found[0])


async def _check(link: DeviceLink, device: Any) -> Any:
    """Read the battery and the clock, which drifts by about a second a day."""
    status = await device.get_status()
    link.set_battery(status.phone.battery_level)
    link.note("storage", status.phone.memory_state != "OK", "The phone's storage is nearly full.")
    if not (port := status.phone.time_echo_port):
        raise DeviceError("its app is too old to tell its clock; update the app")
    if not (found := await TimeOffsetEstimator(device.address, port).estimate(_ECHOES)):
        raise DeviceError("its clock did not answer")
    pairs = zip(*(each.measurements for each in found), strict=True)
    link.set_clock(ClockSample(trip_ms * 10**6, offset_ms * 10**6) for trip_ms, offset_ms in pairs)
    return status


async def _calibrate(link: DeviceLink, device: Any, size_px: tuple[int, int]) -> None:
    # The client's own get_calibration knows only Neon's layout.
    async with device.active_session.get(device.api_url(api.APIPath.CALIBRATION)) as response:
        if response.ok:
            link.calibrate(pupil_camera(await response.read(), size_px))
        link.note("lens", not response.ok, "It gave no calibration, so degrees assume fov_deg.")


async def _start_backup(link: DeviceLink, device: Any) -> None:
    link.note("backup", False, "")
    try:
        await device.recording_start()
    except api.DeviceError as error:
        link.note("backup", True, f"The phone is not recording a backup: {error.args[-1]}")


async def _gaze(link: DeviceLink, url: str, size_px: tuple[int, int]) -> None:
    worn_at = time.monotonic()
    async for gaze in api.receive_gaze_data(url, **QUIET):
        eyes: list[Any] = [gaze] if hasattr(gaze, "x") else [gaze.left, gaze.right]
        x, y = (sum(eye[axis] for eye in eyes) / len(eyes) / size_px[axis] for axis in (0, 1))
        link.add(gaze_at(gaze.timestamp_unix_ns, x, y, gaze.worn))
        worn_at = time.monotonic() if gaze.worn else worn_at
        link.figures["worn"] = int(gaze.worn)
        link.note("worn", time.monotonic() - worn_at > _OFF_AFTER_S, "The glasses are not worn.")


async def _sound(link: DeviceLink, url: str) -> None:
    """It may be switched off in the app, and the rest still works."""
    await run_until_first_done(_listen(link, url), _miss_sound(link))


async def _listen(link: DeviceLink, url: str) -> None:
    resampler = av.AudioResampler("s16", "mono")
    async for sound in api.receive_audio_frames(url, **QUIET):
        for mono in resampler.resample(sound.av_frame):
            link.add(AudioChunk(sound.timestamp_unix_ns, mono.sample_rate, mono.to_ndarray()[0]))
    raise DeviceError("its sound stopped")


async def _miss_sound(link: DeviceLink) -> None:
    while True:
        await asyncio.sleep(link.settings.stall_s)
        advice = "No sound comes. Switch the microphone on in the app, and start again."
        link.note("sound", "sound" not in link.fresh_at, advice)


async def _mirror(link: DeviceLink, device: Any) -> None:
    while link.markers:
        stamp_ns, text = link.markers[0]
        with suppress(api.DeviceError):  # It refuses a marker while it is not recording.
            await device.send_event(text, stamp_ns - link.offset_ns)
        link.markers.popleft()
