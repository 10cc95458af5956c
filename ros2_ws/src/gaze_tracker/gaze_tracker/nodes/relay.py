"""Republishes one stream of another driver on the graph's topics, whatever its QoS and encoding."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from gaze_interfaces.msg import AudioChunk, GazeSample
from geometry_msgs.msg import PointStamped, PoseStamped, Vector3Stamped
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from gaze_core import topics
from gaze_core.camera import Camera
from gaze_core.errors import InputError
from gaze_core.messages import from_messages
from gaze_core.ros.codecs import type_name
from gaze_core.ros.controls import ControlsState
from gaze_core.ros.node import GraphNode
from gaze_core.ros.qos import PROFILES
from gaze_core.ros.spin import run_node
from gaze_core.topics import Topic
from gaze_tracker.devices.frame_loss import FrameLossEstimator
from gaze_tracker.external_gaze import GazeConverter
from gaze_tracker.node_types import RELAY, RelayWiring
from gaze_tracker.recordings.settings import ExternalGazeSettings, TopicSettings

_DISCOVERY_PERIOD_S, _WARN_AFTER_S = 0.25, 5.0
_FRAME_QUEUE_DEPTH = 5
_GAZE_CLASSES = (GazeSample, PointStamped, Vector3Stamped, PoseStamped)


class ExternalSubscription:
    """Subscribes to another driver's topic once a publisher reveals its type and QoS.

    `target` is the graph's topic that it feeds. If the two are the same, it never subscribes.
    """

    def __init__(
        self,
        node: GraphNode,
        name: str,
        target: Topic[Any],
        message_classes: Sequence[type],
        callback: Callable[[Any], None],
    ) -> None:
        self._node, self._target, self._callback = node, target, callback
        self.name = "/" + name.lstrip("/")
        self.is_best_effort = False
        self._classes = {type_name(cls): cls for cls in message_classes}
        self._subscription: Subscription | None = None
        self._type_and_qos: tuple[str, QoSProfile] | None = None
        # A camera need not publish its calibration.
        self._warn_at = None if target is topics.CAMERA else time.monotonic() + _WARN_AFTER_S
        if self.name != node.resolve_topic_name(target.name):
            node.create_steady_timer(_DISCOVERY_PERIOD_S, self._discover)

    def _discover(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self.name)
        if usable := [p for p in publishers if p.topic_type in self._classes]:
            self._warn_at = None
            self._subscribe(usable[0].topic_type, self._best_qos([p.qos_profile for p in usable]))
        elif self._warn_at and time.monotonic() > self._warn_at:
            self._warn_at = None
            other = f", only {publishers[0].topic_type}" if publishers else ""
            wanted = " or ".join(self._classes)
            self._node.warn(f"Nothing publishes {wanted} on {self.name}{other}.")

    def _subscribe(self, message_type: str, qos: QoSProfile) -> None:
        if self._type_and_qos == (message_type, qos):
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._type_and_qos, self._node.state.warning = (message_type, qos), ""
        self.is_best_effort = qos.reliability == ReliabilityPolicy.BEST_EFFORT
        self._subscription = self._node.create_subscription(
            self._classes[message_type], self.name, self._on_message, qos
        )

    def _on_message(self, message: Any) -> None:
        try:
            self._callback(message)
        except InputError as error:
            self._node.warn(str(error))

    def _best_qos(self, offers: list[QoSProfile]) -> QoSProfile:
        """The strongest QoS that every publisher offers. Asking for more would match nothing."""
        qos_name = self._target.qos
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        latched = qos_name == "latched" and all(
            offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
        )
        return QoSProfile(
            depth=_FRAME_QUEUE_DEPTH if qos_name == "frames" else PROFILES[qos_name].depth,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )


class RelayNode(GraphNode):
    def __init__(self) -> None:
        super().__init__(RELAY)
        self._controls = ControlsState(self).follow()
        relay = {"camera": self._relay_camera, "gaze": self._relay_gaze, "audio": self._relay_audio}
        relay[RelayWiring.pick(self.values).stream](TopicSettings.pick(self.values))

    def _relay_camera(self, names: TopicSettings) -> None:
        self._frame_loss = FrameLossEstimator()
        self._frames = self.outputs.of_records(topics.FRAMES)
        self._images = ExternalSubscription(
            self, names.image_topic, topics.FRAMES, (CompressedImage, Image), self._on_image
        )
        publish = self.outputs.of_messages(CameraInfo, topics.CAMERA).publish
        info_topic = names.camera_info_topic_for(names.image_topic)
        ExternalSubscription(self, info_topic, topics.CAMERA, (CameraInfo,), publish)

    def _relay_gaze(self, names: TopicSettings) -> None:
        self._converter = GazeConverter(ExternalGazeSettings.pick(self.values))
        self._camera: Camera | None = None
        self._gaze = self.outputs.of_records(topics.GAZE)
        self.subscribe(topics.CAMERA, self._on_camera)
        ExternalSubscription(self, names.gaze_topic, topics.GAZE, _GAZE_CLASSES, self._on_gaze)

    def _relay_audio(self, names: TopicSettings) -> None:
        self._audio = self.outputs.of_messages(AudioChunk, topics.AUDIO)
        ExternalSubscription(self, names.audio_topic, topics.AUDIO, (AudioChunk,), self._on_audio)

    def _on_camera(self, camera: Camera) -> None:
        self._camera, self.state.warning = camera, ""

    def _on_gaze(self, message: GazeSample | PointStamped | Vector3Stamped | PoseStamped) -> None:
        if not (controls := self._controls.current).paused:
            self._gaze.publish(controls.corrected(self._converter.sample(message, self._camera)))

    def _on_audio(self, message: AudioChunk) -> None:
        if not self._controls.current.paused:
            self._audio.publish(message)

    def _on_image(self, message: CompressedImage | Image) -> None:
        if self._controls.current.paused:
            return
        frame = from_messages.frame(message)
        self._frames.publish(frame)
        if (lost := self._frame_loss.add(frame.stamp_ns)) and self._images.is_best_effort:
            self.state.counts.frames_lost = lost
            self.warn(
                f"About {lost} frames of {self._images.name} were lost: its publisher is best "
                "effort. Publish reliably, or compressed."
            )


def main() -> None:
    run_node(RelayNode)


if __name__ == "__main__":
    main()
