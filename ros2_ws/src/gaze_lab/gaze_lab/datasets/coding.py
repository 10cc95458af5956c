"""Applying a coder's work to a question: a corrected transcript, and boxes around its objects."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import cv2
import numpy as np

from gaze_core.camera import camera_for
from gaze_core.clock import to_ns
from gaze_core.language import lowercase_words
from gaze_core.recording import Recording
from gaze_core.records import Frame, Query, Utterance, Word
from gaze_core.scoring.ground_truth import TargetOutlines
from gaze_core.settings.geometry import CameraSettings
from gaze_study.annotations import NormalizedBox
from gaze_tracker.sync.head_motion import HeadMotion

_LEAD_NS = to_ns(1.0)


def with_corrected_transcript(utterance: Utterance, text: str) -> Utterance:
    """Replace an utterance's text, keeping the times of the words that are unchanged.

    Corrected words divide the time of the words that they replace equally.
    """
    if text == utterance.text or not utterance.words:
        return replace(utterance, text=text)
    old, new, words = utterance.words, text.split(), []
    before = [str(lowercase_words(word.text)) for word in old]
    after = [str(lowercase_words(word)) for word in new]
    for operation, low, high, first, last in SequenceMatcher(
        None, before, after, False
    ).get_opcodes():
        if operation == "equal":
            spans = [(word.start_ns, word.end_ns) for word in old[low:high]]
        else:
            start_ns = old[low].start_ns if low < len(old) else old[-1].end_ns
            step_ns = (old[high - 1].end_ns - start_ns) // max(1, last - first) if high > low else 0
            starts_ns = (start_ns + n * step_ns for n in range(last - first))
            spans = [(ns, ns + step_ns) for ns in starts_ns]
        words += [Word(word, *span) for word, span in zip(new[first:last], spans, strict=True)]
    return replace(utterance, text=text, words=tuple(words))


def track_boxes(
    recording: Recording, query: Query, boxes: Sequence[NormalizedBox]
) -> TargetOutlines:
    """Map the coder's boxes from the keyframe to the question's other frames, by head motion."""
    keyframe, utterance = query.keyframe.frame, query.utterance
    start_ns = min(keyframe.stamp_ns, utterance.start_ns - _LEAD_NS)
    frames: dict[int, Frame] = {
        frame.stamp_ns: frame
        for frame in recording.frames()
        if start_ns <= frame.stamp_ns <= utterance.end_ns
    } | {keyframe.stamp_ns: keyframe}
    size, stamps_ns = (keyframe.width_px, keyframe.height_px), sorted(frames)
    camera = camera_for(CameraSettings(), *size, query.keyframe.camera)
    head = HeadMotion([frames[stamp_ns] for stamp_ns in stamps_ns], camera)
    corners = np.array(boxes)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    points = corners.reshape(-1, 2)
    rays = head.to_scene(camera.rays(points), keyframe.stamp_ns)
    homographies = {}
    for stamp_ns in stamps_ns:
        projected = camera.project(head.to_camera(rays, stamp_ns))
        if np.isfinite(projected).all():
            homography = cv2.findHomography(points * size, projected * size)[0]
            if homography is not None:
                homographies[stamp_ns] = homography
    homographies[keyframe.stamp_ns] = np.eye(3)
    objects = tuple((polygon * size,) for polygon in corners)
    return TargetOutlines(
        objects, np.array([*homographies], np.int64), np.array([*homographies.values()]), size
    )
