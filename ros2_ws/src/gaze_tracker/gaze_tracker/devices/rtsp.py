"""Receives H.264 scene video over RTSP with Pupil Labs' client, stamped by RTCP sender reports."""

import asyncio
import logging
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from av.video.reformatter import VideoReformatter

from gaze_core.clock import to_ns
from gaze_core.errors import needs_extra
from gaze_core.images import frame_from_bgr
from gaze_core.records import Frame
from gaze_tracker.devices.link import DeviceLink

with needs_extra("headsets", "Live headsets"):
    from pupil_labs.realtime_api.streaming import RTSPRawStreamer, RTSPVideoFrameStreamer

QUIET_CLIENT: dict[str, Any] = {"log_level": logging.CRITICAL}
"""Options that silence the client's log, since the link already reports its failures."""
_MAX_DECODING_LAG_NS = to_ns(1.0)
# H.264 NAL unit types, and RTP's fragmentation unit (RFC 6184).
_NON_IDR_SLICE, _IDR_SLICE, _FU_A = 1, 5, 28
_NAL_TYPE_MASK = 31


async def stream_scene_video(link: DeviceLink, url: str) -> None:
    """Decode the video at `url`, and publish its frames as JPEG."""
    reformatter = VideoReformatter()  # Shared, or each frame would set up a scaler of its own.

    def encode(decoded: Any) -> Frame:
        bgr = reformatter.reformat(decoded.av_frame, format="bgr24").to_ndarray()
        return frame_from_bgr(decoded.timestamp_unix_ns, bgr)

    async with _SkippingVideoStreamer(url, link=link, **QUIET_CLIENT) as streamer:
        async for decoded in streamer.receive():
            stamp_ns = decoded.timestamp_unix_ns
            await asyncio.to_thread(link.publish_frame, stamp_ns, partial(encode, decoded))


class _SkippingPacketStreamer(RTSPRawStreamer):
    """Drops packets up to the next keyframe whenever the CPU cannot keep up with decoding."""

    def __init__(self, url: str, link: DeviceLink, **options: Any) -> None:
        super().__init__(url, **options)
        self._link = link

    async def receive(self) -> AsyncIterator[Any]:
        skipping, last_stamp_s = False, 0.0
        async for packet in super().receive():
            nal_type, stamp_s = packet.raw[0] & _NAL_TYPE_MASK, packet.timestamp_unix_seconds
            if nal_type == _FU_A:
                nal_type = packet.raw[1] & _NAL_TYPE_MASK
            if nal_type == _IDR_SLICE:
                skipping = False
            elif nal_type == _NON_IDR_SLICE and stamp_s != last_stamp_s:
                skipping = skipping or self._link.age_ns(to_ns(stamp_s)) > _MAX_DECODING_LAG_NS
                if skipping:
                    self._link.status.late_frames_skipped += 1
                last_stamp_s = stamp_s
            if not (skipping and nal_type == _NON_IDR_SLICE):
                yield packet


class _SkippingVideoStreamer(RTSPVideoFrameStreamer, _SkippingPacketStreamer):
    """The client's decoder, fed by `_SkippingPacketStreamer` through the order of the bases."""
