"""Finalises an askgaze bag: indexes its MCAP files, and writes `metadata.yaml`.

This also recovers a bag whose recorder was killed or whose disk filled. Until it is finalised, a
bag holds the marker file `.unfinished`. The writer keeps that file locked, and fills it to reserve
disk space for the index.
"""

import fcntl
import io
import struct
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import yaml
from mcap import records
from mcap.data_stream import ReadDataStream, RecordBuilder
from mcap.opcode import Opcode
from mcap.reader import make_reader
from mcap.writer import MCAP0_MAGIC

from gaze_core.errors import InputError
from gaze_core.files.text import write_atomically
from gaze_tracker.recordings.file_parts import numbered_parts

FORMAT_KEY, FORMAT_VERSION = "askgaze_format_version", 1
UNFINISHED_MARKER = ".unfinished"
_RECORD_HEADER = struct.Struct("<BQ")
_CHUNK_HEADER = struct.Struct("<QQQIIQ")
"""An uncompressed chunk's start time, end time, size, CRC, empty compression name, and size."""
_INDEX_HEADER, _INDEX_ENTRY_BYTES = struct.Struct("<HI"), 16


def recover_if_unfinished(folder: Path) -> None:
    """Finalise the bag if its recorder did not. Raise `InputError` if that is not possible."""
    if (folder / UNFINISHED_MARKER).exists():
        try:
            with lock_marker(folder) as marker:
                finalize(folder, marker)
        except OSError as error:
            raise InputError(
                f"{folder}: its recorder was interrupted, and it cannot be recovered here "
                f"({error.strerror}). Copy it to a writable folder."
            ) from None


def lock_marker(folder: Path) -> BinaryIO:
    """Open, lock and empty the marker file. Raise `InputError` if a recorder holds the lock."""
    marker = (folder / UNFINISHED_MARKER).open("ab", buffering=0)
    try:
        fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        marker.close()
        raise InputError(f"{folder}: it is still being recorded.") from None
    marker.truncate(0)
    return marker


def finalize(folder: Path, marker: BinaryIO) -> None:
    """Free the reserved space, write the indexes and the metadata, and remove the locked marker."""
    marker.truncate(0)
    metadata = {"rosbag2_bagfile_information": _metadata(index_files(folder))}
    write_atomically(folder / "metadata.yaml", yaml.safe_dump(metadata).encode())
    (folder / UNFINISHED_MARKER).unlink()


def index_files(folder: Path) -> list[Path]:
    """Index any MCAP file that lacks its footer. Return all the bag's files, in order."""
    for path in (files := numbered_parts(folder, "*.mcap")):
        with path.open("r+b") as file:
            size = file.seek(0, io.SEEK_END)
            file.seek(max(len(MCAP0_MAGIC), size - len(MCAP0_MAGIC)))
            if file.read() != MCAP0_MAGIC:
                _write_summary(file, size)
    return files


def _write_summary(file: BinaryIO, size: int) -> None:
    """Truncate the file before its last chunk, which may be incomplete, and append a summary."""
    chunks, counts = _scan_chunks(file, size)
    end = chunks[-1].chunk_start_offset if chunks else 0
    chunks, total = chunks[:-1], sum(counts[:-1], Counter[int]())
    definitions = [*_read_definitions(file, chunks[0])] if chunks else []
    schemas = [record for record in definitions if isinstance(record, records.Schema)]
    channels = [record for record in definitions if isinstance(record, records.Channel)]
    statistics = records.Statistics(
        attachment_count=0, metadata_count=0, chunk_count=len(chunks),
        schema_count=len(schemas), channel_count=len(channels),
        message_count=total.total(), channel_message_counts=dict(total),
        message_start_time=min((chunk.message_start_time for chunk in chunks), default=0),
        message_end_time=max((chunk.message_end_time for chunk in chunks), default=0),
    )  # fmt: skip
    file.truncate(end)
    file.seek(end)
    if not end:
        file.write(MCAP0_MAGIC + _serialize(records.Header("ros2", "")))
    file.write(_serialize(records.DataEnd(0)))
    footer = records.Footer(file.tell(), 0, 0)
    file.write(_serialize(*schemas, *channels, statistics, *chunks, footer) + MCAP0_MAGIC)


