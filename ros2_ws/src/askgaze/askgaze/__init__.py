"""The command line, bringup, and the browser console."""

import time

STARTED_AT = time.monotonic()
"""When this process began to load askgaze, on the monotonic clock."""
