"""What this process takes of the machine: its CPU priority and its memory."""

import ctypes
import os
import platform
from contextlib import suppress
from pathlib import Path


def lower_priority(niceness: int) -> None:
    """Let other processes go before this one, and before the threads that it starts from now on."""
    os.nice(niceness)
    # With Linux's autogroups, niceness only counts within a session; see sched(7).
    if os.getsid(0) == os.getpid():
        with suppress(OSError):  # There are no autogroups.
            Path("/proc/self/autogroup").write_text(str(niceness))


def release_freed_memory() -> None:
    """Return freed heap memory to the system. glibc keeps it, and other threads cannot reuse it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
