"""CPU scheduling priority."""

import os
from contextlib import suppress
from pathlib import Path


def lower_priority(niceness: int) -> None:
    """Let other processes go before this one, and before the threads that it starts from now on."""
    os.nice(niceness)
    # With Linux's autogroups, niceness only counts within a session; see sched(7).
    if os.getsid(0) == os.getpid():
        with suppress(OSError):  # There are no autogroups.
            Path("/proc/self/autogroup").write_text(str(niceness))
