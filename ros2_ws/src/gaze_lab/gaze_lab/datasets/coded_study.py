"""A study's trials as a dataset: real gaze, with the coders' marks as its truth."""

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
    """A trial's name ends with a hash of its marks, so that new marks are scored anew."""

    def __init__(self, folder: Path, coder: str) -> None:
        trials = list(completed_trials(Study(folder)))
        coders = sorted({name for trial in trials for name in trial.codes})
        if coder and coder not in coders:
            raise InputError(f"{folder}: no coder is '{coder}'.{suggestion(coder, coders)}")
        self._trials = {
            f"{each.name}-{json_digest([each.attempt.number, [*map(asdict, each.marks())]])[:6]}": each
            for each in (trial.coded_by(coder) if coder else trial for trial in trials)
            if each.codes and each.questions and not each.excluded
        }
        if not self._trials:
            raise InputError(f"{folder}: no trial is coded and kept. Run askgaze code first.")
        agreed = [
            f" {row['coder']} and {row['other_coder']} marked the same thing in "
            f"{row['same_thing']:.0%} of their {row['questions']} common questions."
            for row in inter_rater_agreement(trials)
            if row["same_thing"] is not None
        ]
        kept = f"{len(self._trials)} of its {len(trials)} trials are coded and kept"
        source = "Gaze is as recorded, and simulated in a rehearsal"
        self.gaze_source = f"{source}; {kept}.{''.join(agreed)}"

    def names(self) -> list[str]:
        return list(self._trials)

    def take(self, name: str, wearer: WearerSettings) -> AnnotatedRecording:
        trial = self._trials[name]
        recording, questions = trial.recording(), []
        for asked, query, mark in zip(trial.questions, trial.queries(), trial.marks(), strict=True):
            heard = Utterance(asked["start_ns"], asked["end_ns"], asked["question"])
            targets = _targets(trial, query, mark) if query and mark.boxes else TargetOutlines()
            truth = replace(ground_truth_of(mark), targets=targets)
            questions.append(
                (
                    with_corrected_transcript(query.utterance if query else heard, mark.transcript),
                    truth,
                )
            )
        return AnnotatedRecording(trial.participant.id, recording, tuple(questions))


def with_corrected_transcript(heard: Utterance, text: str) -> Utterance:
    """Words that were heard right keep their times. The others share those that they replace."""
    if text == heard.text or not heard.words:
        return replace(heard, text=text)
    old, new, words = heard.words, text.split(), []
    before, after = (
        [str(lowercase_words(w.text)) for w in old],
        [str(lowercase_words(w)) for w in new],
    )
    for kind, low, high, first, last in SequenceMatcher(None, before, after, False).get_opcodes():
        if kind == "equal":
            spans = [(each.start_ns, each.end_ns) for each in old[low:high]]
        else:
            start_ns = old[low].start_ns if low < len(old) else old[-1].end_ns
            step_ns = (old[high - 1].end_ns - start_ns) // max(1, last - first) if high > low else 0
            starts_ns = (start_ns + n * step_ns for n in range(last - first))
            spans = [(each, each + step_ns) for each in starts_ns]
        words += [Word(word, *span) for word, span in zip(new[first:last], spans, strict=True)]
    return replace(heard, text=text, words=tuple(words))


def _targets(trial: Trial, query: Query, mark: QuestionAnnotation) -> TargetOutlines:
    """The coder's boxes, carried from the keyframe to the question's frames by head motion."""
    marked, asked = query.keyframe.frame, query.utterance
    start_ns = min(marked.stamp_ns, asked.start_ns - _LEAD_NS)
    frames: dict[int, Frame] = {
        each.stamp_ns: each
        for each in trial.recording().frames()
        if start_ns <= each.stamp_ns <= asked.end_ns
    } | {marked.stamp_ns: marked}
    size, stamps_ns = (marked.width_px, marked.height_px), sorted(frames)
    camera = camera_for(CameraSettings(), *size, query.keyframe.camera)
    head = HeadMotion([frames[each] for each in stamps_ns], camera)
    corners = np.array(mark.boxes)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    points = corners.reshape(-1, 2)
    rays = head.to_scene(camera.rays(points), marked.stamp_ns)
    carried = {}
    for stamp_ns in stamps_ns:
        places = camera.project(head.to_camera(rays, stamp_ns))
        if np.isfinite(places).all():
            carried[stamp_ns] = cv2.findHomography(points * size, places * size)[0]
    carried = {at: each for at, each in carried.items() if each is not None}
    carried[marked.stamp_ns] = np.eye(3)
    objects = tuple((each * size,) for each in corners)
    return TargetOutlines(
        objects, np.array([*carried], np.int64), np.array([*carried.values()]), size
    )
