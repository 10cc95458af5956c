"""Receives H.264 scene video over RTSP with Pupil Labs' client, stamped by RTCP sender reports.

The client's own decoder would pass on the frames that packet loss has smeared, so it is not used.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from gaze_core.clock import SECOND_NS, to_ns
from gaze_core.errors import needs_extra
from gaze_core.images import frame_from_bgr
from gaze_core.records import Frame
from gaze_tracker.devices.h264_frames import CodedFrame, FrameAssembler
from gaze_tracker.devices.link import DeviceLink

with needs_extra("headsets", "Live headsets"):
    from pupil_labs.realtime_api.streaming import RTSPVideoFrameStreamer
    from pupil_labs.realtime_api.streaming.base import (
        SDPDataNotAvailableError,
        _UnknownClockoffsetError,
    )
    from pupil_labs.realtime_api.streaming.nal_unit import extract_payload_from_nal_unit

QUIET_CLIENT: dict[str, Any] = {"log_level": logging.CRITICAL}
"""Options that silence the client's log, since the link already reports its failures."""
_MAX_DECODING_LAG_NS = to_ns(1.0)
_RTP_TICKS = 2**32
_TEARDOWN_TIMEOUT_S = 1.0


@asynccontextmanager
async def _playing(streamer: Any) -> AsyncIterator[None]:
    """The client only starts to end its session, so wait until the device has agreed."""
    try:
        async with streamer:
            yield
    finally:
        await asyncio.wait([streamer.reader._runner], timeout=_TEARDOWN_TIMEOUT_S)


async def received(link: DeviceLink, streamer: Any) -> AsyncIterator[tuple[int, Any]]:
    """What one of the client's streamers receives, each with its stamp on the device's clock."""
    async with _playing(streamer):
        async for datum in streamer.receive():
            yield _unwrapped_ns(link, streamer.reader, datum.timestamp_unix_ns), datum


def _unwrapped_ns(link: DeviceLink, reader: Any, stamp_ns: int) -> int:
    """RTP's counter wraps, at 90 kHz every 13 hours. The client's stamps are then a whole period
    off until the next sender report."""
    period_ns = _RTP_TICKS * SECOND_NS // int(reader.get_rtpmap()["clockRate"])
    age_ns = link.age_ns(stamp_ns)
    is_off = abs(abs(age_ns) - period_ns) < to_ns(link.settings.stall_s)
    return stamp_ns + round(age_ns / period_ns) * period_ns if is_off else stamp_ns


async def stream_scene_video(link: DeviceLink, url: str) -> None:
    """Decode the video at `url`, and publish its frames as JPEG."""
    reformatter = VideoReformatter()  # Shared, or each frame would set up a scaler of its own.

    def encode(decoded: Any) -> Frame:
        bgr = reformatter.reformat(decoded, format="bgr24").to_ndarray()
        return frame_from_bgr(decoded.pts, bgr)

    streamer = RTSPVideoFrameStreamer(url, **QUIET_CLIENT)
    async with _playing(streamer):
        decoder: Any = None
        async for coded in _decodable_frames(streamer.reader, link):
            units = [extract_payload_from_nal_unit(payload) for payload in coded.payloads]
            if decoder is None:
                decoder = av.CodecContext.create(streamer.encoding, "r")
                with suppress(SDPDataNotAvailableError):  # Then they come with the key frames.
                    units = [*(streamer.sprop_parameter_set_payloads or ()), *units]
            packet = av.Packet(b"".join(units))
            packet.pts = coded.stamp_ns
            for decoded in decoder.decode(packet):
                await asyncio.to_thread(link.publish_frame, decoded.pts, partial(encode, decoded))


async def _decodable_frames(reader: Any, link: DeviceLink) -> AsyncIterator[CodedFrame]:
    """After packet loss, or when the CPU cannot keep up, drop frames up to the next keyframe."""
    parameter_sets: list[bytes] = []
    has_begun = is_damaged = is_late = False
    async for frame in _coded_frames(reader, link):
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
            link.note_frame(frame.stamp_ns)
            link.status.late_frames_skipped += 1
        else:
            frame.payloads[:0], parameter_sets = parameter_sets, []
            yield frame


async def _coded_frames(reader: Any, link: DeviceLink) -> AsyncIterator[CodedFrame]:
    assembler = FrameAssembler()
    async for packet in reader.iter_packets():
        try:
            stamp_ns = to_ns(reader.absolute_timestamp_from_packet(packet))
        except _UnknownClockoffsetError:  # No sender report has come yet.
            continue
        payload, stamp_ns = bytes(packet.data), _unwrapped_ns(link, reader, stamp_ns)
        if frame := assembler.add(packet.seq, packet.ts, bool(packet.m), payload, stamp_ns):
            yield frame
