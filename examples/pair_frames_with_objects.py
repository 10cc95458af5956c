"""A ROS 2 node that saves a picture of each object that the wearer means.

It pairs the objects with their scene frame through message_filters, and decodes that frame with
cv_bridge. docs/robots.md says how to run it.
"""

from contextlib import suppress
from functools import partial

import cv2
import rclpy
from cv_bridge import CvBridge
from gaze_interfaces.msg import Objects
from message_filters import Cache, Subscriber
from rclpy.executors import ExternalShutdownException
from rclpy.time import Time
from sensor_msgs.msg import CompressedImage

QUEUE_SIZE = 900
"""30 s of frames. The objects come after the question, but their frame is from during it."""


def save_objects(frames: Cache, message: Objects) -> None:
    stamp = Time.from_msg(message.header.stamp)
    frame = frames.getElemBeforeTime(stamp)
    if not frame or frame.header.stamp != message.header.stamp:
        print(f"The frame of {message.query_id} is no longer in the cache.", flush=True)
        return
    pixels = CvBridge().compressed_imgmsg_to_cv2(frame)
    for found in message.objects:
        if found.mask_png:  # A place has no outline, and an empty box.
            box, name = found.box, f"{message.query_id}-object{found.id}.png"
            cv2.imwrite(name, pixels[box.y0 : box.y1, box.x0 : box.x1])
            print(f"Saved {name}.", flush=True)


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("pair_frames_with_objects", namespace="askgaze")
    frames = Subscriber(node, CompressedImage, "scene/image/compressed", qos_profile=QUEUE_SIZE)
    # A TimeSynchronizer would work too, but it uses each frame once, and a correction reuses one.
    cache = Cache(frames, QUEUE_SIZE)
    node.create_subscription(Objects, "objects", partial(save_objects, cache), 10)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
