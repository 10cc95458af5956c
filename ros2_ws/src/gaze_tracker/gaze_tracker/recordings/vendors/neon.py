"""A native Pupil Labs Neon recording, through the vendor's reader."""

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
from gaze_tracker.recordings.video_recording import without_video
from gaze_tracker.vendor_conversions import NEON_PX, gaze_at, opencv_camera


class NeonRecording:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if not any(folder.glob("Neon Scene Camera v1 ps*.mp4")):
            self.camera = Camera(*NEON_PX)
            raise without_video(folder, list(self.gaze()), "'Neon Scene Camera v1 ps1.mp4'")
        with self._opened("scene video and calibration") as recording:
            self.start_ns = int(recording.scene.time[0])
            self.camera = _camera(recording)
        next(self.gaze(), None)

    def frames(self) -> Iterator[Frame]:
        with self._opened("scene video") as recording:
            for frame in recording.scene:
                yield frame_from_rgb(int(frame.time), frame.rgb)

    def gaze(self) -> Iterator[GazeSample]:
        with self._opened("gaze") as recording:
            stamps, points = recording.gaze.time, recording.gaze.point
            try:
                worn = recording.worn.sample(stamps).worn > 0
            except VendorRecording.SensorError:
                worn = [True] * len(stamps)
        width, height = self.camera.width_px, self.camera.height_px
        for stamp_ns, (x, y), is_worn in zip(stamps, points, worn, strict=True):
            yield gaze_at(int(stamp_ns), float(x) / width, float(y) / height, is_worn)

    def audio(self) -> Iterator[AudioChunk]:
        with self._opened("sound") as recording:
            try:
                sounds = recording.audio
            except VendorRecording.SensorError:  # The microphone is off unless the wearer asks.
                return
            yield from mono_chunks((int(sound.time), sound.av_frame) for sound in sounds)

    def utterances(self) -> Iterator[Utterance]:
        return iter(())

    @contextmanager
    def _opened(self, what: str) -> Iterator[Any]:
        try:
            with VendorRecording(self._folder) as recording:
                yield recording
        except (VendorRecording.SensorError, av.FFmpegError, OSError, ValueError, IndexError) as e:
            reason = one_line(e.__cause__ or e)
            raise InputError(f"{self._folder}: its {what} cannot be read: {reason}") from None


open_folder = NeonRecording


def _camera(recording: Any) -> Camera:
    size = int(recording.scene.width), int(recording.scene.height)
    if recording.calibration is None:
        return Camera(*size)
    lens = recording.calibration
    return opencv_camera(size, lens.scene_camera_matrix, lens.scene_distortion_coefficients)
