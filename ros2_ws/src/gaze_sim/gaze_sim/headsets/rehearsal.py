"""The scene for rehearsing a study: the demo wall, a validation target, and steerable gaze."""

import numpy as np

from gaze_core import images
from gaze_core.records import Pixels
from gaze_sim import demo_scene
from gaze_sim.headsets.scenes import PERIOD_S

WALL_POSITIONS_PX = {
    "cat": demo_scene.WALL_POSITIONS_PX["chelsea"],
    "cup": demo_scene.WALL_POSITIONS_PX["coffee"],
    "rocket": demo_scene.WALL_POSITIONS_PX["rocket"],
    "astronaut": demo_scene.WALL_POSITIONS_PX["astronaut"],
    "target": (820, 620),
}
"""The centre of everything that the wearer can be told to look at."""
_CALIBRATION_OFFSET_PX = (28, -21)
"""The simulated tracker's constant error: 2.25° at the centre of a Neon's image."""
_TARGET_SIZE_PX = (400, 280)
_SWAY_PX = 20
_JITTER_PX = 2.0


class RehearsalScene:
    """A `Scene` whose wearer fixates `gaze_target`, a key of `WALL_POSITIONS_PX`.

    `validation_target` is the RGB picture to hang in the middle of the wall. Frames are
    1600 × 1200 pixels divided by `downscale`; smaller frames take less CPU time to encode.
    """

    def __init__(self, validation_target: Pixels, downscale: int = 1) -> None:
        self.gaze_target = "target"
        self._size_px = np.array([demo_scene.WIDTH_PX, demo_scene.HEIGHT_PX])
        self._downscale = downscale
        self._rng = np.random.default_rng(0)
        self._wall = demo_scene.wall().copy()
        (width, height), (x, y) = _TARGET_SIZE_PX, WALL_POSITIONS_PX["target"]
        left, top = x - width // 2, y - height // 2
        target = images.resize(validation_target, width, height)
        self._wall[top : top + height, left : left + width] = target

    def pixels(self, time_s: float) -> Pixels:
        (x, y), (width, height) = self._head_offset_px(time_s), self._size_px
        view = self._wall[y : y + height, x : x + width]
        return images.resize(view, width // self._downscale, height // self._downscale)

    def gaze(self, time_s: float) -> tuple[float, float]:
        on_wall_px = np.add(WALL_POSITIONS_PX[self.gaze_target], _CALIBRATION_OFFSET_PX)
        in_frame_px = on_wall_px - self._head_offset_px(time_s)
        x, y = self._rng.normal(in_frame_px, _JITTER_PX) / self._size_px
        return x, y

    def _head_offset_px(self, time_s: float) -> tuple[int, int]:
        """Return the frame's top left corner on the wall. The head sways along an ellipse."""
        phase = 2 * np.pi * time_s / PERIOD_S
        return round(_SWAY_PX * (1 + np.sin(phase) / 2)), round(_SWAY_PX * (1 + np.cos(phase) / 4))
