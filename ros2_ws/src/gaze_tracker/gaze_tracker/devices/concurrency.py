"""Asyncio building blocks for drivers: concurrent streams, polling and blocking libraries."""

import asyncio
from collections.abc import Awaitable, Callable
from threading import Event


async def run_until_first_done(*awaitables: Awaitable[None]) -> None:
    """Run concurrently until one returns or raises. Then cancel the others, and wait for them."""
    tasks = [asyncio.ensure_future(awaitable) for awaitable in awaitables]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    done.pop().result()


async def run_periodically(period_s: float, step: Callable[[], Awaitable[None]]) -> None:
    """Sleep for `period_s` and await `step`, until cancelled."""
    while True:
        await asyncio.sleep(period_s)
        await step()


async def run_in_thread(blocking: Callable[[Event], None]) -> None:
    """Run a blocking function in a thread. Cancellation sets its event, and waits for it to end."""
    stop = Event()
    worker = asyncio.ensure_future(asyncio.to_thread(blocking, stop))
    try:
        await asyncio.shield(worker)
    finally:
        stop.set()
        await asyncio.gather(worker, return_exceptions=True)
