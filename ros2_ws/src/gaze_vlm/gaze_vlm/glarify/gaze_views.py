"""Gaze views: the frames and crops that GLARIFY is shown, each with the gaze that fell on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_core.heatmap import gaussian_grid
from gaze_core.records import Box, Frame, GazeSample, Keyframe, Query

GazeTrace = NDArray[np.float64]
"""Points × (x, y, weight), where x and y are fractions of the frame."""


@dataclass(frozen=True, slots=True, eq=False)
class GazeView:
    """A frame, or its crop at `box`, with the gaze on the whole frame."""

    frame: Frame
    trace: GazeTrace
    box: Box | None = None


def select_gaze_views(
    query: Query, layout: str, crops: Sequence[Box] = (), gaze: str = "all"
) -> list[GazeView]:
    """Choose a query's gaze views. `layout` and `gaze` are `glarify_views` and `glarify_gaze`.

    The keyframes layout gives every keyframe with the gaze of its own time span. The others give
    the primary keyframe and then its `crops`, all with the same trace.
    """
    if layout == "keyframes":
        return [GazeView(keyframe.frame, _span_trace(keyframe)) for keyframe in query.keyframes]
    if gaze == "referents" and query.referents:
        trace = np.vstack([np.c_[np.clip(r.points, 0, 1), r.weights] for r in query.referents])
    else:
        trace = _to_trace(query.keyframe.gaze)
    return [GazeView(query.keyframe.frame, trace, box) for box in (None, *crops)]


def render_heatmap(view: GazeView, rows: int, columns: int, sigma: float) -> NDArray[np.float32]:
    """Draw the view's gaze on a rows × columns grid. `sigma` is a fraction of each side.

    The heatmap peaks at 1, because one that sums to 1 is too faint to learn from. It is all zero if
    no gaze falls on the view.
    """
    points = view.trace[:, :2]
    if box := view.box:
        points_px = points * (view.frame.width_px, view.frame.height_px)
        points = (points_px - (box.x0, box.y0)) / (box.x1 - box.x0, box.y1 - box.y0)
    heatmap = gaussian_grid(points, (rows, columns), (sigma, sigma), view.trace[:, 2])
    return np.asarray(heatmap / (heatmap.max() or 1), np.float32)


def _span_trace(keyframe: Keyframe) -> GazeTrace:
    start_ns, end_ns = keyframe.span_start_ns, keyframe.span_end_ns
    return _to_trace(sample for sample in keyframe.gaze if start_ns <= sample.stamp_ns <= end_ns)


def _to_trace(gaze: Iterable[GazeSample]) -> GazeTrace:
    return np.array([(s.x, s.y, 1) for s in gaze if s.in_frame], float).reshape(-1, 3)
