"""Gaze heatmaps and regions of interest, as defined in section 4.1 of the GazeVLM paper."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from gaze_core.camera import Camera
from gaze_core.records import Box, GazeSample, Heatmap
from gaze_core.settings.geometry import RegionSettings

GRID_CELLS = 224
"""Cells along the longer side, as in the paper. On a headset, a cell is under half a degree."""


def gaze_heatmap(gaze: Iterable[GazeSample], camera: Camera, settings: RegionSettings) -> Heatmap:
    """Sum a Gaussian at each sample on the frame. The grid sums to 1, or is 0 without gaze."""
    scale = min(1.0, GRID_CELLS / max(camera.width_px, camera.height_px))
    columns, rows = (max(1, round(side * scale)) for side in (camera.width_px, camera.height_px))
    points = np.array([(sample.x, sample.y) for sample in gaze if sample.in_frame])
    if not len(points):
        return np.zeros((rows, columns), np.float32)
    sigmas = _as_fractions(settings.sigma_deg, settings.sigma_fraction, camera)
    heat = gaussian_grid(points, (rows, columns), sigmas)
    heatmap: Heatmap = (heat / heat.sum()).astype(np.float32)
    return heatmap


def gaussian_grid(
    points: np.ndarray,
    shape: tuple[int, int],
    sigmas: tuple[float, float],
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Sum a Gaussian at each point, on a grid of `shape` (rows, columns), without normalising.

    `points` (n, 2) and `sigmas` are (x, y) fractions of the grid. Points outside it are ignored.
    """
    counts, _, _ = np.histogram2d(points[:, 1], points[:, 0], shape, [(0, 1)] * 2, weights=weights)
    horizontal, vertical = (
        _gaussian_kernel(shape[1], sigmas[0]),
        _gaussian_kernel(shape[0], sigmas[1]),
    )
    return np.asarray(vertical @ counts @ horizontal)


def support_box(heatmap: Heatmap, mass: float, width_px: int, height_px: int) -> Box:
    """The tightest box around the fewest cells that hold `mass` of the gaze."""
    hottest_first = np.argsort(-heatmap, axis=None, kind="stable")
    cumulative = np.cumsum(heatmap.ravel()[hottest_first], dtype=np.float64)
    support = hottest_first[: np.searchsorted(cumulative, mass * cumulative[-1]) + 1]
    rows, columns = heatmap.shape
    ys, xs = np.unravel_index(support, heatmap.shape)
    return Box(
        math.floor(xs.min() * width_px / columns),
        math.floor(ys.min() * height_px / rows),
        math.ceil((xs.max() + 1) * width_px / columns),
        math.ceil((ys.max() + 1) * height_px / rows),
    )


def box_iou(first: Sequence[float], second: Sequence[float]) -> float:
    """The intersection over union of two boxes, each (x0, y0, x1, y1)."""
    sides = np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])
    intersection = sides.clip(0).prod()
    return float(
        intersection / (sum((b[2] - b[0]) * (b[3] - b[1]) for b in (first, second)) - intersection)
    )


def expand_box(box: Box, min_size_px: tuple[int, int], frame_px: tuple[int, int]) -> Box:
    """Expand `box` about its centre to a minimum (width, height), and shift it into the frame."""
    x0, x1 = _expand_interval(box.x0, box.x1, min_size_px[0], frame_px[0])
    y0, y1 = _expand_interval(box.y0, box.y1, min_size_px[1], frame_px[1])
    return Box(x0, y0, x1, y1)


def gaze_regions(heatmap: Heatmap, camera: Camera, settings: RegionSettings) -> tuple[Box, ...]:
    """GazeVLM's single region, in frame pixels. There is none if the heatmap is empty."""
    if not heatmap.any():
        return ()
    width, height = camera.width_px, camera.height_px
    horizontal, vertical = _as_fractions(
        settings.min_region_deg, settings.min_region_fraction, camera
    )
    box = support_box(heatmap, settings.rho, width, height)
    return (
        expand_box(box, (round(horizontal * width), round(vertical * height)), (width, height)),
    )


def _as_fractions(angle_deg: float, fraction: float, camera: Camera) -> tuple[float, float]:
    if fraction:
        return fraction, fraction
    span_px = camera.span_px(angle_deg)
    return span_px / camera.width_px, span_px / camera.height_px


def _gaussian_kernel(cells: int, sigma: float) -> np.ndarray:
    centres = (np.arange(cells) + 0.5) / cells
    kernel: np.ndarray = np.exp(-0.5 * ((centres[:, None] - centres) / sigma) ** 2)
    return kernel


def _expand_interval(low: int, high: int, min_size: int, limit: int) -> tuple[int, int]:
    size = min(max(high - low, min_size), limit)
    start = min(max((low + high - size) // 2, 0), limit - size)
    return start, start + size
