"""Sights as one model takes them: its views, and heatmaps that fit its tokens."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gaze_core.records import Box, Pixels, Query
from gaze_vlm.glarify.checkpoint import CheckpointMetadata
from gaze_vlm.glarify.gaze_views import GazeView, render_heatmap, select_gaze_views
from gaze_vlm.preset import Preset
from gaze_vlm.settings import MethodSettings
from gaze_vlm.views import shaped, view_of


def heatmap_for(
    sight: GazeView, view_shape: Sequence[int], preset: Preset, trained: CheckpointMetadata
) -> NDArray[np.float32]:
    rows, columns = (side // preset.token_px * trained.patch_cells for side in view_shape[:2])
    return render_heatmap(sight, rows, columns, trained.heat_sigma)


def views_and_heatmaps(
    sights: Sequence[GazeView], preset: Preset, trained: CheckpointMetadata
) -> tuple[tuple[Pixels, ...], tuple[NDArray[np.float32], ...]]:
    views = tuple(view_of(sight.frame, sight.box, preset) for sight in sights)
    pairs = zip(sights, views, strict=True)
    return views, tuple(heatmap_for(sight, view.shape, preset, trained) for sight, view in pairs)


def glarify_sights(
    query: Query, settings: MethodSettings, preset: Preset, crops: Sequence[Box]
) -> list[GazeView]:
    frame = query.keyframe.frame
    boxes = [shaped(each, frame.width_px, frame.height_px, preset) for each in crops]
    return select_gaze_views(query, settings.glarify_views, boxes, settings.glarify_gaze)
