"""A simulated wearer who is told where to look, before a wall with a gaze check's target on it."""

import numpy as np

from gaze_core import images
from gaze_core.records import Pixels
from gaze_sim import demo_scene
from gaze_sim.headsets.scenes import PERIOD_S
from gaze_study.validation_target import target_picture

WALL_POSITIONS_PX = {
    name: demo_scene.WALL_POSITIONS_PX[photograph]
    for name, photograph in {
        "cat": "chelsea",
        "cup": "coffee",
        "rocket": "rocket",
        "astronaut": "astronaut",
    }.items()
} | {"target": (820, 620)}
OFFSET_PX = (28, -21)
"""Its tracker's error: 2.25° in the middle of a Neon's picture."""
_TARGET_PX, _SWAY_PX, _JITTER_PX = (400, 280), 20, 2.0


class RehearsalScene:
    """`shrink` divides the picture's size, to spare the processor."""

    def __init__(self, shrink: int = 1) -> None:
        self.gaze_target = "target"
        self._size_px = np.array([demo_scene.WIDTH_PX, demo_scene.HEIGHT_PX])
        self._shrink, self._wall = shrink, demo_scene.wall().copy()
        (width, height), (x, y) = _TARGET_PX, WALL_POSITIONS_PX["target"]
        rows, columns = (
            slice(y - height // 2, y + height // 2),
            slice(x - width // 2, x + width // 2),
        )
        self._wall[rows, columns] = images.resize(target_picture(), width, height)
        self._chance = np.random.default_rng(0)

    def pixels(self, time_s: float) -> Pixels:
        (x, y), (width, height) = self._head_px(time_s), self._size_px
        seen = self._wall[y : y + height, x : x + width]
        return images.resize(seen, width // self._shrink, height // self._shrink)

    def gaze(self, time_s: float) -> tuple[float, float]:
        place_px = np.add(WALL_POSITIONS_PX[self.gaze_target], OFFSET_PX) - self._head_px(time_s)
        x, y = self._chance.normal(place_px, _JITTER_PX) / self._size_px
        return x, y

    def _head_px(self, time_s: float) -> tuple[int, int]:
        turn = 2 * np.pi * time_s / PERIOD_S
        return round(_SWAY_PX * (1 + np.sin(turn) / 2)), round(_SWAY_PX * (1 + np.cos(turn) / 4))
