"""Each driver, with its vendor's client, against a simulator of its device on loopback."""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from threading import Thread
from types import SimpleNamespace

import aiohttp
import numpy as np
import pytest

from benchmarks.alignment import HEADSETS, errors_ms
from gaze_core.clock import to_ns, to_s
from gaze_core.records import AudioChunk, Frame, GazeSample
from gaze_sim.headsets.neon import NeonSimulator
from gaze_sim.headsets.scenes import SweepScene
from gaze_sim.headsets.webcam import WebcamSimulator
from gaze_tracker.devices import neon, rtsp
from gaze_tracker.devices.link import DeviceLink, EventMarker
from gaze_tracker.devices.reconnect import keep_connected
from gaze_tracker.devices.registry import DRIVERS
from gaze_tracker.devices.settings import DeviceSettings
from making import until


@contextmanager
def connected(headset, device, **settings):
    records = []
    link = DeviceLink(DeviceSettings(headset=headset, **device.settings | settings), records.append)
    worker = Thread(target=asyncio.run, args=[keep_connected(DRIVERS.load(headset), link)])
    worker.start()
    try:
        yield link, records
    finally:
        link.stop_requested = True
        worker.join()


def of(kind, records):
    return [each for each in records if isinstance(each, kind)]


@pytest.mark.parametrize("headset", HEADSETS)
def test_a_simulator_that_is_slow_to_start_listens_by_the_time_it_is_plugged(headset):
    class Slow(HEADSETS[headset]):
        async def serve(self, listening):
            await asyncio.sleep(0.2)
            await super().serve(listening)

    with Slow(SweepScene()) as device, socket.socket() as client:
        assert client.connect_ex(("127.0.0.1", device.port)) == 0


@pytest.mark.parametrize("headset", HEADSETS)
def test_a_device_that_is_silent_stalls_or_drops_is_named_and_found_again(headset):
    with HEADSETS[headset](SweepScene()) as device:
        device.sends = False
        with connected(headset, device, stall_s=0.7) as (link, records):
            for cause, mend in [
                (lambda: None, partial(setattr, device, "sends", True)),
                (partial(setattr, device, "sends", False), partial(setattr, device, "sends", True)),
                (device.unplug, device.plug),
            ]:
                cause()
                until(lambda: "is not working" in link.fault)
                assert device.settings["address"] in link.warning
                mend()
                records.clear()
                until(lambda: not link.fault and of(Frame, records) and of(GazeSample, records))


@pytest.mark.parametrize("headset", ["neon", "core", "webcam"])
def test_max_frame_hz_thins_the_frames(headset):
    with (
        HEADSETS[headset](SweepScene()) as device,
        connected(headset, device, max_frame_hz=5) as (_, records),
    ):
        until(lambda: len(of(Frame, records)) > 5)
    assert to_s(min(np.diff([each.stamp_ns for each in of(Frame, records)]))) > 0.18


@pytest.mark.parametrize(("slow", "cost_s"), [("frame_of_bgr", 0.1), ("Link.wants_frame", 0.05)])
def test_a_cpu_too_slow_for_the_video_skips_frames_and_keeps_the_rest_true(
    monkeypatch, slow, cost_s
):
    """Converting, or even decoding, takes longer than a frame lasts."""
    work = attrgetter(slow)(rtsp)
    monkeypatch.setattr(
        f"{rtsp.__name__}.{slow}", lambda *given: time.sleep(cost_s) or work(*given)
    )
    with NeonSimulator(SweepScene()) as device, connected("neon", device) as (link, records):
        until(lambda: link.figures.get("late frames skipped", 0) > 30)
        skipping_from = len(of(Frame, records))
        until(lambda: len(of(Frame, records)) > skipping_from + 5)
    assert "connections lost" not in link.figures
    from_truth, _ = errors_ms(device.start_ns, of(Frame, records), of(GazeSample, records))
    assert from_truth.max() < 25


