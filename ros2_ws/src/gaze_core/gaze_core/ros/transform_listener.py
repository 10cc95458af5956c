"""Fills a `TransformTree` from `/tf` and `/tf_static`."""

from collections.abc import Callable
from importlib.util import find_spec

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from gaze_core import topics
from gaze_core.ros.qos import transient_local
from gaze_core.transforms import TransformTree

HAS_TF2_MESSAGES = bool(find_spec("tf2_msgs"))
"""The pip wheels lack them."""
_DEPTH = 100


def listen_to_transforms(
    node: Node, tree: TransformTree, on_update: Callable[[], None] = lambda: None
) -> None:
    """Without `HAS_TF2_MESSAGES`, the tree stays empty."""
    if not HAS_TF2_MESSAGES:
        return
    from tf2_msgs.msg import TFMessage

    def subscribe(name: str, qos: QoSProfile, is_static: bool) -> None:
        def on_message(message: TFMessage) -> None:
            tree.add(message.transforms, is_static)
            on_update()

        node.create_subscription(TFMessage, name, on_message, qos)

    any_publisher = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
    subscribe(topics.TRANSFORMS.name, any_publisher, is_static=False)
    subscribe(topics.STATIC_TRANSFORMS.name, transient_local(_DEPTH), is_static=True)
