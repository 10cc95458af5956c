"""A recording made of plain files: a video or photograph, a gaze table, and optionally audio."""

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

PHOTOGRAPH_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")
VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v")
AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".m4a", ".opus")
TABLE_SUFFIXES = (".csv", ".tsv")
_PHOTOGRAPH_PERIOD_NS = SECOND_NS // 5
_LATEST_GAZE_START_NS = 3600 * SECOND_NS
"""With no video duration to check against, gaze that starts later is taken to use another clock."""


class FileRecording:
    """Frames and audio start at time 0. A photograph is repeated until gaze and audio end."""

    start_ns = 0

    def __init__(
        self, scene: Path, gaze: Path, audio: Path | None, settings: GazeTableSettings
    ) -> None:
        self._scene = scene
        self._photograph = (
            read_photograph(scene) if scene.suffix.lower() in PHOTOGRAPH_SUFFIXES else None
        )
        first = self._photograph or next(media_readers.read_video_frames(scene), None)
        if first is None:
            raise InputError(f"{scene}: it holds no frames.")
        self.camera = Camera(first.width_px, first.height_px)
        self._gaze = read_gaze_table(gaze, first.width_px, first.height_px, settings)
        self._audio = audio or (
            scene if not self._photograph and media_readers.has_audio(scene) else None
        )
        if audio:
            next(media_readers.read_audio_chunks(audio), None)  # Reports an unreadable file now.

        video_ns = 0 if self._photograph else media_readers.duration_ns(scene)
        first_ns, last_ns = self._gaze[0].stamp_ns, self._gaze[-1].stamp_ns
        if last_ns < 0 or first_ns > (video_ns or _LATEST_GAZE_START_NS):
            raise InputError(
                f"{gaze}: its times run from {to_s(first_ns):g} to {to_s(last_ns):g} s, which "
                f"is outside {scene.name}. If its first row is at the first frame, "
                "give --time-zero first_row."
            )

    def frames(self) -> Iterator[Frame]:
        if not self._photograph:
            return media_readers.read_video_frames(self._scene)
        photograph = self._photograph
        end_ns = max([self._gaze[-1].stamp_ns, *(chunk.end_ns for chunk in self.audio())])
        stamps_ns = range(0, end_ns + 2 * _PHOTOGRAPH_PERIOD_NS, _PHOTOGRAPH_PERIOD_NS)
        return (replace(photograph, stamp_ns=stamp_ns) for stamp_ns in stamps_ns)

    def gaze(self) -> Iterator[GazeSample]:
        return iter(self._gaze)

    def audio(self) -> Iterator[AudioChunk]:
        return media_readers.read_audio_chunks(self._audio) if self._audio else iter(())

    def utterances(self) -> Iterator[Utterance]:
        return iter(())
