"""Publishes the fixations in the gaze topic, while anyone listens. Queries find their own."""

from typing import Any

from gaze_core import topics
from gaze_core.camera import camera_for
from gaze_core.messages import from_messages
from gaze_core.records import GazeSample
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, run
from gaze_core.settings.geometry import CameraSettings
from gaze_tracker.fixations import FixationDetector
from gaze_tracker.settings import FixationSettings

_USUAL_SIZE_PX = (1600, 1200)
_PERIOD_S = 0.04
"""Several samples at once cost little more than one."""


class FixationNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("fixations")
        self._settings = self.settings(FixationSettings)
        self._lens = self.settings(CameraSettings)
        self._camera = camera_for(self._lens, *_USUAL_SIZE_PX)
        self._detector = FixationDetector(self._camera, self._settings)
        self._fixations = self.publisher(topics.FIXATIONS)
        self.subscribe(topics.CAMERA, self._on_camera)
        self._gaze: list[GazeSample] = []
        self.subscribe_while(
            lambda: self._fixations.get_subscription_count() > 0,
            topics.GAZE,
            lambda m: self._gaze.append(from_messages.gaze_sample(m)),
        )
        self.every(_PERIOD_S, self._detect)

    def _on_camera(self, message: Any) -> None:
        known = from_messages.camera(message)
        width, height = _USUAL_SIZE_PX
        camera = camera_for(self._lens, known.width_px or width, known.height_px or height, known)
        if camera != self._camera:
            self._camera, self._detector = camera, FixationDetector(camera, self._settings)

    def _detect(self) -> None:
        samples, self._gaze = self._gaze, []
        for fixation in self._detector.add(samples):
            self._fixations.publish(to_messages.fixation(fixation))


def main() -> None:
    run(FixationNode)


if __name__ == "__main__":
    main()
