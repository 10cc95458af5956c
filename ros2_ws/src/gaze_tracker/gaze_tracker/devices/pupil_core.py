"""Pupil Core, through Pupil Capture's network API. It sends no calibration and no sound."""

import time
from functools import partial
from threading import Event
from typing import Any

from gaze_core import images
from gaze_core.clock import to_ns, to_s
from gaze_core.errors import needs_extra
from gaze_core.records import Frame
from gaze_tracker.devices.link import ClockSample, DeviceError, DeviceLink, in_thread
from gaze_tracker.vendor_conversions import core_gaze

with needs_extra("headsets", "Live headsets"):
    import zmq
    from pupil_labs.pupil_core_network_client import Device

_PORT, _ECHOES, _POLL_MS, _REPLY_MS = 50020, 10, 50, 2000
_RAW_ENCODINGS = {"bgr": "bgr8", "gray": "mono8"}


async def stream(link: DeviceLink) -> None:
    # The client would wait for ever. It makes its sockets in this context, with these defaults.
    for option, value in {zmq.RCVTIMEO: _REPLY_MS, zmq.SNDTIMEO: _REPLY_MS, zmq.LINGER: 0}.items():
        zmq.Context.instance().setsockopt(option, value)
    try:
        await in_thread(partial(_run, link))
    except zmq.Again:
        raise DeviceError("Pupil Capture does not answer") from None


def _run(link: DeviceLink, stop: Event) -> None:
    host, port = link.settings.host_and_port(_PORT)
    device = Device(host or "127.0.0.1", port)
    try:
        device.send_notification({"subject": "frame_publishing.set_format", "format": "jpeg"})
        if link.settings.backup:
            device.request_plugin_start("Annotation_Capture", {})
            device.request_recording_start()
        with device.subscribe(["frame.world", "gaze."]) as subscription:
            _receive(link, device, subscription, stop)
        if link.stop_requested and link.settings.backup:
            _mirror(link, device)
            device.request_recording_stop()
    finally:
        device.disconnect()


def _receive(link: DeviceLink, device: Any, subscription: Any, stop: Event) -> None:
    measure_at = 0.0
    while not stop.is_set():
        if time.monotonic() >= measure_at:
            link.set_clock(_echo(device) for _ in range(_ECHOES))
            measure_at = time.monotonic() + link.settings.clock_period_s
        _mirror(link, device)
        if message := subscription.recv_new_message(_POLL_MS):
            fields, stamp_ns = message.payload, to_ns(message.payload["timestamp"])
            if not message.topic.startswith("frame"):
                x, y = fields["norm_pos"]
                link.add(core_gaze(stamp_ns, x, y, fields["confidence"]))
            elif link.wants_frame(stamp_ns):
                link.add(_frame(stamp_ns, fields, message.raw_data[0]))


def _frame(stamp_ns: int, fields: dict[str, Any], data: bytes) -> Frame:
    """The format is shared by all of Capture's clients, so another may have changed it."""
    if (encoding := _RAW_ENCODINGS.get(fields["format"])) is None:
        return images.frame_from_compressed(stamp_ns, data)
    width, height = fields["width"], fields["height"]
    pixels = images.raw_pixels(data, encoding, width, height, len(data) // height)
    return images.frame_from_rgb(stamp_ns, pixels)


def _echo(device: Any) -> ClockSample:
    return ClockSample.between(
        time.time_ns(), to_ns(device.request_current_pupil_time()), time.time_ns()
    )


def _mirror(link: DeviceLink, device: Any) -> None:
    while link.markers:
        stamp_ns, text = link.markers[0]
        device.send_annotation(text, to_s(stamp_ns - link.offset_ns), duration=0.0)
        link.markers.popleft()
