"""Live headsets. A driver is `async def stream(link)`, which runs until its device fails."""

from collections.abc import Awaitable, Callable
from importlib import import_module

from gaze_tracker.devices.link import Link

Driver = Callable[[Link], Awaitable[None]]


def driver_of(headset: str) -> Driver:
    """It is imported only now, since its vendor's library is an extra."""
    driver: Driver = import_module(f"{__name__}.{headset}").stream
    return driver
