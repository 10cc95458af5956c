"""Finishes one of our bags, even if its recorder was killed or its disk filled.

A bag holds `.unfinished` until then. Its writer keeps that file locked, and large: it is the room
in which to write the index when the disk is full.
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
from gaze_tracker.recordings.video_recording import parts

FORMAT_KEY, FORMAT_VERSION = "askgaze_format_version", 1
UNFINISHED = ".unfinished"
_RECORD = struct.Struct("<BQ")
_CHUNK = struct.Struct("<QQQIIQ")
"""Of a chunk that is not compressed: its first and last times, size, CRC, 0, and size again."""
_INDEX, _INDEX_ENTRY_BYTES = struct.Struct("<HI"), 16


def mend(folder: Path) -> None:
    """Finish the bag, if its recorder never did."""
    if (folder / UNFINISHED).exists():
        try:
            with claim(folder) as unfinished:
                finish(folder, unfinished)
        except OSError as error:
            raise InputError(
                f"{folder}: its recorder was cut off, and it cannot be finished here "
                f"({error.strerror}). Copy it to where you may write."
            ) from None


def claim(folder: Path) -> BinaryIO:
    unfinished = (folder / UNFINISHED).open("ab", buffering=0)
    try:
        fcntl.flock(unfinished, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        unfinished.close()
        raise InputError(f"{folder}: it is still being recorded.") from None
    unfinished.truncate(0)
    return unfinished


def finish(folder: Path, unfinished: BinaryIO) -> None:
    unfinished.truncate(0)
    metadata = {"rosbag2_bagfile_information": _metadata(close_files(folder))}
    write_atomically(folder / "metadata.yaml", yaml.safe_dump(metadata).encode())
    (folder / UNFINISHED).unlink()


def close_files(folder: Path) -> list[Path]:
    """The bag's files in order, each with its index."""
    for path in (files := parts(folder, "*.mcap")):
        with path.open("r+b") as file:
            size = file.seek(0, io.SEEK_END)
            file.seek(max(len(MCAP0_MAGIC), size - len(MCAP0_MAGIC)))
            if file.read() != MCAP0_MAGIC:
                _index(file, size)
    return files


def _index(file: BinaryIO, size: int) -> None:
    """Cut the file before its last chunk, which may not be whole, and write its summary."""
    chunks, counts = _chunks(file, size)
    end = chunks[-1].chunk_start_offset if chunks else 0
    chunks, total = chunks[:-1], sum(counts[:-1], Counter[int]())
    found = [*_definitions(file, chunks[0])] if chunks else []
    schemas = [each for each in found if isinstance(each, records.Schema)]
    channels = [each for each in found if isinstance(each, records.Channel)]
    statistics = records.Statistics(
        attachment_count=0, metadata_count=0, chunk_count=len(chunks),
        schema_count=len(schemas), channel_count=len(channels),
        message_count=total.total(), channel_message_counts=dict(total),
        message_start_time=min((each.message_start_time for each in chunks), default=0),
        message_end_time=max((each.message_end_time for each in chunks), default=0),
    )  # fmt: skip
    file.truncate(end)
    file.seek(end)
    if not end:
        file.write(MCAP0_MAGIC + _packed(records.Header("ros2", "")))
    file.write(_packed(records.DataEnd(0)))
    footer = records.Footer(file.tell(), 0, 0)
    file.write(_packed(*schemas, *channels, statistics, *chunks, footer) + MCAP0_MAGIC)


def _chunks(file: BinaryIO, size: int) -> tuple[list[records.ChunkIndex], list[Counter[int]]]:
    """Where each chunk lies, and how many messages of each channel it holds."""
    chunks, counts = [], []
    for opcode, start, length in _records(file, len(MCAP0_MAGIC), size):
        if opcode == Opcode.CHUNK:
            first_ns, last_ns, data_size, *_ = _CHUNK.unpack(file.read(_CHUNK.size))
            index = records.ChunkIndex(
                chunk_start_offset=start, chunk_length=length, compression="",
                compressed_size=data_size, uncompressed_size=data_size,
                message_start_time=first_ns, message_end_time=last_ns,
                message_index_offsets={}, message_index_length=0,
            )  # fmt: skip
            chunks.append(index)
            counts.append(Counter[int]())
        elif opcode == Opcode.MESSAGE_INDEX:
            channel, entry_bytes = _INDEX.unpack(file.read(_INDEX.size))
            chunks[-1].message_index_offsets[channel] = start
            chunks[-1].message_index_length += length
            counts[-1][channel] = entry_bytes // _INDEX_ENTRY_BYTES
    return chunks, counts


def _definitions(file: BinaryIO, first: records.ChunkIndex) -> Iterator[Any]:
    """We declare every topic before the first message, so the first chunk has them all."""
    start = first.chunk_start_offset
    for opcode, _, _ in _records(
        file, start + _RECORD.size + _CHUNK.size, start + first.chunk_length
    ):
        if opcode == Opcode.SCHEMA:
            yield records.Schema.read(ReadDataStream(file))
        elif opcode == Opcode.CHANNEL:
            yield records.Channel.read(ReadDataStream(file))


def _records(file: BinaryIO, start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Each whole record's opcode, start and length, with the file at its content."""
    while start + _RECORD.size <= end:
        file.seek(start)
        opcode, length = _RECORD.unpack(file.read(_RECORD.size))
        length += _RECORD.size
        if not opcode or start + length > end:  # After a power cut, a file may end in zeros.
            return
        yield opcode, start, length
        start += length


def _packed(*all_records: records.McapRecord) -> bytes:
    builder = RecordBuilder()
    for record in all_records:
        record.write(builder)
    return bytes(builder.end())


def _metadata(paths: list[Path]) -> dict[str, Any]:
    """As rosbag2's version 8 has it."""
    files, topics, counts = {}, {}, Counter[str]()
    for path in paths:
        with path.open("rb") as file:
            summary: Any = make_reader(file).get_summary()
        for number, channel in summary.channels.items():
            counts[channel.topic] += summary.statistics.channel_message_counts.get(number, 0)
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
        "files": [{"path": name, **_extent([each])} for name, each in files.items()],
        "topics_with_message_count": [
            {"topic_metadata": about, "message_count": counts[name]}
            for name, about in topics.items()
        ],
        **_extent([*files.values()]),
    }


def _extent(statistics: list[records.Statistics]) -> dict[str, Any]:
    start_ns = min((each.message_start_time for each in statistics), default=0)
    end_ns = max((each.message_end_time for each in statistics), default=0)
    return {
        "starting_time": {"nanoseconds_since_epoch": start_ns},
        "duration": {"nanoseconds": end_ns - start_ns},
        "message_count": sum(each.message_count for each in statistics),
    }
