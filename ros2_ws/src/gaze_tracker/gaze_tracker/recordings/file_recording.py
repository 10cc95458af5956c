"""A recording made of plain files: a video or a photograph, a gaze table, and perhaps a sound."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gaze_core.camera import Camera
from gaze_core.clock import SECOND_NS, to_s
from gaze_core.errors import InputError
from gaze_core.images import read_photograph
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance
from gaze_tracker.recordings import media_readers
from gaze_tracker.recordings.gaze_table import read_gaze_table
from gaze_tracker.recordings.settings import GazeTableSettings

PHOTOGRAPHS = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")
VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v")
SOUNDS = (".wav", ".flac", ".mp3", ".ogg", ".m4a", ".opus")
TABLE_SUFFIXES = (".csv", ".tsv")
_PHOTOGRAPH_PERIOD_NS = SECOND_NS // 5
_LATEST_GAZE_START_NS = 3600 * SECOND_NS


class FileRecording:
    """The first frame and the first sound are at time 0. A photograph stays in view throughout."""

    start_ns = 0

    def __init__(
        self, scene: Path, gaze: Path, sound: Path | None, settings: GazeTableSettings
    ) -> None:
        self._scene = scene
        self._still = read_photograph(scene) if scene.suffix.lower() in PHOTOGRAPHS else None
        first = self._still or next(media_readers.video_frames(scene), None)
        if first is None:
            raise InputError(f"{scene}: it holds no frames.")
        self.camera = Camera(first.width_px, first.height_px)
        self._gaze = read_gaze_table(gaze, first.width_px, first.height_px, settings)
        self._sound = sound or (
            scene if not self._still and media_readers.has_sound(scene) else None
        )
        if sound:
            next(media_readers.read_audio_chunks(sound), None)

        video_ns = 0 if self._still else media_readers.duration_ns(scene)
        first_ns, last_ns = self._gaze[0].stamp_ns, self._gaze[-1].stamp_ns
        if last_ns < 0 or first_ns > (video_ns or _LATEST_GAZE_START_NS):
            raise InputError(
                f"{gaze}: its times run from {to_s(first_ns):g} to {to_s(last_ns):g} s, which "
                f"misses {scene.name}. If its first row is at the first frame, "
                "give --time-zero first_row."
            )

    def frames(self) -> Iterator[Frame]:
        if not self._still:
            return media_readers.video_frames(self._scene)
        still = self._still
        end_ns = max([self._gaze[-1].stamp_ns, *(chunk.end_ns for chunk in self.audio())])
        stamps = range(0, end_ns + 2 * _PHOTOGRAPH_PERIOD_NS, _PHOTOGRAPH_PERIOD_NS)
        return (replace(still, stamp_ns=stamp_ns) for stamp_ns in stamps)

    def gaze(self) -> Iterator[GazeSample]:
        return iter(self._gaze)

    def audio(self) -> Iterator[AudioChunk]:
        return media_readers.read_audio_chunks(self._sound) if self._sound else iter(())

    def utterances(self) -> Iterator[Utterance]:
        return iter(())
