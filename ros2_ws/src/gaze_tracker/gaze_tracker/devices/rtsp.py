"""Scene video over RTSP, stamped by its sender's reports, through Pupil Labs' client."""

import asyncio
import logging
from typing import Any

from gaze_core.errors import needs_extra
from gaze_core.images import frame_of_pixels
from gaze_core.records import Frame
from gaze_tracker.devices.link import Link

with needs_extra("headsets", "Live headsets"):
    from pupil_labs.realtime_api import receive_video_frames

QUIET: dict[str, Any] = {"log_level": logging.CRITICAL}
"""A failure is reported once, by us."""


async def scene_video(link: Link, url: str) -> None:
    async for picture in receive_video_frames(url, **QUIET):
        if link.is_timely(picture.timestamp_unix_ns):
            link.add(await asyncio.to_thread(_frame, picture))


def _frame(picture: Any) -> Frame:
    return frame_of_pixels(picture.timestamp_unix_ns, picture.to_ndarray(format="rgb24"))
