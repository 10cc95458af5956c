"""Clean-up of the shared-memory files that Fast DDS leaves behind when a node is killed."""

import fcntl
import mmap
import os

from askgaze.bringup.shared_memory import remove_abandoned


def test_only_files_that_no_process_locks_or_maps_are_removed(tmp_path):
    in_use = {"fastdds_port7000", "fastdds_port7000_el", "fastdds_port7001", "other_port1"}
    abandoned = {"fastdds_ab", "fastdds_ab_el", "fastdds_port7002", "sem.fastdds_port7002_mutex"}
    abandoned |= {"fastdds_port7003", "fastdds_port7003_el", "fastdds_port7003_sl"}
    abandoned.add("fastdds_port7000_sl")  # Its port is in use, under the other lock file.
    for name in in_use | abandoned:
        (tmp_path / name).write_bytes(b"x")
        os.utime(tmp_path / name, (0, 0))
    with (
        (tmp_path / "fastdds_port7000_el").open() as lock,
        (tmp_path / "fastdds_port7001").open("r+b") as port,
        mmap.mmap(port.fileno(), 0),
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        remove_abandoned(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == in_use
