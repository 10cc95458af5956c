"""What every simulated headset has: a thread, a clock that is wrong and drifts, and faults."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from threading import Thread
from typing import Self

from aiohttp import web

from gaze_core.clock import SECOND_NS, to_ns, to_s
from gaze_core.local_server import HOST, free_port
from gaze_sim.headsets.scenes import Scene


class HeadsetSimulator:
    """It runs inside a `with`. Clear `sends` for a stall; `unplug` and `plug` it for a drop."""

    def __init__(self, scene: Scene, ahead_s: float = 37.5, drift: float = 1 / 86400) -> None:
        self.scene, self._ahead_ns, self._drift = scene, to_ns(ahead_s), drift
        self.port, self.start_ns = free_port(), time.time_ns()
        self.sends, self.worn, self.battery_percent = True, True, 80
        self.recording, self.recordings_saved = False, 0
        self.markers: list[tuple[int, str]] = []
        """With stamps on the device's clock."""
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._serving: asyncio.Task[None] | None = None

    @property
    def settings(self) -> dict[str, str]:
        """Those that reach it."""
        return {"address": f"{HOST}:{self.port}"}

    async def serve(self, listening: asyncio.Event) -> None:
        """Until cancelled. It sets `listening` once all its ports are open."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        self._thread.start()
        self.plug()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def plug(self) -> None:
        async def begin() -> None:
            self._serving = asyncio.create_task(self.serve(listening := asyncio.Event()))
            self._serving.add_done_callback(lambda _: listening.set())
            await listening.wait()
            if self._serving.done():
                self._serving.result()

        asyncio.run_coroutine_threadsafe(begin(), self._loop).result()

    def unplug(self) -> None:
        async def end() -> None:
            if self._serving:
                self._serving.cancel()
                with suppress(asyncio.CancelledError):
                    await self._serving

        asyncio.run_coroutine_threadsafe(end(), self._loop).result()

    def now_s(self) -> float:
        return to_s(time.time_ns() - self.start_ns)

    def device_ns(self, time_s: float | None = None) -> int:
        """What its clock reads at a moment of the scene, or now."""
        time_s = self.now_s() if time_s is None else time_s
        return self.start_ns + self._ahead_ns + round(time_s * (1 + self._drift) * SECOND_NS)

    def set_recording(self, on: bool) -> None:
        self.recordings_saved += self.recording and not on
        self.recording = on

    async def ticks(self, rate_hz: float, delay_s: float = 0.0) -> AsyncIterator[int]:
        """The number of each capture, `delay_s` after it. Those of a stall are lost."""
        number = int(self.now_s() * rate_hz)
        while True:
            number += 1
            await asyncio.sleep(number / rate_hz + delay_s - self.now_s())
            if self.sends:
                yield number

    @asynccontextmanager
    async def website(self, routes: list[web.RouteDef]) -> AsyncIterator[None]:
        application = web.Application()
        application.add_routes(routes)
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.01)
        await runner.setup()
        try:
            await web.TCPSite(runner, HOST, self.port).start()
            yield
        finally:
            await runner.cleanup()
