"""What the methods are measured against: simpler uses of gaze, and the true object's crop."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from gaze_core import images
from gaze_core.errors import InputError
from gaze_core.heatmap import expand_box
from gaze_core.records import Box, Frame, Query
from gaze_core.scoring.ground_truth import AnnotatedRecording, TargetOutlines, polygon_mask
from gaze_core.settings import Settings, setting
from gaze_vlm.glarify.gaze_views import select_gaze_views
from gaze_vlm.grounding.regions import outlined
from gaze_vlm.methods import ModelInput, regions_of
from gaze_vlm.preset import Preset
from gaze_vlm.settings import MethodSettings
from gaze_vlm.views import view_of

_RED = (255, 0, 0)


@dataclass(frozen=True)
class BaselineSettings(Settings):
    """Baselines"""

    baseline: str = setting(
        "none",
        "In place of the method: a crop at the frame's centre or at the last gaze sample, "
        "a red circle where gaze is densest, the true object's crop, "
        "or every keyframe without gaze. swapped_gaze gives the method another question's gaze.",
        choices=(
            "none",
            "centre",
            "last_gaze",
            "marker",
            "true_object",
            "keyframes",
            "swapped_gaze",
        ),
    )
    baseline_deg: float = setting(
        20.0, "The side of such a crop, or the circle's width.", within=(0.5, 170)
    )


def posed(
    query: Query,
    take: AnnotatedRecording,
    targets: TargetOutlines,
    chosen: BaselineSettings,
    method: MethodSettings,
) -> tuple[Query, tuple[Box, ...]]:
    """The query as it is put to the model, and what of its primary keyframe is shown."""
    keyframe = query.keyframe
    side_px = max(1, round(keyframe.camera.span_px(chosen.baseline_deg)))
    match chosen.baseline:
        case "centre":
            return query, (_square(query, 0.5, 0.5, side_px),)
        case "last_gaze":
            last = next((sample for sample in reversed(keyframe.gaze) if sample.in_frame), None)
            if last is None:
                return query, ()
            frame = min(take.recording.frames(), key=lambda f: abs(f.stamp_ns - last.stamp_ns))
            query = _showing(query, frame)
            return query, (_square(query, last.x, last.y, side_px),)
        case "marker":
            return _marked(query, side_px), ()
        case "keyframes":
            return query, ()
        case "true_object":
            return _true_object(query, take, targets, method)
    return query, regions_of(query, method)


def with_gaze_of(other: Query, query: Query) -> Query:
    """The question and frames of `query`, under the gaze of `other`, keyframe by keyframe."""
    keyframes = []
    for index, own in enumerate(query.keyframes):
        theirs = other.keyframes[index * len(other.keyframes) // len(query.keyframes)]
        keyframes.append(replace(theirs, frame=own.frame, camera=own.camera))
    size = np.array([query.keyframe.frame.width_px, query.keyframe.frame.height_px] * 2)
    scale = size / ([other.keyframe.frame.width_px, other.keyframe.frame.height_px] * 2)
    regions = tuple(
        Box(
            *np.minimum(np.r_[np.floor(corners[:2]), np.ceil(corners[2:])], size)
            .astype(int)
            .tolist()
        )
        for corners in (scale * box for box in other.regions)
    )
    moved = replace(query, keyframes=tuple(keyframes), heatmap=other.heatmap)
    return replace(moved, regions=regions, referents=other.referents)


def keyframes_input(query: Query, given: ModelInput, preset: Preset) -> ModelInput:
    """GLARIFY's base model: the same frames, asked in the preset's words, with no heatmap."""
    return replace(
        given,
        views=tuple(view_of(s.frame, s.box, preset) for s in select_gaze_views(query, "keyframes")),
    )


def _square(query: Query, x: float, y: float, side_px: int) -> Box:
    size = query.keyframe.frame.width_px, query.keyframe.frame.height_px
    column, row = round(x * size[0]), round(y * size[1])
    return expand_box(Box(column, row, column, row), (side_px, side_px), size)


def _marked(query: Query, width_px: int) -> Query:
    if not query.heatmap.any():
        return query
    frame = query.keyframe.frame
    row, column = np.add(np.unravel_index(query.heatmap.argmax(), query.heatmap.shape), 0.5)
    rows, columns = query.heatmap.shape
    centre = round(column / columns * frame.width_px), round(row / rows * frame.height_px)
    pixels = images.decode(frame.data).copy()
    cv2.circle(pixels, centre, width_px // 2, _RED, max(2, frame.width_px // 160), cv2.LINE_AA)
    return _showing(query, images.frame_from_rgb(frame.stamp_ns, pixels))


def _true_object(
    query: Query, take: AnnotatedRecording, targets: TargetOutlines, method: MethodSettings
) -> tuple[Query, tuple[Box, ...]]:
    """From the frame in which the things lie nearest the middle, so that they are whole."""
    if not targets.objects:
        raise InputError("The true object's crop needs outlines, and this question has none.")
    key = query.keyframe.frame
    size = np.array([key.width_px, key.height_px])
    start_ns, end_ns = query.keyframes[0].span_start_ns, query.utterance.end_ns

    def off_centre(stamp_ns: int) -> float:
        corners = np.vstack([outline for thing in targets.at(stamp_ns, key) for outline in thing])
        return float(np.abs(corners / size - 0.5).max())

    during = (each for each in take.recording.frames() if start_ns <= each.stamp_ns <= end_ns)
    frames = [each for each in during if each.width_px == key.width_px]
    frame = min(frames or [key], key=lambda each: off_centre(each.stamp_ns))
    query = _showing(query, frame)
    masks = (polygon_mask(thing, *size) for thing in targets.at(frame.stamp_ns, frame))
    return query, tuple(outlined(mask, query.keyframe, method) for mask in masks)


def _showing(query: Query, frame: Frame) -> Query:
    return replace(query, keyframes=(replace(query.keyframe, frame=frame),), primary=0)
