"""Opens a ROS 1 or ROS 2 bag with `rosbags`, which would refuse it for any topic's bad schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from struct import error as StructError
from typing import Any

from mcap.writer import MCAP0_MAGIC
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection, MessageDefinition, MessageDefinitionFormat
from rosbags.rosbag2.reader import DirectoryReader
from rosbags.rosbag2.storage_mcap import McapReader, Schema
from rosbags.typesys import Stores, get_typestore

from gaze_core.errors import InputError, one_line
from gaze_tracker.recordings.bag_recovery import UNFINISHED_MARKER
from gaze_tracker.recordings.file_parts import numbered_parts

_SUFFIXES = (".mcap", ".db3", ".bag")
_PACKAGES_READ = (
    "audio_common_msgs",
    "gaze_interfaces",
    "geometry_msgs",
    "sensor_msgs",
    "std_msgs",
    "tf2_msgs",
)
_READ_ERRORS = (
    AnyReaderError, rosbag1.ReaderError, rosbag2.ReaderError, OSError, KeyError, ValueError,
    StructError,
)  # fmt: skip


def is_bag(path: Path) -> bool:
    """Whether `path` is a bag's folder, even an unfinished one, or a bag's storage file."""
    if not path.is_dir():
        return path.suffix in _SUFFIXES
    return any((path / name).exists() for name in ("metadata.yaml", UNFINISHED_MARKER)) or bool(
        _storage_files(path)
    )


@contextmanager
def open_bag(path: Path) -> Iterator[AnyReader]:
    """An open reader. It can deserialise only the types that askgaze may need."""
    files = [] if (path / "metadata.yaml").exists() else _storage_files(path)
    files = files or [path]
    try:
        # sqlite3 bags from before Iron do not carry their message definitions.
        reader = AnyReader(files, default_typestore=get_typestore(Stores.LATEST))
        if reader.is2:
            reader.readers = [_Reader(file) for file in files]
        with reader:
            yield reader
    except _READ_ERRORS as error:
        raise InputError(
            f"{path}: the bag cannot be read: {one_line(error)} {_remedy(path)}".strip()
        ) from None


def _storage_files(folder: Path) -> list[Path]:
    """rosbag2 names its files after the folder. A killed recorder leaves them with no metadata."""
    parts = numbered_parts(folder, "*_[0-9]*.*")
    name = folder.resolve().name
    return [p for p in parts if p.suffix in _SUFFIXES[:2] and p.stem.rpartition("_")[0] == name]


def _remedy(path: Path) -> str:
    if path.suffix == ".bag":
        return "If its recorder was killed, run `rosbag reindex` on it."
    for file in [path] if path.is_file() else numbered_parts(path, "*.mcap"):
        with file.open("rb") as content:
            content.seek(max(0, file.stat().st_size - len(MCAP0_MAGIC)))
            if file.suffix == ".mcap" and content.read() != MCAP0_MAGIC:
                return (
                    f"{file.name} was cut off, as when its recorder is killed. "
                    f"`mcap recover {file.name} -o recovered.mcap` copies what is left."
                )
    return ""


class _KnownSchemas(dict[int, Schema]):
    """rosbag2 writes the encoding "unknown" where it found no definition of a type."""

    def __setitem__(self, key: int, schema: Schema) -> None:
        is_known = schema.encoding in ("ros2msg", "ros2idl", "omgidl")
        super().__setitem__(key, schema if is_known else schema._replace(encoding=""))


class _McapReader(McapReader):
    def __init__(self, path: Any) -> None:
        super().__init__(path)
        self.schemas = _KnownSchemas()


class _DirectoryReader(DirectoryReader):
    STORAGE_PLUGINS = {**DirectoryReader.STORAGE_PLUGINS, "mcap": _McapReader}  # noqa: RUF012


class _Reader(rosbag2.Reader):
    STORAGE_PLUGINS = {  # noqa: RUF012
        **rosbag2.Reader.STORAGE_PLUGINS,
        "dir": _DirectoryReader,
        ".mcap": _McapReader,
    }

    @property
    def connections(self) -> list[Connection]:
        """Other packages' topics are listed, but their definitions are hidden from the parser."""
        hidden = MessageDefinition(MessageDefinitionFormat.NONE, "")
        return [
            each if each.msgtype.startswith(_PACKAGES_READ) else each._replace(msgdef=hidden)
            for each in super().connections
        ]
