"""The plain files of a recording."""

import wave
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from gaze_core.records import Pixels


def write_video(path: Path, frames: Iterable[Pixels], rate_hz: int) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate_hz, {"preset": "ultrafast", "crf": "20"})
        for number, pixels in enumerate(frames):
            if number == 0:
                stream.height, stream.width = pixels.shape[:2]
                # H.264's usual half-size colour planes need even sides.
                stream.pix_fmt = "yuv444p" if stream.width % 2 or stream.height % 2 else "yuv420p"
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            container.mux(stream.encode(picture))
        container.mux(stream.encode())


def write_gaze(path: Path, times_s: NDArray[np.float64], places_px: NDArray[np.float64]) -> None:
    table = np.column_stack([times_s, places_px])
    np.savetxt(path, table, "%.3f", ",", header="time_s,x_px,y_px", comments="")


def write_sound(path: Path, samples: NDArray[np.int16], rate_hz: int) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate_hz, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
