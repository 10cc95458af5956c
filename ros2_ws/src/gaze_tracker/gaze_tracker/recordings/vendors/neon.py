"""Reads a native Pupil Labs Neon recording, through the vendor's library."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from pupil_labs.neon_recording import NeonRecording as VendorRecording

from gaze_core.camera import Camera
from gaze_core.errors import InputError, one_line
from gaze_core.images import frame_from_rgb
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance
from gaze_tracker.recordings.media_readers import mono_chunks
from gaze_tracker.recordings.video_recording import missing_video_error
from gaze_tracker.vendor_conversions import NEON_PX, checked_gaze, opencv_camera


class NeonRecording:
    """A `Recording` of a folder exported by the Companion app. Stamps are Unix time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if not any(folder.glob("Neon Scene Camera v1 ps*.mp4")):
            self.camera = Camera(*NEON_PX)
            raise missing_video_error(folder, list(self.gaze()), "'Neon Scene Camera v1 ps1.mp4'")
        with self._open("scene video and calibration") as recording:
            self.start_ns = int(recording.scene.time[0])
            self.camera = _read_camera(recording)
        next(self.gaze(), None)  # Reports unreadable gaze now, and not during playback.

    def frames(self) -> Iterator[Frame]:
        with self._open("scene video") as recording:
            for frame in recording.scene:
                yield frame_from_rgb(int(frame.time), frame.rgb)

    def gaze(self) -> Iterator[GazeSample]:
        with self._open("gaze") as recording:
            stamps_ns, points = recording.gaze.time, recording.gaze.point
            try:
                worn = recording.worn.sample(stamps_ns).worn > 0
            except VendorRecording.SensorError:
                worn = [True] * len(stamps_ns)
        width, height = self.camera.width_px, self.camera.height_px
        for stamp_ns, (x, y), is_worn in zip(stamps_ns, points, worn, strict=True):
            yield checked_gaze(int(stamp_ns), float(x) / width, float(y) / height, is_worn)

    def audio(self) -> Iterator[AudioChunk]:
        with self._open("audio") as recording:
            try:
                frames = recording.audio
            except VendorRecording.SensorError:  # The app records no audio by default.
                return
            yield from mono_chunks((int(frame.time), frame.av_frame) for frame in frames)

    def utterances(self) -> Iterator[Utterance]:
        return iter(())

    @contextmanager
    def _open(self, stream_name: str) -> Iterator[Any]:
        try:
            with VendorRecording(self._folder) as recording:
                yield recording
        except (VendorRecording.SensorError, av.FFmpegError, OSError, ValueError, IndexError) as e:
            reason = one_line(e.__cause__ or e)
            raise InputError(
                f"{self._folder}: its {stream_name} cannot be read: {reason}"
            ) from None


open_folder = NeonRecording


def _read_camera(recording: Any) -> Camera:
    size = int(recording.scene.width), int(recording.scene.height)
    if recording.calibration is None:
        return Camera(*size)
    calibration = recording.calibration
    return opencv_camera(
        size, calibration.scene_camera_matrix, calibration.scene_distortion_coefficients
    )
