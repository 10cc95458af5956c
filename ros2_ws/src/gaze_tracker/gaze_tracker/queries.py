"""From one question's frames and gaze to its query: keyframes, regions and referents."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from gaze_core.camera import Camera, camera_for
from gaze_core.clock import to_ns
from gaze_core.heatmap import gaze_heatmap, gaze_regions
from gaze_core.language import asks_to_read, is_about_the_scene
from gaze_core.records import (
    Frame,
    GazeSample,
    GazeStatus,
    Heatmap,
    Keyframe,
    Query,
    Referent,
    Utterance,
)
from gaze_core.settings import Value
from gaze_core.settings.geometry import CameraSettings, RegionSettings
from gaze_tracker.settings import FixationSettings, ReferentSettings, WindowSettings
from gaze_tracker.sync.focus import Focus, Held
from gaze_tracker.sync.head_motion import HeadMotion, sharpness
from gaze_tracker.sync.referents import Cluster, find_clusters
from gaze_tracker.sync.stabilized_gaze import SceneFixation, StabilizedGaze, on_frame

_LOOKS_FOR_A_KEYFRAME = 3


@dataclass(frozen=True)
class QueryBuilder:
    window: WindowSettings = field(default_factory=WindowSettings)
    region: RegionSettings = field(default_factory=RegionSettings)
    fixation: FixationSettings = field(default_factory=FixationSettings)
    lens: CameraSettings = field(default_factory=CameraSettings)
    referent: ReferentSettings = field(default_factory=ReferentSettings)

    @classmethod
    def pick(cls, values: Mapping[str, Value]) -> "QueryBuilder":
        return cls(
            WindowSettings.pick(values),
            RegionSettings.pick(values),
            FixationSettings.pick(values),
            CameraSettings.pick(values),
            ReferentSettings.pick(values),
        )

    def span_ns(self, utterance: Utterance) -> tuple[int, int]:
        return utterance.start_ns - to_ns(self.window.lead_s), utterance.end_ns

    def new_focus(self, start_ns: int) -> Focus:
        return Focus(start_ns, self.window.hold_deg)

    def build(
        self,
        query_id: str,
        utterance: Utterance,
        frames: Sequence[Frame],
        gaze: Sequence[GazeSample],
        camera: Camera | None = None,
        focus: Focus | None = None,
    ) -> Query:
        """The query of the frames and gaze, each in order of time, that belong to a question.

        A `focus` that has been used with the start of the same question saves time.
        """
        focus = focus or self.new_focus(utterance.start_ns)
        self._follow(focus, utterance.end_ns, frames, gaze, camera)
        if not frames:
            return no_query(query_id, utterance, self._gaze_status(utterance, gaze, []))

        steady, fixations, clusters = self._looks(utterance, frames, gaze, camera)
        held = None
        # Reading needs the sharpest frame of all.
        if len(clusters) == 1 and not asks_to_read(utterance.text):
            held = focus.same_as(clusters[0], utterance.end_ns)
            held = held if held and _referent(clusters[0], steady, held.frame) else None
        best = held.frame if held else self._best_frame(frames, clusters, steady)

        start_ns, end_ns = self.span_ns(utterance)
        count = min(self.window.keyframes, len(frames))
        edges = [start_ns + (end_ns - start_ns) * i // count for i in range(count + 1)]
        primary = bisect_right(edges[1:-1], best.stamp_ns)
        keyframes = []
        for index, (low, high) in enumerate(pairwise(edges)):
            frame = best if index == primary else _frame_at(frames, _stillest(low, high, fixations))
            lens = camera_for(self.lens, frame.width_px, frame.height_px, camera)
            carried = steady.gaze_on(frame.stamp_ns)
            own = gaze_heatmap((s for s in carried if low <= s.stamp_ns <= high), lens, self.region)
            keyframes.append(Keyframe(frame, lens, low, high, carried, own))

        heatmap = self._heatmap(keyframes[primary], end_ns)
        return Query(
            query_id,
            utterance,
            tuple(keyframes),
            primary,
            steady.fixations_on(fixations, best.stamp_ns),
            heatmap,
            gaze_regions(heatmap, keyframes[primary].camera, self.region),
            self._gaze_status(utterance, gaze, clusters),
            referents=tuple(filter(None, (_referent(each, steady, best) for each in clusters))),
            focus=held.referent if held else None,
        )

    def _looks(
        self,
        utterance: Utterance,
        frames: Sequence[Frame],
        gaze: Sequence[GazeSample],
        camera: Camera | None,
    ) -> tuple[StabilizedGaze, list[SceneFixation], list[Cluster]]:
        lens = camera_for(self.lens, frames[-1].width_px, frames[-1].height_px, camera)
        head = HeadMotion(frames if self.window.head_motion == "frames" else (), lens)
        steady = StabilizedGaze(gaze, lens, head)
        fixations = steady.fixations(self.fixation)
        clusters = find_clusters(fixations or steady.samples(), utterance, self.referent)
        return steady, fixations, clusters

    def _follow(
        self,
        focus: Focus,
        until_ns: int,
        frames: Sequence[Frame],
        gaze: Sequence[GazeSample],
        camera: Camera | None,
    ) -> None:
        """Bring the focus up to a time. Each of its moments sees only what came before it."""
        while (due_ns := focus.due_ns()) is not None and due_ns <= until_ns:
            focus.pass_moment()
            said = focus.stand_in(due_ns)
            start_ns, _ = self.span_ns(said)
            if not (seen := [each for each in frames if start_ns <= each.stamp_ns <= due_ns]):
                continue
            so_far = [each for each in gaze if each.stamp_ns <= due_ns]
            steady, _, clusters = self._looks(said, seen, so_far, camera)
            if clusters and not focus.same_as(clusters[0], due_ns):
                frame = self._best_frame(seen, clusters, steady)
                if referent := _referent(clusters[0], steady, frame):
                    focus.held.append(Held(due_ns, clusters[0], frame, referent))

    def _best_frame(
        self, frames: Sequence[Frame], clusters: Sequence[Cluster], steady: StabilizedGaze
    ) -> Frame:
        """A frame taken while the wearer looked at the first referent, that shows most of them."""
        if not clusters:
            return frames[len(frames) // 2]
        looks = clusters[0].looks[:_LOOKS_FOR_A_KEYFRAME]
        during = [f for f in frames if any(e.start_ns <= f.stamp_ns <= e.end_ns for e in looks)]

        def merit(frame: Frame) -> tuple[int, bool, float]:
            shown = sum(bool(_referent(each, steady, frame)) for each in clusters)
            if self.window.keyframe_choice == "sharpest":
                return shown, frame in during, sharpness(frame)
            return shown, frame in during, -abs(frame.stamp_ns - looks[0].middle_ns)

        nearest = [_frame_at(frames, looks[0].middle_ns)]
        return max(frames if len(clusters) > 1 else during or nearest, key=merit)

    def _heatmap(self, keyframe: Keyframe, end_ns: int) -> Heatmap:
        until_ns = end_ns - to_ns(self.window.trim_s)
        kept = [s for s in keyframe.gaze if s.stamp_ns <= until_ns and s.in_frame]
        return gaze_heatmap(kept or keyframe.gaze, keyframe.camera, self.region)

    def _gaze_status(
        self, utterance: Utterance, gaze: Sequence[GazeSample], clusters: Sequence[Cluster]
    ) -> GazeStatus:
        last = next((sample for sample in reversed(gaze) if sample.in_frame), None)
        if last is None:
            return GazeStatus.MISSING
        if utterance.end_ns - last.stamp_ns > to_ns(self.window.stale_s):
            return GazeStatus.STALE
        scattered = any(each.share < self.referent.scattered_share for each in clusters)
        if scattered and not is_about_the_scene(utterance.text):
            return GazeStatus.SCATTERED
        return GazeStatus.OK


def no_query(query_id: str, utterance: Utterance, status: GazeStatus = GazeStatus.OK) -> Query:
    """One with nothing to look at."""
    return Query(query_id, utterance, (), 0, (), np.zeros((0, 0), np.float32), (), status)


def _referent(cluster: Cluster, steady: StabilizedGaze, frame: Frame) -> Referent | None:
    """The cluster's looks that lie on a frame, or None if its first does not."""
    places = steady.places([look.ray for look in cluster.looks], frame.stamp_ns)
    if not on_frame(*places[0]):
        return None
    shown = [each for each in zip(places, cluster.weights, strict=True) if on_frame(*each[0])]
    points, weights = zip(*shown, strict=True)
    return Referent(cluster.word, points, weights, cluster.share)


def _frame_at(frames: Sequence[Frame], stamp_ns: int) -> Frame:
    return min(frames, key=lambda each: abs(each.stamp_ns - stamp_ns))


def _stillest(low_ns: int, high_ns: int, fixations: Sequence[SceneFixation]) -> int:
    """The middle of a span's longest fixation, or without one the middle of the span."""
    parts = [(max(each.start_ns, low_ns), min(each.end_ns, high_ns)) for each in fixations]
    longest = max(parts, key=lambda part: part[1] - part[0], default=(0, 0))
    return sum(longest if longest[0] < longest[1] else (low_ns, high_ns)) // 2
