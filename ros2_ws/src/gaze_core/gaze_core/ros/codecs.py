"""Binds the conversions in `gaze_core.messages` to rclpy's message classes."""

from array import array
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from builtin_interfaces.msg import Time
from gaze_interfaces import msg
from numpy.typing import NDArray
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, RegionOfInterest
from std_msgs.msg import Bool, Empty, Header, String

from gaze_core.messages import from_messages
from gaze_core.messages.to_messages import MessageBuilder
from gaze_core.topics import Topic


def type_name(message_class: type) -> str:
    """A message class's ROS name, such as `std_msgs/msg/String`."""
    return f"{message_class.__module__.partition('.')[0]}/msg/{message_class.__name__}"


_NESTED = {
    type_name(cls): cls
    for cls in (Time, Header, CameraInfo, CompressedImage, Image, RegionOfInterest)
}


@cache
def _message_class(name: str) -> Any:
    return _NESTED.get(name) or getattr(msg, name.removeprefix("gaze_interfaces/msg/"))


def _sequence(values: NDArray[Any]) -> Any:
    """rclpy copies an `array` in one step, but checks any other sequence element by element."""
    return values.tolist() if values.dtype == bool else array(values.dtype.char, values.tobytes())


to_messages = MessageBuilder(_message_class, _sequence)


class Codec(NamedTuple):
    message_class: type
    to_record: Callable[[Any], Any]
    to_message: Callable[[Any], Any]


_CODECS = {
    type_name(codec.message_class): codec
    for codec in [
        Codec(CompressedImage, from_messages.frame, to_messages.frame),
        # A camera has no stamp, so its publishers build the message themselves.
        Codec(CameraInfo, from_messages.camera, lambda camera: to_messages.camera(camera, 0)),
        Codec(msg.GazeSample, from_messages.gaze_sample, to_messages.gaze_sample),
        Codec(msg.AudioChunk, from_messages.audio_chunk, to_messages.audio_chunk),
        Codec(msg.Fixation, from_messages.fixation, to_messages.fixation),
        Codec(msg.Utterance, from_messages.utterance, to_messages.utterance),
        Codec(msg.Hearing, from_messages.hearing, to_messages.hearing),
        Codec(msg.Query, from_messages.query, to_messages.query),
        Codec(msg.SceneView, from_messages.scene_view, to_messages.scene_view),
        Codec(msg.Answer, from_messages.answer, to_messages.answer),
        Codec(msg.Objects, from_messages.objects, to_messages.objects),
        Codec(msg.Command, from_messages.command, to_messages.command),
        Codec(Image, from_messages.depth, to_messages.depth),
        Codec(msg.Attention, from_messages.attention, to_messages.attention),
        Codec(msg.Controls, from_messages.controls, to_messages.controls),
        Codec(msg.NodeState, from_messages.node_state, to_messages.node_state),
        Codec(String, lambda message: message.data, lambda text: String(data=text)),
        Codec(Bool, lambda message: message.data, lambda value: Bool(data=value)),
        Codec(Empty, lambda _: None, lambda _: Empty()),
        Codec(
            Clock,
            lambda message: from_messages.stamp_ns(message.clock),
            lambda stamp_ns: Clock(clock=to_messages.time(stamp_ns)),
        ),
    ]
}


def codec_of(topic: Topic[Any]) -> Codec:
    return _CODECS[topic.type]
