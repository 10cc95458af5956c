"""What processes have used."""

import re
from collections.abc import Iterable
from pathlib import Path

import psutil


def peak_gb(process_ids: Iterable[int]) -> float:
    """The sum of their peaks, with shared libraries counted in each. Off Linux, their size now."""
    total = 0
    for each in process_ids:
        status = Path(f"/proc/{each}/status")
        peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
        total += int(peak[1]) * 1024 if peak else psutil.Process(each).memory_info().rss
    return round(total / 10**9, 2)


def counted_twice_gb(process_ids: Iterable[int]) -> float:
    """How much of that is pages which they share now. Linux only."""
    sizes = [psutil.Process(each).memory_full_info() for each in process_ids]
    return round(float(sum(each.rss - each.pss for each in sizes)) / 10**9, 2)


def cpu_s(process_id: int) -> float:
    return float(sum(psutil.Process(process_id).cpu_times()[:2]))
