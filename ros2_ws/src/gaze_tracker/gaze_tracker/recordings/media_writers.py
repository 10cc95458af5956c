"""The plain files of a recording."""

import io
import wave
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from gaze_core.records import AudioChunk, Pixels


def write_video(
    path: Path,
    frames: Iterable[Pixels],
    rate_hz: int,
    sound: AudioChunk | None = None,
    small: bool = False,
) -> None:
    """A `small` file takes longer to write."""
    with av.open(str(path), "w") as container:
        options = {"preset": "veryfast" if small else "ultrafast", "crf": "23" if small else "20"}
        stream = container.add_stream("libx264", rate_hz, options)
        track = container.add_stream("aac", sound.rate_hz, layout="mono") if sound else None
        for number, pixels in enumerate(frames):
            if number == 0:
                stream.height, stream.width = pixels.shape[:2]
                # H.264's usual half-size colour planes need even sides.
                stream.pix_fmt = "yuv444p" if stream.width % 2 or stream.height % 2 else "yuv420p"
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
        if sound and track:
            whole = av.AudioFrame.from_ndarray(sound.samples[None], "s16", "mono")
            whole.sample_rate, whole.pts = sound.rate_hz, 0
            container.mux([*track.encode(whole), *track.encode()])


def write_gaze_table(
    path: Path, times_s: NDArray[np.float64], places_px: NDArray[np.float64]
) -> None:
    table = np.column_stack([times_s, places_px])
    np.savetxt(path, table, "%.3f", ",", header="time_s,x_px,y_px", comments="")


def wav_bytes(samples: NDArray[np.int16], rate_hz: int) -> bytes:
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, rate_hz, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return content.getvalue()


def write_wav(path: Path, samples: NDArray[np.int16], rate_hz: int) -> None:
    path.write_bytes(wav_bytes(samples, rate_hz))
