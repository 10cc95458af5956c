"""A webcam, with the mouse on its picture as gaze. Both are on this machine's clock."""

import asyncio
import time
from functools import partial
from threading import Event

import cv2

from gaze_core.clock import to_ns
from gaze_core.images import frame_from_bgr
from gaze_tracker.devices.link import DeviceError, DeviceLink, in_thread, run_until_first_done
from gaze_tracker.devices.pointer_page import PointerPage
from gaze_tracker.vendor_conversions import gaze_at

_GAZE_PERIOD_S, _TIMEOUT_MS = 0.01, 3000
_WANTED_PX = 1280, 720


async def stream(link: DeviceLink) -> None:
    async with PointerPage(link.settings.pointer_port) as page:
        await run_until_first_done(in_thread(partial(_capture, link, page)), _point(link, page))


def _capture(link: DeviceLink, page: PointerPage, stop: Event) -> None:
    camera = _opened(link.settings.address.strip() or "0")
    try:
        while not stop.is_set():
            if not camera.grab():
                raise DeviceError("the webcam gave no frame")
            if link.wants_frame(stamp_ns := _stamp_ns(camera)):
                page.frame = frame_from_bgr(stamp_ns, camera.retrieve()[1])
                link.add(page.frame)
    finally:
        camera.release()


def _opened(address: str) -> cv2.VideoCapture:
    if address.isdecimal():
        camera = cv2.VideoCapture(int(address))
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, _WANTED_PX[0])
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, _WANTED_PX[1])
    else:
        options = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _TIMEOUT_MS]
        options += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, _TIMEOUT_MS]
        camera = cv2.VideoCapture(address, cv2.CAP_ANY, options)
    if not camera.isOpened():
        raise DeviceError(f"webcam {address} does not open; is another program using it?")
    return camera


def _stamp_ns(camera: cv2.VideoCapture) -> int:
    """Linux tells the time of capture. Elsewhere there is only the time of arrival."""
    if camera.getBackendName() == "V4L2" and (captured_ms := camera.get(cv2.CAP_PROP_POS_MSEC)):
        return time.time_ns() - time.monotonic_ns() + to_ns(captured_ms / 1000)
    return time.time_ns()


async def _point(link: DeviceLink, page: PointerPage) -> None:
    """A mouse at rest sends nothing, so its place is sampled as an eye's would be."""
    while True:
        link.add(gaze_at(time.time_ns(), *page.pointer))
        link.note("page", not page.viewers, f"Open {page.url}, and point with the mouse.")
        await asyncio.sleep(_GAZE_PERIOD_S)
