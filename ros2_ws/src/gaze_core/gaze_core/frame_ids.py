"""The names of askgaze's own coordinate frames. Launch files import this module."""

HEADSET_FRAME = "headset"
CAMERA_FRAME = "scene_camera_optical"


def own_frame(name: str, namespace: str) -> str:
    """A frame's name in a graph. Outside the default namespace it gets a prefix, as topics do."""
    namespace = namespace.strip("/")
    return name if namespace in ("", "askgaze") else f"{namespace}/{name}"


def is_drivers_frame(frame_id: str) -> bool:
    """False for no frame, and for the camera frame that any askgaze graph makes up."""
    return frame_id.rpartition("/")[2] not in ("", CAMERA_FRAME)