def _scan_chunks(file: BinaryIO, size: int) -> tuple[list[records.ChunkIndex], list[Counter[int]]]:
    """Rebuild each chunk's index record, and count its messages by channel."""
    chunks, counts = [], []
    for opcode, start, length in _scan_records(file, len(MCAP0_MAGIC), size):
        if opcode == Opcode.CHUNK:
            first_ns, last_ns, data_size, *_ = _CHUNK_HEADER.unpack(file.read(_CHUNK_HEADER.size))
            index = records.ChunkIndex(
                chunk_start_offset=start, chunk_length=length, compression="",
                compressed_size=data_size, uncompressed_size=data_size,
                message_start_time=first_ns, message_end_time=last_ns,
                message_index_offsets={}, message_index_length=0,
            )  # fmt: skip
            chunks.append(index)
            counts.append(Counter[int]())
        elif opcode == Opcode.MESSAGE_INDEX:
            channel, entry_bytes = _INDEX_HEADER.unpack(file.read(_INDEX_HEADER.size))
            chunks[-1].message_index_offsets[channel] = start
            chunks[-1].message_index_length += length
            counts[-1][channel] = entry_bytes // _INDEX_ENTRY_BYTES
    return chunks, counts


def _read_definitions(file: BinaryIO, first: records.ChunkIndex) -> Iterator[Any]:
    """Read the schemas and channels. `BagWriter` registers them all in the first chunk."""
    start = first.chunk_start_offset
    for opcode, _, _ in _scan_records(
        file, start + _RECORD_HEADER.size + _CHUNK_HEADER.size, start + first.chunk_length
    ):
        if opcode == Opcode.SCHEMA:
            yield records.Schema.read(ReadDataStream(file))
        elif opcode == Opcode.CHANNEL:
            yield records.Channel.read(ReadDataStream(file))


def _scan_records(file: BinaryIO, start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Yield each complete record's opcode, start and length, with the file at its content."""
    while start + _RECORD_HEADER.size <= end:
        file.seek(start)
        opcode, length = _RECORD_HEADER.unpack(file.read(_RECORD_HEADER.size))
        length += _RECORD_HEADER.size
        if not opcode or start + length > end:  # After a power cut, a file may end in zeros.
            return
        yield opcode, start, length
        start += length


def _serialize(*all_records: records.McapRecord) -> bytes:
    builder = RecordBuilder()
    for record in all_records:
        record.write(builder)
    return bytes(builder.end())


def _metadata(paths: list[Path]) -> dict[str, Any]:
    """The contents of `metadata.yaml`, in rosbag2's version 8."""
    files, topics, counts = {}, {}, Counter[str]()
    for path in paths:
        with path.open("rb") as file:
            summary: Any = make_reader(file).get_summary()
        for channel_id, channel in summary.channels.items():
            counts[channel.topic] += summary.statistics.channel_message_counts.get(channel_id, 0)
            topics[channel.topic] = {
                "name": channel.topic,
                "type": summary.schemas[channel.schema_id].name,
                "serialization_format": channel.message_encoding,
                "offered_qos_profiles": channel.metadata["offered_qos_profiles"],
                "type_description_hash": channel.metadata["topic_type_hash"],
            }
        if summary.statistics.message_count:
            files[path.name] = summary.statistics
    return {
        "version": 8,
        "storage_identifier": "mcap",
        "ros_distro": "",
        "compression_format": "",
        "compression_mode": "",
        "custom_data": {FORMAT_KEY: str(FORMAT_VERSION)},
        "relative_file_paths": [*files],
        "files": [{"path": name, **_time_span_and_count([stats])} for name, stats in files.items()],
        "topics_with_message_count": [
            {"topic_metadata": topic_metadata, "message_count": counts[name]}
            for name, topic_metadata in topics.items()
        ],
        **_time_span_and_count([*files.values()]),
    }


def _time_span_and_count(statistics: list[records.Statistics]) -> dict[str, Any]:
    start_ns = min((stats.message_start_time for stats in statistics), default=0)
    end_ns = max((stats.message_end_time for stats in statistics), default=0)
    return {
        "starting_time": {"nanoseconds_since_epoch": start_ns},
        "duration": {"nanoseconds": end_ns - start_ns},
        "message_count": sum(stats.message_count for stats in statistics),
    }
