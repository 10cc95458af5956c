"""A training set's held-back examples, as recordings: each keyframe in turn, with its trace."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaze_core.camera import Camera
from gaze_core.clock import SECOND_NS
from gaze_core.records import AudioChunk, Frame, GazeSample, Utterance
from gaze_core.scoring.ground_truth import AnnotatedRecording, GroundTruth
from gaze_lab.synthesis.training_set import TrainingSet
from gaze_sim.wearer.settings import WearerSettings
from gaze_vlm.glarify.gaze_views import GazeView

_SAMPLES_A_FRAME = 200


class Synthesized:
    """With `lead_s` 0 and `head_motion` ignore, the synchronizer finds the same keyframes again."""

    def __init__(self, folder: Path, wording: str) -> None:
        self._data, self._wording = TrainingSet(folder), wording
        self.gaze_source = str(self._data.description.get("gaze", ""))
        held_back = [each for each in self._data.examples if each.split == "test"]
        shuffled = np.random.default_rng(0).permutation(len(held_back))
        self._examples = {held_back[index].id: held_back[index] for index in shuffled}

    def names(self) -> list[str]:
        return list(self._examples)

    def take(self, name: str, wearer: WearerSettings) -> AnnotatedRecording:
        example = self._examples[name]
        sights = self._data.sights(each for each in example.noisy if not each.box)
        text = (self._wording == "direct" and example.direct_question) or example.question
        asked = Utterance(0, len(sights) * SECOND_NS, text)
        return AnnotatedRecording(
            example.group, _Slides(sights), ((asked, GroundTruth(reference=example.answer)),)
        )


class _Slides:
    """Each frame stands for one second."""

    start_ns = 0

    def __init__(self, sights: list[GazeView]) -> None:
        self._sights = sights
        self.camera = Camera(sights[0].frame.width_px, sights[0].frame.height_px)

    def frames(self) -> Iterator[Frame]:
        for index, sight in enumerate(self._sights):
            yield replace(sight.frame, stamp_ns=index * SECOND_NS + SECOND_NS // 2)

    def gaze(self) -> Iterator[GazeSample]:
        shares = (np.arange(_SAMPLES_A_FRAME) + 0.5) / _SAMPLES_A_FRAME
        for index, sight in enumerate(self._sights):
            if len(sight.trace):
                total = sight.trace[:, 2].cumsum()
                points = sight.trace[np.searchsorted(total, shares * total[-1])].tolist()
                for share, (x, y, _) in zip(shares.tolist(), points, strict=True):
                    yield GazeSample(round((index + share) * SECOND_NS), x, y)

    def audio(self) -> Iterator[AudioChunk]:
        return iter(())

    def utterances(self) -> Iterator[Utterance]:
        return iter(())
