import fcntl
import mmap
import os

from askgaze.bringup.shared_memory import remove_abandoned


def test_only_what_nobody_locks_or_maps_is_removed(tmp_path):
    used = {"fastdds_port7000", "fastdds_port7000_el", "fastdds_port7001", "other_port1"}
    abandoned = {"fastdds_ab", "fastdds_ab_el", "fastdds_port7002", "sem.fastdds_port7002_mutex"}
    for name in used | abandoned:
        (tmp_path / name).write_bytes(b"x")
        os.utime(tmp_path / name, (0, 0))
    with (
        (tmp_path / "fastdds_port7000_el").open() as lock,
        (tmp_path / "fastdds_port7001").open("r+b") as port,
        mmap.mmap(port.fileno(), 0),
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        remove_abandoned(tmp_path)
    assert {each.name for each in tmp_path.iterdir()} == used
