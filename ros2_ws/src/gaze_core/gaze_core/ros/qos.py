"""The QoS profiles that topics refer to by name.

All are reliable: DDS drops a whole best-effort message when one fragment is lost, and large
images have many fragments. The depths cover a subscriber that stalls for a few seconds.
"""

from rclpy.qos import DurabilityPolicy, QoSProfile

from gaze_core.topics import QosName


def transient_local(depth: int) -> QoSProfile:
    """A publisher with this profile keeps its last messages for subscribers that ask for them."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


PROFILES: dict[QosName, QoSProfile] = {
    "frames": QoSProfile(depth=150),
    "samples": QoSProfile(depth=5000),
    "events": QoSProfile(depth=1000),
    "latched": transient_local(1),
    "preview": QoSProfile(depth=1),
}
