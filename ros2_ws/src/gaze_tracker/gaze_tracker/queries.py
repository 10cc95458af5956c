"""From one question's frames and gaze to its query: keyframes, heatmaps and regions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from gaze_core.camera import Camera, CameraSettings
from gaze_core.clock import to_ns
from gaze_core.heatmap import RegionSettings, gaze_heatmap, gaze_regions, heat_at
from gaze_core.records import (
    Fixation,
    Frame,
    GazeSample,
    GazeStatus,
    Heatmap,
    Keyframe,
    Query,
    Utterance,
)
from gaze_core.settings import Settings, Value, setting
from gaze_tracker.fixations import FixationSettings, detect_fixations


@dataclass(frozen=True)
class WindowSettings(Settings):
    """Synchronizer"""

    lead_s: float = setting(0.5, "Gaze counts from this long before a question.", within=(0, 10))
    keyframes: int = setting(3, "Most keyframes in a query.", within=(1, 16))
    stale_s: float = setting(
        1.0,
        "Gaze that stops this long before a question ends is called stale; "
        "a frame this much older than the window is not used.",
        within=(0.05, 3600),
    )
    history_s: float = setting(60.0, "Frames and gaze are kept this long.", within=(1, 3600))
    reorder_s: float = setting(0.05, "How far out of order a stream may arrive.", within=(0, 5))
    patience_s: float = setting(
        1.0, "How long a question waits for a stream that has gone quiet.", within=(0.05, 600)
    )
    typed_s: float = setting(
        1.0, "A typed question counts as having taken this long.", within=(0.05, 30)
    )


@dataclass(frozen=True)
class QueryBuilder:
    window: WindowSettings = field(default_factory=WindowSettings)
    region: RegionSettings = field(default_factory=RegionSettings)
    fixation: FixationSettings = field(default_factory=FixationSettings)
    lens: CameraSettings = field(default_factory=CameraSettings)

    GROUPS = (WindowSettings, RegionSettings, FixationSettings, CameraSettings)

    @classmethod
    def pick(cls, values: Mapping[str, Value]) -> "QueryBuilder":
        return cls(
            WindowSettings.pick(values),
            RegionSettings.pick(values),
            FixationSettings.pick(values),
            CameraSettings.pick(values),
        )

    def span_ns(self, utterance: Utterance) -> tuple[int, int]:
        return utterance.start_ns - to_ns(self.window.lead_s), utterance.end_ns

    def build(
        self,
        query_id: str,
        utterance: Utterance,
        frames: Sequence[Frame],
        gaze: Sequence[GazeSample],
        camera: Camera | None = None,
    ) -> Query:
        """The query of the frames and gaze, each in order of time, that belong to a question."""
        gaze = tuple(gaze)
        status = self._gaze_status(utterance, gaze)
        if not frames:
            return Query(query_id, utterance, (), 0, (), np.zeros((0, 0), np.float32), (), status)

        last_camera = self.lens.camera(frames[-1].width_px, frames[-1].height_px, camera)
        fixations = detect_fixations(gaze, last_camera, self.fixation)
        heatmap = gaze_heatmap(gaze, last_camera, self.region)
        start_ns, end_ns = self.span_ns(utterance)
        count = min(self.window.keyframes, len(frames))
        edges = [start_ns + (end_ns - start_ns) * i // count for i in range(count + 1)]

        keyframes, scores = [], []
        for low, high in pairwise(edges):
            own = [sample for sample in gaze if low <= sample.stamp_ns <= high]
            score, moment_ns = _best_moment(low, high, own, fixations, heatmap)
            frame = min(frames, key=lambda each: abs(each.stamp_ns - moment_ns))
            lens = self.lens.camera(frame.width_px, frame.height_px, camera)
            own_heatmap = gaze_heatmap(own, lens, self.region)
            keyframes.append(Keyframe(frame, lens, low, high, gaze, own_heatmap))
            scores.append(score)

        primary = max(range(count), key=lambda i: (scores[i], i))
        regions = gaze_regions(heatmap, keyframes[primary].camera, self.region)
        return Query(
            query_id,
            utterance,
            tuple(keyframes),
            primary,
            tuple(fixations),
            heatmap,
            regions,
            status,
        )

    def _gaze_status(self, utterance: Utterance, gaze: Sequence[GazeSample]) -> GazeStatus:
        last = next((sample for sample in reversed(gaze) if sample.in_frame), None)
        if last is None:
            return GazeStatus.MISSING
        stale = utterance.end_ns - last.stamp_ns > to_ns(self.window.stale_s)
        return GazeStatus.STALE if stale else GazeStatus.OK


def _best_moment(
    low_ns: int,
    high_ns: int,
    gaze: Sequence[GazeSample],
    fixations: Sequence[Fixation],
    heatmap: Heatmap,
) -> tuple[float, int]:
    """A score and a time: the middle of the span's longest, hottest fixation, where blur is least.

    Without a fixation it is the hottest sample, and without gaze the middle of the span.
    """
    moments = [(0.0, (low_ns + high_ns) // 2)]
    moments += [(heat_at(heatmap, s.x, s.y), s.stamp_ns) for s in gaze if s.in_frame]
    for fixation in fixations:
        start_ns, end_ns = max(fixation.start_ns, low_ns), min(fixation.end_ns, high_ns)
        if start_ns < end_ns:
            heat = heat_at(heatmap, fixation.x, fixation.y)
            moments.append((heat * (end_ns - start_ns), (start_ns + end_ns) // 2))
    return max(moments)
