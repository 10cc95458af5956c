"""Scene video over RTSP, stamped by its sender's reports, through Pupil Labs' client."""

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import Any

from av.video.reformatter import VideoReformatter

from gaze_core.clock import to_ns
from gaze_core.errors import needs_extra
from gaze_core.images import frame_from_bgr
from gaze_core.records import Frame
from gaze_tracker.devices.link import DeviceLink

with needs_extra("headsets", "Live headsets"):
    from pupil_labs.realtime_api.streaming import RTSPRawStreamer, RTSPVideoFrameStreamer

QUIET: dict[str, Any] = {"log_level": logging.CRITICAL}
"""A failure is reported once, by us."""
_FAR_BEHIND_NS = to_ns(1.0)
# Kinds of H.264 unit, and of RTP packet (RFC 6184).
_PREDICTED, _KEY, _FRAGMENT = 1, 5, 28


async def scene_video(link: DeviceLink, url: str) -> None:
    converter = VideoReformatter()  # A frame's own would be set up anew each time.

    def frame(picture: Any) -> Frame:
        bgr = converter.reformat(picture.av_frame, format="bgr24").to_ndarray()
        return frame_from_bgr(picture.timestamp_unix_ns, bgr)

    async with _Pictures(url, link=link, **QUIET) as pictures:
        async for picture in pictures.receive():
            if link.wants_frame(picture.timestamp_unix_ns):
                link.add(await asyncio.to_thread(frame, picture))


class _Packets(RTSPRawStreamer):
    """When even decoding is too much for the CPU, all up to the next keyframe is left out."""

    def __init__(self, url: str, link: DeviceLink, **options: Any) -> None:
        super().__init__(url, **options)
        self._link = link

    async def receive(self) -> AsyncIterator[Any]:
        skipping, last_s = False, 0.0
        async for packet in super().receive():
            kind, stamp_s = packet.raw[0] & 31, packet.timestamp_unix_seconds
            kind = packet.raw[1] & 31 if kind == _FRAGMENT else kind
            if kind == _KEY:
                skipping = False
            elif kind == _PREDICTED and stamp_s != last_s:
                skipping = skipping or self._link.age_ns(to_ns(stamp_s)) > _FAR_BEHIND_NS
                if skipping:
                    self._link.count_skipped()
                last_s = stamp_s
            if not (skipping and kind == _PREDICTED):
                yield packet


class _Pictures(RTSPVideoFrameStreamer, _Packets):
    """The client's own decoder, on those packets."""
