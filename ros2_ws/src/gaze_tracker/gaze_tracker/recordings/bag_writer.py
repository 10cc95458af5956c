"""Writes serialised messages into an MCAP bag that rosbag2 plays, and that outlasts a crash."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

import yaml
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer
from rosbags.interfaces.typing import Typesdict
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from gaze_core.errors import InputError
from gaze_core.topics import Topic
from gaze_tracker.recordings import bag_recovery

_RESERVE_BYTES = 32 * 2**20
"""Given back when the disk is full. It holds the index of about ten hours."""


def load_typestore(interfaces: Path) -> Typestore:
    """The standard types, and ours from the folder that holds `msg/`."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types: Typesdict = {}
    for path in interfaces.glob("msg/*.msg"):
        types |= get_types_from_msg(path.read_text("utf-8"), f"gaze_interfaces/msg/{path.stem}")
    store.register(types)
    return store


def require_new_path(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and a recording never overwrites. Choose a new name.")


class BagWriter:
    """What was flushed before the last flush is safe. On a full disk, methods raise `OSError`."""

    def __init__(
        self,
        path: Path,
        topics: Iterable[tuple[str, Topic]],
        store: Typestore,
        goes_on: bool = False,
    ) -> None:
        """`topics` pairs each full name with its topic. `goes_on` adds a file to a bag."""
        if not goes_on:
            require_new_path(path)
        self._folder = path
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._unfinished = bag_recovery.claim(path)
            self._earlier = files = bag_recovery.close_files(path)
            self._unfinished.write(os.urandom(_RESERVE_BYTES))  # Zeros might take no room.
            self._file = (path / f"{path.resolve().name}_{len(files)}.mcap").open("xb")
        except OSError as error:
            raise InputError(f"{path}: cannot record there: {error.strerror}.") from None
        self._writer = Writer(self._file, compression=CompressionType.NONE, enable_crcs=False)
        self._writer.start("ros2")
        self._names = {topic: name for name, topic in topics}
        self._channels = {t: self._channel(name, t, store) for t, name in self._names.items()}

    def earlier(self, topic: Topic) -> list[bytes]:
        """The last messages that the bag held already: as many as a restart could bring again."""
        found: list[bytes] = []
        for path in reversed(self._earlier):
            with path.open("rb") as file:
                rows = make_reader(file).iter_messages([self._names[topic]], reverse=True)
                found += [row[2].data for row in islice(rows, 2 * topic.kept - len(found))]
        return found

    def write(self, topic: Topic, received_ns: int, data: bytes) -> None:
        self._writer.add_message(self._channels[topic], received_ns, data, received_ns)

    def flush(self) -> None:
        self._writer.flush()

    def close(self, disk_is_full: bool = False) -> None:
        with self._unfinished:
            with suppress(OSError), self._file:  # A file that is cut off is mended below.
                if not disk_is_full:
                    self._writer.finish()
            bag_recovery.finish(self._folder, self._unfinished)

    def _channel(self, name: str, topic: Topic, store: Typestore) -> int:
        definition, _ = store.generate_msgdef(topic.type, ros_version=2)
        schema = self._writer.register_schema(topic.type, "ros2msg", definition.encode())
        about = {
            "offered_qos_profiles": _offered(topic),
            "topic_type_hash": store.hash_rihs01(topic.type),
        }
        return self._writer.register_channel(name, "cdr", schema, about)


def _offered(topic: Topic) -> str:
    """So that `ros2 bag play` publishes as our subscribers expect. The numbers are rmw's."""
    keep_last, reliable, transient_local, volatile, automatic = 1, 1, 1, 2, 1
    latched = topic.purpose == "latched"
    profile = {
        "history": keep_last,
        "depth": 1 if latched else 100,
        "reliability": reliable,
        "durability": transient_local if latched else volatile,
        "liveliness": automatic,
        "avoid_ros_namespace_conventions": False,
    }
    spans = ("deadline", "lifespan", "liveliness_lease_duration")
    return yaml.safe_dump([profile | {name: {"sec": 0, "nsec": 0} for name in spans}])