@pytest.mark.parametrize("headset", ["neon", "core", "tobii3"])
def test_the_backup_runs_with_our_markers_on_its_clock_and_is_saved(headset):
    with HEADSETS[headset](SweepScene()) as device:
        with connected(headset, device, backup="on") as (link, records):
            link.markers.append(EventMarker(device.start_ns + to_ns(0.5), "trial 1"))
            until(lambda: device.markers)
            device.worn = False
            until(lambda: not all(each.valid for each in of(GazeSample, records)))
            assert device.recording
        ((stamp_ns, text),) = device.markers
        assert to_s(stamp_ns - device.device_ns(0.5)) == pytest.approx(0, abs=0.05)
        assert (text, device.recording, device.recordings_saved) == ("trial 1", False, 1)


def test_a_neon_gives_its_lens_sound_battery_and_worn_state():
    with (
        NeonSimulator(SweepScene()) as device,
        connected("neon", device, clock_period_s=0.2) as (link, records),
    ):
        until(lambda: of(AudioChunk, records))
        device.say(AudioChunk(0, 8000, (9000 * np.sin(np.arange(8000) * 0.5)).astype(np.int16)))
        until(lambda: of(AudioChunk, records)[-1].samples.max() > 8000)
        device.worn, device.battery_percent = False, 9
        until(lambda: link.warning == "The battery is at 9%. The glasses are not worn.")
    assert (records[0].width_px, records[0].fx_px, records[0].cy_px) == (1600, 890, 600)
    sound = of(AudioChunk, records)[-1]
    assert sound.rate_hz == 8000 and abs(to_s(time.time_ns() - sound.end_ns)) < 10


def test_an_invisible_has_its_own_size_and_works_without_sound():
    with (
        NeonSimulator(SweepScene(), invisible=True) as device,
        connected("neon", device, stall_s=1) as (link, records),
    ):
        until(lambda: "No sound comes" in link.warning)
    assert (records[0].width_px, records[0].fx_px, records[0].cy_px) == (1088, 890, 540)
    assert of(GazeSample, records)[0].y == pytest.approx(SweepScene.HEIGHT)


@pytest.mark.parametrize(("count", "fault"), [(0, "none was found"), (1, ""), (2, "several")])
def test_a_neon_without_an_address_is_looked_for(monkeypatch, count, fault):
    """The vendor's search is replaced, since it would ask the real network."""

    class Network:
        async def __aenter__(self):
            found = neon.api.models.DiscoveredDeviceInfo("a", "a", device.port, ["127.0.0.1"])
            return SimpleNamespace(devices=[found] * count)

        async def __aexit__(self, *_):
            pass

    monkeypatch.setattr(neon.api, "Network", Network)
    monkeypatch.setattr(neon, "_SEARCH_S", 0)
    with (
        NeonSimulator(SweepScene()) as device,
        connected("neon", device, address="") as (link, records),
    ):
        until(lambda: fault in link.fault if fault else of(Frame, records))
    assert bool(records) == (count == 1)


def test_the_mouse_on_the_webcams_page_is_gaze_and_no_other_site_gets_the_picture(browser):
    async def from_another_site(url):
        async with aiohttp.ClientSession() as session:
            await session.ws_connect(f"{url}/socket", origin="http://127.0.0.1:1")

    with WebcamSimulator(SweepScene()) as device, connected("webcam", device) as (link, records):
        device.has_mouse = False
        until(lambda: "point with the mouse" in link.warning)
        page = browser.new_page(viewport={"width": 900, "height": 500})
        page.goto(url := f"http://127.0.0.1:{device.pointer_port}")
        page.wait_for_function("document.querySelector('img').naturalWidth == 320")
        box = page.locator("img").bounding_box()
        page.mouse.move(box["x"] + 0.25 * box["width"], box["y"] + 0.75 * box["height"])
        gaze = until(lambda: [each for each in of(GazeSample, records) if each.valid])[-1]
        assert (gaze.x, gaze.y) == pytest.approx((0.25, 0.75), abs=0.01)
        with ThreadPoolExecutor() as pool, pytest.raises(aiohttp.ClientError, match="403"):
            pool.submit(asyncio.run, from_another_site(url)).result()
