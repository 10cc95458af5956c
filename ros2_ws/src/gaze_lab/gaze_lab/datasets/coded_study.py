"""A study's trials as a dataset, with the coders' annotations as ground truth."""

from dataclasses import asdict, replace
from difflib import SequenceMatcher
from pathlib import Path

import cv2
import numpy as np

from gaze_core.camera import camera_for
from gaze_core.clock import to_ns
from gaze_core.errors import InputError, suggestion
from gaze_core.files.digests import json_digest
from gaze_core.language import lowercase_words
from gaze_core.records import Frame, Query, Utterance, Word
from gaze_core.scoring.ground_truth import AnnotatedRecording, TargetOutlines
from gaze_core.settings.geometry import CameraSettings
from gaze_sim.wearer.settings import WearerSettings
from gaze_study.agreement import inter_rater_agreement
from gaze_study.annotations import QuestionAnnotation
from gaze_study.storage import Study
from gaze_study.trials import Trial, completed_trials, ground_truth_of
from gaze_tracker.sync.head_motion import HeadMotion

_LEAD_NS = to_ns(1.0)


class CodedStudy:
    """The trials that are coded, have questions and are not excluded.

    With `coder`, only that person's annotations are used. Raises `InputError` if the coder is
    unknown or no trial is usable.
    """

    def __init__(self, folder: Path, coder: str) -> None:
        trials = list(completed_trials(Study(folder)))
        coders = sorted({name for trial in trials for name in trial.codes})
        if coder and coder not in coders:
            raise InputError(f"{folder}: no coder is named '{coder}'.{suggestion(coder, coders)}")
        self._trials = {
            _recording_name(trial): trial
            for trial in ([trial.coded_by(coder) for trial in trials] if coder else trials)
            if trial.codes and trial.questions and not trial.excluded
        }
        if not self._trials:
            raise InputError(
                f"{folder}: no trial is coded, or all coded trials are excluded. "
                "Run askgaze code first."
            )
        agreements = "".join(
            f" {row['coder']} and {row['other_coder']} marked the same object in "
            f"{row['same_thing']:.0%} of the {row['questions']} questions that both coded."
            for row in inter_rater_agreement(trials)
            if row["same_thing"] is not None
        )
        self.gaze_source = (
            "Gaze is as recorded, or simulated if the session was a rehearsal. "
            f"{len(self._trials)} of {len(trials)} trials are coded and included.{agreements}"
        )

    def names(self) -> list[str]:
        return list(self._trials)

    def load(self, name: str, wearer: WearerSettings) -> AnnotatedRecording:
        trial = self._trials[name]
        recording, questions = trial.recording(), []
        for event, query, annotation in zip(
            trial.questions, trial.queries(), trial.marks(), strict=True
        ):
            if query:
                utterance = query.utterance
            else:
                utterance = Utterance(event["start_ns"], event["end_ns"], event["question"])
            targets = (
                _track_boxes(trial, query, annotation)
                if query and annotation.boxes
                else TargetOutlines()
            )
            truth = replace(ground_truth_of(annotation), targets=targets)
            questions.append((with_corrected_transcript(utterance, annotation.transcript), truth))
        return AnnotatedRecording(trial.participant.id, recording, tuple(questions))


def _recording_name(trial: Trial) -> str:
    """The name ends with a hash of the annotations, so that an edited trial is scored again."""
    annotations = [asdict(annotation) for annotation in trial.marks()]
    return f"{trial.name}-{json_digest([trial.attempt.number, annotations])[:6]}"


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


def _track_boxes(trial: Trial, query: Query, annotation: QuestionAnnotation) -> TargetOutlines:
    """Map the coder's boxes from the keyframe to the question's other frames, by head motion."""
    keyframe, utterance = query.keyframe.frame, query.utterance
    start_ns = min(keyframe.stamp_ns, utterance.start_ns - _LEAD_NS)
    frames: dict[int, Frame] = {
        frame.stamp_ns: frame
        for frame in trial.recording().frames()
        if start_ns <= frame.stamp_ns <= utterance.end_ns
    } | {keyframe.stamp_ns: keyframe}
    size, stamps_ns = (keyframe.width_px, keyframe.height_px), sorted(frames)
    camera = camera_for(CameraSettings(), *size, query.keyframe.camera)
    head = HeadMotion([frames[stamp_ns] for stamp_ns in stamps_ns], camera)
    corners = np.array(annotation.boxes)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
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
