"""Brings one stream of someone else's driver into the graph, whatever its QoS and encoding."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from gaze_core import topics
from gaze_core.camera import Camera
from gaze_core.messages import from_messages
from gaze_core.ros import to_messages
from gaze_core.ros.node import GraphNode, message_class, run
from gaze_core.ros.qos import PROFILES
from gaze_core.settings import Settings, setting
from gaze_core.topics import Topic
from gaze_tracker.devices.frame_loss import FrameLossEstimator
from gaze_tracker.external_gaze import GAZE_TYPES, GazeConverter
from gaze_tracker.recordings.bag_reader import IMAGE_TYPES
from gaze_tracker.recordings.settings import ExternalGazeSettings, TopicSettings

_LOOK_PERIOD_S = 0.25
_LOOKS_BEFORE_WARNING = 20


@dataclass(frozen=True)
class RelaySettings(Settings):
    stream: str = setting("camera", "What to relay.", choices=("camera", "gaze", "audio"))


class RelayNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("relay")
        stream, names = self.settings(RelaySettings).stream, self.settings(TopicSettings)
        self._foreign = self.settings(ExternalGazeSettings)
        self._camera: Camera | None = None
        self._loss = FrameLossEstimator()
        self._best_effort: set[str] = set()
        self.follow_controls()
        if stream == "camera":
            self._images = names.image_topic
            self._frames = self.publisher(topics.FRAMES)
            self._follow(names.image_topic, topics.FRAMES, IMAGE_TYPES, self._on_image)
            self._copy(names.camera_info_topic_for(names.image_topic), topics.CAMERA)
        elif stream == "gaze":
            self._gaze = self.publisher(topics.GAZE)
            self._follow(names.gaze_topic, topics.GAZE, GAZE_TYPES, self._on_gaze)
            self.subscribe(topics.CAMERA, self._on_camera)
        else:
            self._copy(names.audio_topic, topics.AUDIO)

    def _copy(self, name: str, topic: Topic) -> None:
        self._follow(name, topic, (topic.type,), self.publisher(topic).publish)

    def _follow(
        self, name: str, topic: Topic, types: tuple[str, ...], callback: Callable[[Any], None]
    ) -> None:
        """Subscribe once a publisher appears, since only then are its type and QoS known."""
        name = "/" + name.lstrip("/")
        if name == self.resolve_topic_name(topic.name):
            return
        looks, offered, subscription = 0, None, None

        def unless_paused(message: Any) -> None:
            if not (self.controls.paused and topic in topics.CAPTURED):
                callback(message)

        def look() -> None:
            nonlocal looks, offered, subscription
            looks += 1
            found = self.get_publishers_info_by_topic(name)
            usable = [each for each in found if each.topic_type in types]
            if not usable:
                if looks == _LOOKS_BEFORE_WARNING and topic is not topics.CAMERA:
                    other = f", only {found[0].topic_type}" if found else ""
                    self.warn(f"Nothing publishes {' or '.join(types)} on {name}{other}.")
                return
            profile = _matching(topic, [each.qos_profile for each in usable])
            if offered != (usable[0].topic_type, profile):
                offered = usable[0].topic_type, profile
                if subscription:
                    self.destroy_subscription(subscription)
                if profile.reliability == ReliabilityPolicy.BEST_EFFORT:
                    self._best_effort.add(name)
                self.status.warning = ""
                subscription = self.create_subscription(
                    message_class(offered[0]), name, self.surviving(unless_paused), profile
                )

        self.every(_LOOK_PERIOD_S, look)

    def _on_camera(self, message: Any) -> None:
        self._camera, self.status.warning = from_messages.camera(message), ""

    def _on_gaze(self, message: Any) -> None:
        sample = GazeConverter(self._foreign).sample(message, self._camera)
        self._gaze.publish(to_messages.gaze_sample(self.controls.corrected(sample)))

    def _on_image(self, message: Any) -> None:
        frame = from_messages.frame(message)
        self._frames.publish(to_messages.frame(frame))
        if (lost := self._loss.add(frame.stamp_ns)) and self._best_effort:
            self.status.counts["frames lost"] = lost
            self.warn(
                f"About {lost} frames of {self._images} were lost: its publisher is best effort. "
                "Publish reliably, or compressed."
            )


def _matching(topic: Topic, offers: list[QoSProfile]) -> QoSProfile:
    """The most that all the publishers offer; to ask for more is to receive nothing."""
    reliable = all(each.reliability == ReliabilityPolicy.RELIABLE for each in offers)
    latched = topic.purpose == "latched" and all(
        each.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in offers
    )
    return QoSProfile(
        depth=5 if topic.purpose == "frames" else PROFILES[topic.purpose].depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def main() -> None:
    run(RelayNode)


if __name__ == "__main__":
    main()
