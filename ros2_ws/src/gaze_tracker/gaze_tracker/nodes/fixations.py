"""Publishes fixations while the topic has subscribers. The synchronizer detects its own."""

from gaze_core import topics
from gaze_core.camera import Camera, camera_for
from gaze_core.records import GazeSample
from gaze_core.ros.node import GraphNode
from gaze_core.ros.spin import run_node
from gaze_core.settings.geometry import CameraSettings
from gaze_tracker.fixations import FixationDetector
from gaze_tracker.node_types import FIXATIONS
from gaze_tracker.settings import FixationSettings

_DEFAULT_SIZE_PX = (1600, 1200)
_BATCH_PERIOD_S = 0.04
"""A batch of samples costs little more than a single one."""


class FixationNode(GraphNode):
    def __init__(self) -> None:
        super().__init__(FIXATIONS)
        self._settings = FixationSettings.pick(self.values)
        self._camera_settings = CameraSettings.pick(self.values)
        self._camera = camera_for(self._camera_settings, *_DEFAULT_SIZE_PX)
        self._detector = FixationDetector(self._camera, self._settings)
        self._batch: list[GazeSample] = []
        self._fixations = self.outputs.of_records(topics.FIXATIONS)
        self.subscribe(topics.CAMERA, self._on_camera)
        self.subscribe_while(self._fixations.has_subscribers, topics.GAZE, self._batch.append)
        self.create_steady_timer(_BATCH_PERIOD_S, self._detect)

    def _on_camera(self, calibration: Camera) -> None:
        width = calibration.width_px or _DEFAULT_SIZE_PX[0]
        height = calibration.height_px or _DEFAULT_SIZE_PX[1]
        camera = camera_for(self._camera_settings, width, height, calibration)
        if camera != self._camera:
            self._camera, self._detector = camera, FixationDetector(camera, self._settings)

    def _detect(self) -> None:
        for fixation in self._detector.add(self._batch):
            self._fixations.publish(fixation)
        self._batch.clear()


def main() -> None:
    run_node(FixationNode)


if __name__ == "__main__":
    main()
