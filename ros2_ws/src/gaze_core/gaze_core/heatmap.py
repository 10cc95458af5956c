"""From gaze points to a heatmap and a region, as GazeVLM defines them (its section 4.1)."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from gaze_core.camera import Camera
from gaze_core.records import Box, GazeSample, Heatmap
from gaze_core.settings.geometry import RegionSettings

GRID_CELLS = 224
"""Along a frame's longer side: the paper's resolution, and under half a degree on a headset."""


def gaze_heatmap(gaze: Iterable[GazeSample], camera: Camera, settings: RegionSettings) -> Heatmap:
    """A Gaussian at each gaze point on the frame, summed and scaled to a total of 1."""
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
    """A grid with a Gaussian at each (x, y) that lies on it. Places and σ are in fractions."""
    counts, _, _ = np.histogram2d(points[:, 1], points[:, 0], shape, [(0, 1)] * 2, weights=weights)
    across, down = _gaussian_spread(shape[1], sigmas[0]), _gaussian_spread(shape[0], sigmas[1])
    return np.asarray(down @ counts @ across)


def support_box(heatmap: Heatmap, mass: float, width_px: int, height_px: int) -> Box:
    """The tightest box around the fewest cells that hold `mass` of the gaze."""
    hottest_first = np.argsort(-heatmap, axis=None, kind="stable")
    held = np.cumsum(heatmap.ravel()[hottest_first], dtype=np.float64)
    support = hottest_first[: np.searchsorted(held, mass * held[-1]) + 1]
    rows, columns = heatmap.shape
    ys, xs = np.unravel_index(support, heatmap.shape)
    return Box(
        math.floor(xs.min() * width_px / columns),
        math.floor(ys.min() * height_px / rows),
        math.ceil((xs.max() + 1) * width_px / columns),
        math.ceil((ys.max() + 1) * height_px / rows),
    )


def box_iou(one: Sequence[float], other: Sequence[float]) -> float:
    """Two boxes' intersection over their union."""
    sides = np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])
    shared = sides.clip(0).prod()
    return float(shared / (sum((b[2] - b[0]) * (b[3] - b[1]) for b in (one, other)) - shared))


def expand_box(box: Box, least_px: tuple[int, int], frame_px: tuple[int, int]) -> Box:
    """`box` grown about its centre to a least width and height, and slid back onto the frame."""
    x0, x1 = _grown_span(box.x0, box.x1, least_px[0], frame_px[0])
    y0, y1 = _grown_span(box.y0, box.y1, least_px[1], frame_px[1])
    return Box(x0, y0, x1, y1)


def gaze_regions(heatmap: Heatmap, camera: Camera, settings: RegionSettings) -> tuple[Box, ...]:
    """GazeVLM's one region, or none without gaze."""
    if not heatmap.any():
        return ()
    width, height = camera.width_px, camera.height_px
    across, down = _as_fractions(settings.min_region_deg, settings.min_region_fraction, camera)
    box = support_box(heatmap, settings.rho, width, height)
    return (expand_box(box, (round(across * width), round(down * height)), (width, height)),)


def _as_fractions(angle_deg: float, fraction: float, camera: Camera) -> tuple[float, float]:
    if fraction:
        return fraction, fraction
    span_px = camera.span_px(angle_deg)
    return span_px / camera.width_px, span_px / camera.height_px


def _gaussian_spread(cells: int, sigma: float) -> np.ndarray:
    centres = (np.arange(cells) + 0.5) / cells
    spread: np.ndarray = np.exp(-0.5 * ((centres[:, None] - centres) / sigma) ** 2)
    return spread


def _grown_span(low: int, high: int, least: int, limit: int) -> tuple[int, int]:
    size = min(max(high - low, least), limit)
    start = min(max((low + high - size) // 2, 0), limit - size)
    return start, start + size
