"""A trial as a video that can be shown: gaze, question and answer over the scene, faces blurred."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import soxr

from gaze_core import images
from gaze_core.clock import SECOND_NS
from gaze_core.errors import InputError, writing
from gaze_core.records import Answer, AudioChunk, Pixels, Status
from gaze_study.face_blurring import FaceBlurrer
from gaze_study.trials import Trial
from gaze_tracker.recordings.media_writers import write_video
from gaze_tracker.recordings.recording import Recording
from gaze_vlm import overlay
from speech.settings import RATE_HZ

_VIDEO_HZ = 10
_STEP_NS = SECOND_NS // _VIDEO_HZ


def write_trial_video(trial: Trial, path: Path, faces: FaceBlurrer, with_sound: bool) -> None:
    """The file appears whole or not at all."""
    recording = trial.recording(margins=False)
    if next(recording.frames(), None) is None:
        raise InputError(f"{trial.name}: no frame was recorded in it.")
    sound = _sound(recording) if with_sound else None
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}")
        write_video(partial, _pictures(trial, recording, faces), _VIDEO_HZ, sound, small=True)
        partial.replace(path)


def _pictures(trial: Trial, recording: Recording, faces: FaceBlurrer) -> Iterator[Pixels]:
    """At a steady rate: each frame stays until the next."""
    # With the margins, because the trial's last gaze arrives after its end.
    gaze = sorted(trial.recording().gaze(), key=lambda each: each.stamp_ns)
    stamps_ns, captions = [each.stamp_ns for each in gaze], sorted(_captions(trial).items())
    size = overlay.display_image(next(recording.frames())).shape[1::-1]
    scenes = faces.blurred(
        (frame.stamp_ns, images.resize(overlay.display_image(frame), *size))
        for frame in recording.frames()
    )
    now_ns = recording.start_ns
    for shown, following in pairwise(chain(scenes, [None])):
        assert shown
        while now_ns < (following[0] if following else shown[0] + _STEP_NS):
            since, until = (bisect_right(stamps_ns, now_ns - ago) for ago in (overlay.TRAIL_NS, 0))
            caption = next((each for at, each in reversed(captions) if at <= now_ns), None)
            trail = gaze[since:until]
            ringed = trail[-1] if trail and trail[-1].in_frame else None
            yield overlay.draw_live_overlay(shown[1], trail, ringed, caption)
            now_ns += _STEP_NS


def _captions(trial: Trial) -> dict[int, Answer]:
    """By when each appears: a question as it begins, and its answer with its first word."""
    captions = {}
    for asked, mark in zip(trial.questions, trial.marks(), strict=True):
        head = "", asked["start_ns"], mark.transcript
        captions[asked["start_ns"]] = Answer(*head, Status.PARTIAL)
        if asked["first_word_ms"] is not None:
            answered_ns = asked["end_ns"] + asked["first_word_ms"] * 10**6
            captions[answered_ns] = Answer(*head, Status.ANSWERED, asked["answer"])
    return captions


def _sound(recording: Recording) -> AudioChunk | None:
    """The microphone's, from the first frame, with silence in its gaps."""
    if not (chunks := list(recording.audio())):
        return None
    rate_hz, parts, length = chunks[0].rate_hz, [], 0
    for chunk in chunks:
        ahead = (chunk.stamp_ns - recording.start_ns) * rate_hz // SECOND_NS - length
        # Stamps jitter, and sound that is cut to follow them clicks.
        ahead *= abs(ahead) > rate_hz // _VIDEO_HZ
        parts += [np.zeros(max(0, ahead), np.int16), chunk.samples[max(0, -ahead) :]]
        length += len(parts[-2]) + len(parts[-1])
    return AudioChunk(0, RATE_HZ, soxr.resample(np.concatenate(parts), rate_hz, RATE_HZ))
