"""A recording of one or more videos, with gaze that is already read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import error as ZlibError

from gaze_core.camera import Camera
from gaze_core.clock import to_s
from gaze_core.errors import InputError, one_line
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance
from gaze_tracker.recordings import media_readers


@dataclass(frozen=True)
class Clip:
    """`stamps_ns` holds each frame's stamp; or only the first's, if the video's own times hold."""

    video: Path
    stamps_ns: Sequence[int]

    def frames(self) -> Iterator[Frame]:
        frames = media_readers.video_frames(self.video)
        if len(self.stamps_ns) == 1:
            return (replace(f, stamp_ns=f.stamp_ns + self.stamps_ns[0]) for f in frames)
        # A recording that was cut short has a few more of the one than of the other.
        return (replace(f, stamp_ns=ns) for f, ns in zip(frames, self.stamps_ns, strict=False))

    def audio(self) -> Iterator[AudioChunk]:
        chunks = (
            media_readers.read_audio_chunks(self.video)
            if media_readers.has_sound(self.video)
            else ()
        )
        return (replace(each, stamp_ns=each.stamp_ns + self.stamps_ns[0]) for each in chunks)


class Footage:
    def __init__(
        self, folder: Path, clips: Sequence[Clip], gaze: list[GazeSample], camera: Camera | None
    ) -> None:
        self._clips, self._gaze = [each for each in clips if len(each.stamps_ns)], gaze
        if missing := [each.video for each in clips if not each.video.is_file()]:
            raise without_video(folder, gaze, f"'{missing[0].relative_to(folder)}'")
        if (first := next(self.frames(), None)) is None:
            raise InputError(f"{folder}: its scene video holds no frames.")
        self.start_ns, size = first.stamp_ns, (first.width_px, first.height_px)
        self.camera = camera.resized(*size) if camera else Camera(*size)

    def frames(self) -> Iterator[Frame]:
        return (frame for clip in self._clips for frame in clip.frames())

    def gaze(self) -> Iterator[GazeSample]:
        return iter(self._gaze)

    def audio(self) -> Iterator[AudioChunk]:
        return (chunk for clip in self._clips for chunk in clip.audio())

    def utterances(self) -> Iterator[Utterance]:
        return iter(())


def without_video(folder: Path, gaze: Sequence[GazeSample], video: str) -> InputError:
    seconds = to_s(gaze[-1].stamp_ns - gaze[0].stamp_ns) if gaze else 0
    return InputError(
        f"{folder}: it has {len(gaze):,} gaze samples over {seconds:.0f} s, "
        f"but its scene video {video} is missing."
    )


def in_time(gaze: Iterable[GazeSample]) -> list[GazeSample]:
    return sorted(gaze, key=lambda sample: sample.stamp_ns)


def parts(folder: Path, pattern: str) -> list[Path]:
    """In the order of the numbers in their names, so that part 10 follows part 9."""
    return sorted(
        folder.glob(pattern),
        key=lambda path: [int(n) for n in re.findall(r"\d+", str(path.relative_to(folder)))],
    )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever is wrong in a vendor's file becomes an error that names the file."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: it is missing.") from None
    except KeyError as error:
        raise InputError(f"{path}: it lacks {error}.") from None
    except (
        OSError, EOFError, ZlibError, ValueError, TypeError, IndexError, AttributeError,
        ArithmeticError, RecursionError,
    ) as error:  # fmt: skip
        raise InputError(f"{path}: cannot be read: {one_line(error)}") from None
