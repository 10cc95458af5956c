"""QoS profiles, named for their purpose.

All are reliable: DDS drops a whole best-effort message when one fragment is lost, and large
images have many. Depths cover a few seconds of a stalled subscriber.
"""

from rclpy.qos import DurabilityPolicy, QoSProfile

from gaze_core.topics import Purpose

PROFILES: dict[Purpose, QoSProfile] = {
    "frames": QoSProfile(depth=150),
    "samples": QoSProfile(depth=5000),
    "events": QoSProfile(depth=1000),
    "latched": QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL),
    "preview": QoSProfile(depth=1),
}


def lasting(depth: int) -> QoSProfile:
    """A publisher keeps its last messages, for only those subscribers that ask for them."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)
