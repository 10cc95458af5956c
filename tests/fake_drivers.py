"""Other people's camera and gaze drivers, for a graph to listen to."""

import itertools
from array import array

import numpy as np

from gaze_core import images
from gaze_core.camera import Camera
from gaze_core.records import GazeSample
from making import quadrants


def fake_drivers(probe, raw, folder, name="cam", frames=("", ""), ray=(0.48, 0.32, 1.0)):
    """Publish as best-effort drivers do, and return a rig file for them.

    The camera skips some frames, and gaze is on the green quadrant. With `raw`, images are raw
    and gaze is the direction `ray`. Otherwise they are compressed, and gaze is our own message.
    `frames` are the frame ids of the camera and of the gaze.
    """
    from gaze_interfaces.msg import GazeSample as GazeMessage
    from geometry_msgs.msg import Vector3, Vector3Stamped
    from rclpy.qos import qos_profile_sensor_data as best_effort
    from sensor_msgs.msg import CameraInfo, CompressedImage, Image

    from gaze_core.ros.codecs import to_messages

    def publisher(message_class, topic, frame_id):
        created = probe.node.create_publisher(message_class, f"{name}/{topic}", best_effort)

        def publish(message):
            message.header.frame_id = frame_id
            created.publish(message)

        return publish

    camera = publisher(Image if raw else CompressedImage, "image", frames[0])
    info = publisher(CameraInfo, "camera_info", frames[0])
    eyes = publisher(Vector3Stamped if raw else GazeMessage, "eyes", frames[1])
    pixels = quadrants(96, 64)
    rows = np.pad(pixels[..., ::-1].reshape(64, -1), ((0, 0), (0, 32)))
    vector = Vector3(**dict(zip("xyz", ray, strict=True)))
    ticks = itertools.count()

    def tick():
        count = next(ticks)
        stamp_ns = 10**12 + count * 20_000_000
        direction = Vector3Stamped(header=to_messages.header(stamp_ns), vector=vector)
        eyes(direction if raw else to_messages.gaze_sample(GazeSample(stamp_ns, 0.8, 0.2)))
        if count % 2 == 0 and count % 20:
            padded = Image(header=to_messages.header(stamp_ns), height=64, width=96, step=320)
            padded.encoding, padded.data = "bgr8", array("B", rows.tobytes())
            camera(padded if raw else to_messages.frame(images.frame_from_rgb(stamp_ns, pixels)))
            info(to_messages.camera(Camera(96, 64, 60, 60, 48, 32), stamp_ns))

    probe.node.create_timer(0.02, tick)
    prefix = f"{probe.namespace}/{name}"
    (rig := folder / f"{name}.yaml").write_text(
        f"image_topic: {prefix}/image\ngaze_topic: {prefix}/eyes\ngaze_axes: unity\n"
    )
    return rig
