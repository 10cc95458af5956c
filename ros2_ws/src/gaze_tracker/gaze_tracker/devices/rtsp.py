"""Receives H.264 scene video over RTSP with Pupil Labs' client, stamped by RTCP sender reports.

The client's own decoder would pass on the frames that packet loss has smeared, so it is not used.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from gaze_core.clock import to_ns
from gaze_core.errors import needs_extra
from gaze_core.images import frame_from_bgr
from gaze_core.records import Frame
from gaze_tracker.devices.h264_frames import CodedFrame, FrameAssembler
from gaze_tracker.devices.link import DeviceLink

with needs_extra("headsets", "Live headsets"):
    from pupil_labs.realtime_api.streaming import RTSPVideoFrameStreamer
    from pupil_labs.realtime_api.streaming.base import _UnknownClockoffsetError
    from pupil_labs.realtime_api.streaming.nal_unit import extract_payload_from_nal_unit

QUIET_CLIENT: dict[str, Any] = {"log_level": logging.CRITICAL}
"""Options that silence the client's log, since the link already reports its failures."""
_MAX_DECODING_LAG_NS = to_ns(1.0)


async def stream_scene_video(link: DeviceLink, url: str) -> None:
    """Decode the video at `url`, and publish its frames as JPEG."""
    reformatter = VideoReformatter()  # Shared, or each frame would set up a scaler of its own.

    def encode(decoded: Any) -> Frame:
        bgr = reformatter.reformat(decoded, format="bgr24").to_ndarray()
        return frame_from_bgr(decoded.pts, bgr)

    streamer = RTSPVideoFrameStreamer(url, **QUIET_CLIENT)
    async with streamer:
        decoder: Any = None
        async for coded in _decodable_frames(streamer.reader, link):
            units = [extract_payload_from_nal_unit(payload) for payload in coded.payloads]
            if decoder is None:
                decoder = av.CodecContext.create(streamer.encoding, "r")
                units = [*(streamer.sprop_parameter_set_payloads or ()), *units]
            packet = av.Packet(b"".join(units))
            packet.pts = coded.stamp_ns
            for decoded in decoder.decode(packet):
                await asyncio.to_thread(link.publish_frame, decoded.pts, partial(encode, decoded))


async def _decodable_frames(reader: Any, link: DeviceLink) -> AsyncIterator[CodedFrame]:
    """After packet loss, or when the CPU cannot keep up, drop frames up to the next keyframe."""
    parameter_sets: list[bytes] = []
    has_begun = is_damaged = is_late = False
    async for frame in _coded_frames(reader):
        if frame.is_complete and not frame.has_picture:
            parameter_sets = [*parameter_sets[-8:], *frame.payloads]
            continue
        if frame.is_complete and frame.is_keyframe:
            has_begun, is_damaged, is_late = True, False, False
        else:
            is_damaged |= not frame.is_complete
            is_late |= link.age_ns(frame.stamp_ns) > _MAX_DECODING_LAG_NS
        if not has_begun:
            continue
        if is_damaged:
            link.drop_damaged_frame(frame.stamp_ns)
        elif is_late:
            link.status.late_frames_skipped += 1
        else:
            frame.payloads[:0], parameter_sets = parameter_sets, []
            yield frame


async def _coded_frames(reader: Any) -> AsyncIterator[CodedFrame]:
    assembler = FrameAssembler()
    async for packet in reader.iter_packets():
        try:
            stamp_ns = to_ns(reader.absolute_timestamp_from_packet(packet))
        except _UnknownClockoffsetError:  # No sender report has come yet.
            continue
        payload = bytes(packet.data)
        if frame := assembler.add(packet.seq, packet.ts, bool(packet.m), payload, stamp_ns):
            yield frame
