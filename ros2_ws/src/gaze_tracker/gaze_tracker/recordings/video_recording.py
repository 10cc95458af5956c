"""A recording made of video files and gaze held in memory, which most vendors' readers return."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tokenize import TokenError
from zlib import error as ZlibError

from gaze_core.camera import Camera
from gaze_core.clock import to_s
from gaze_core.errors import InputError, one_line
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance
from gaze_tracker.recordings.media_readers import has_audio, read_audio_chunks, read_video_frames


@dataclass(frozen=True)
class VideoPart:
    """One video file, with a stamp for each frame.

    With only one stamp, that is the first frame's, and the video's own timing gives the others.
    """

    video: Path
    stamps_ns: Sequence[int]

    def frames(self) -> Iterator[Frame]:
        frames = read_video_frames(self.video)
        if len(self.stamps_ns) == 1:
            return (replace(f, stamp_ns=f.stamp_ns + self.stamps_ns[0]) for f in frames)
        # The numbers of frames and stamps differ slightly in a recording that was cut short.
        return (replace(f, stamp_ns=ns) for f, ns in zip(frames, self.stamps_ns, strict=False))

    def audio(self) -> Iterator[AudioChunk]:
        chunks = read_audio_chunks(self.video) if has_audio(self.video) else ()
        return (replace(chunk, stamp_ns=chunk.stamp_ns + self.stamps_ns[0]) for chunk in chunks)


class VideoRecording:
    """A `Recording` of consecutive video parts. A missing or empty video raises `InputError`."""

    def __init__(
        self,
        folder: Path,
        parts: Sequence[VideoPart],
        gaze: list[GazeSample],
        camera: Camera | None,
    ) -> None:
        self._parts, self._gaze = [part for part in parts if len(part.stamps_ns)], gaze
        if missing := [part.video for part in parts if not part.video.is_file()]:
            raise missing_video_error(folder, gaze, f"'{missing[0].relative_to(folder)}'")
        if (first := next(self.frames(), None)) is None:
            raise InputError(f"{folder}: its scene video holds no frames.")
        self.start_ns, size_px = first.stamp_ns, (first.width_px, first.height_px)
        self.camera = camera.resized(*size_px) if camera else Camera(*size_px)

    def frames(self) -> Iterator[Frame]:
        return (frame for part in self._parts for frame in part.frames())

    def gaze(self) -> Iterator[GazeSample]:
        return iter(self._gaze)

    def audio(self) -> Iterator[AudioChunk]:
        return (chunk for part in self._parts for chunk in part.audio())

    def utterances(self) -> Iterator[Utterance]:
        return iter(())


def missing_video_error(folder: Path, gaze: Sequence[GazeSample], video: str) -> InputError:
    """The error for a recording that has gaze, but lacks the file that `video` describes."""
    duration_s = to_s(gaze[-1].stamp_ns - gaze[0].stamp_ns) if gaze else 0
    return InputError(
        f"{folder}: it has {len(gaze):,} gaze samples over {duration_s:.0f} s, "
        f"but its scene video {video} is missing."
    )


def sorted_by_stamp(gaze: Iterable[GazeSample]) -> list[GazeSample]:
    return sorted(gaze, key=lambda sample: sample.stamp_ns)


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Turn any error from parsing a vendor's file into an `InputError` that names the file."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: the file is missing.") from None
    except KeyError as error:
        raise InputError(f"{path}: the field {error} is missing.") from None
    except (
        OSError, EOFError, ZlibError, ValueError, TypeError, IndexError, AttributeError,
        ArithmeticError, RecursionError, TokenError,
    ) as error:  # fmt: skip
        raise InputError(f"{path}: cannot be read: {one_line(error)}") from None
