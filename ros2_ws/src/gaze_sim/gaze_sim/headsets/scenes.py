"""What a simulated headset sees, in seconds since it was switched on. The picture repeats."""

from typing import Protocol

import numpy as np

from gaze_core.records import Pixels

PERIOD_S = 2


class Scene(Protocol):
    def pixels(self, time_s: float) -> Pixels: ...

    def gaze(self, time_s: float) -> tuple[float, float]:
        """Fractions from the top left."""


class SweepScene:
    """Gaze follows a green bar across the top, so each frame and sample tells its own true time."""

    _LEFT, _SPAN, _WIDTH, HEIGHT = 0.1, 0.8, 0.02, 0.25

    def pixels(self, time_s: float) -> Pixels:
        across = (np.arange(320) + 0.5) / 320
        pixels = np.zeros((240, 320, 3), np.uint8)
        pixels[:120, :, 1] = 255 * np.exp(-(((across - self.gaze(time_s)[0]) / self._WIDTH) ** 2))
        return pixels

    def gaze(self, time_s: float) -> tuple[float, float]:
        return self._LEFT + self._SPAN * (time_s % PERIOD_S) / PERIOD_S, self.HEIGHT

    def bar_position(self, pixels: Pixels) -> float:
        bar = (pixels[20:100, :, 1].mean(0) - 40).clip(0)
        return float(np.average((np.arange(320) + 0.5) / 320, weights=bar))

    def error_s(self, time_s: float, x: float) -> float:
        """By how much a stamp of `time_s` is late, for the bar or the gaze seen at `x`."""
        late_s = time_s - (x - self._LEFT) / self._SPAN * PERIOD_S
        return (late_s + PERIOD_S / 2) % PERIOD_S - PERIOD_S / 2
