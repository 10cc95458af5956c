"""Writes serialised messages into a new MCAP bag that rosbag2 plays."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.interfaces.typing import Typesdict
from rosbags.rosbag2 import StoragePlugin, Writer, WriterError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from gaze_core.errors import InputError
from gaze_core.settings import Settings, setting
from gaze_core.topics import Topic
from gaze_tracker.recordings.bag import FORMAT_KEY, FORMAT_VERSION


@dataclass(frozen=True)
class RecordSettings(Settings):
    """Recording"""

    record: str = setting("", "A new folder in which to record an MCAP bag.")


def typestore_with(interfaces: Path) -> Typestore:
    """The standard types, and ours from the folder that holds `msg/`."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types: Typesdict = {}
    for path in interfaces.glob("msg/*.msg"):
        types |= get_types_from_msg(path.read_text("utf-8"), f"gaze_interfaces/msg/{path.stem}")
    store.register(types)
    return store


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and a recording never overwrites. Choose a new name.")


class BagWriter:
    def __init__(self, path: Path, topics: Iterable[tuple[str, Topic]], store: Typestore) -> None:
        """`topics` pairs each full name with its topic."""
        refuse_existing(path)
        try:
            self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
            self._writer.set_custom_data(FORMAT_KEY, str(FORMAT_VERSION))
            self._writer.open()
        except (WriterError, OSError) as error:
            raise InputError(f"{path}: cannot record there: {error}") from None
        self._connections = {
            topic: self._writer.add_connection(
                name, topic.type, typestore=store, offered_qos_profiles=[_offered(topic)]
            )
            for name, topic in topics
        }

    def write(self, topic: Topic, received_ns: int, data: bytes) -> None:
        self._writer.write(self._connections[topic], received_ns, data)

    def close(self) -> None:
        self._writer.close()


def _offered(topic: Topic) -> Qos:
    """So that `ros2 bag play` publishes as our subscribers expect."""
    unlimited = QosTime(0, 0)
    latched = topic.purpose == "latched"
    return Qos(
        history=QosHistory.KEEP_LAST,
        depth=1 if latched else 100,
        reliability=QosReliability.RELIABLE,
        durability=QosDurability.TRANSIENT_LOCAL if latched else QosDurability.VOLATILE,
        deadline=unlimited,
        lifespan=unlimited,
        liveliness=QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=unlimited,
        avoid_ros_namespace_conventions=False,
    )
