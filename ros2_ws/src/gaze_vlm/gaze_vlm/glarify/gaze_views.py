"""Which pictures GLARIFY is shown, and the gaze on each. Training and answering both use this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaze_core.heatmap import gaussian_grid
from gaze_core.records import Box, Frame, GazeSample, Query

GazeTrace = NDArray[np.float64]
"""Points × (x, y, weight). Places are fractions of the frame."""


@dataclass(frozen=True, slots=True, eq=False)
class GazeView:
    """A frame, or the part of it within `box`, with the gaze on that frame."""

    frame: Frame
    trace: GazeTrace
    box: Box | None = None


def select_gaze_views(
    query: Query, layout: str, crops: Sequence[Box] = (), gaze: str = "all"
) -> list[GazeView]:
    """Each keyframe with its own span's gaze; or the primary one and its crops, with `gaze`."""
    if layout == "keyframes":
        return [
            GazeView(
                k.frame, _trace(s for s in k.gaze if k.span_start_ns <= s.stamp_ns <= k.span_end_ns)
            )
            for k in query.keyframes
        ]
    trace = _trace(query.keyframe.gaze)
    if gaze == "referents" and query.referents:
        trace = np.vstack([np.c_[np.clip(r.points, 0, 1), r.weights] for r in query.referents])
    return [GazeView(query.keyframe.frame, trace, box) for box in (None, *crops)]


def render_heatmap(sight: GazeView, rows: int, columns: int, sigma: float) -> NDArray[np.float32]:
    """It peaks at 1, since one that sums to 1 is too faint to learn from. Without gaze it is 0."""
    places = sight.trace[:, :2]
    if box := sight.box:
        places_px = places * (sight.frame.width_px, sight.frame.height_px)
        places = (places_px - (box.x0, box.y0)) / (box.x1 - box.x0, box.y1 - box.y0)
    heat = gaussian_grid(places, (rows, columns), (sigma, sigma), sight.trace[:, 2])
    return np.asarray(heat / (heat.max() or 1), np.float32)


def _trace(gaze: Iterable[GazeSample]) -> GazeTrace:
    return np.array([(s.x, s.y, 1) for s in gaze if s.in_frame], float).reshape(-1, 3)
