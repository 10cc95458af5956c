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
from benchmarks.headsets.sweep_scene import SweepScene
from benchmarks.headsets.webcam import WebcamSimulator
from gaze_core.clock import to_ns, to_s
from gaze_core.images import decode
from gaze_core.records import AudioChunk, Frame, GazeSample
from gaze_sim.headsets.neon import NeonSimulator
from gaze_tracker.devices import neon, reconnect, rtsp
from gaze_tracker.devices.link import DeviceLink, EventMarker
from gaze_tracker.devices.registry import DRIVERS
from gaze_tracker.devices.settings import DeviceSettings
from making import until


@pytest.fixture(autouse=True)
def quick_reconnection(monkeypatch):
    monkeypatch.setattr(reconnect, "_RETRY_DELAY_S", 0.2)


@contextmanager
def connected(headset, device, has_mouse=True, **settings):
    """Run the driver on a thread. Yield its link, and the growing list of what it published."""
    records = []
    link = DeviceLink(DeviceSettings(headset=headset, **device.settings | settings), records.append)
    supervisor = reconnect.keep_connected(DRIVERS.load(headset), link)
    worker = Thread(target=asyncio.run, args=[supervisor])
    worker.start()
    try:
        if headset == "webcam" and has_mouse:
            device.page_url = until(lambda: link.page_url)
        yield link, records
    finally:
        link.stop_requested = True
        worker.join()


def of_type(record_type, records):
    return [record for record in records if isinstance(record, record_type)]


@pytest.mark.parametrize("headset", HEADSETS)
def test_entering_a_slow_simulator_waits_until_its_port_is_open(headset):
    class SlowSimulator(HEADSETS[headset]):
        async def serve(self, listening):
            await asyncio.sleep(0.2)
            await super().serve(listening)

    with SlowSimulator(SweepScene()) as device, socket.socket() as client:
        assert client.connect_ex(("127.0.0.1", device.port)) == 0


@pytest.mark.parametrize("headset", HEADSETS)
def test_a_headset_that_is_silent_stalls_or_is_unplugged_is_reported_and_reconnected(headset):
    with HEADSETS[headset](SweepScene()) as device:
        pause, resume = (partial(setattr, device, "sends", sends) for sends in (False, True))
        pause()
        with connected(headset, device, stall_s=0.7) as (link, records):
            # The streams never start, then they stall, and then the connection drops.
            for fault, repair in [(pause, resume), (pause, resume), (device.unplug, device.plug)]:
                fault()
                until(lambda: "is not working" in link.connection_warning)
                assert device.settings["address"] in link.warning
                repair()
                records.clear()
                until(
                    lambda: (
                        not link.connection_warning
                        and of_type(Frame, records)
                        and of_type(GazeSample, records)
                    )
                )
    assert link.status.connections_lost >= 3


@pytest.mark.parametrize("headset", ["neon", "tobii3"])
def test_a_stopped_driver_has_ended_its_rtsp_sessions(headset):
    """A teardown that the loop cancels as it closes can print the client's traceback."""

    def sessions():
        return [task for task in asyncio.all_tasks() if "run_stream" in repr(task.get_coro())]

    async def run_and_stop(device):
        records = []
        link = DeviceLink(DeviceSettings(headset=headset, **device.settings), records.append)
        driver = asyncio.create_task(reconnect.keep_connected(DRIVERS.load(headset), link))
        await asyncio.to_thread(
            until, lambda: of_type(Frame, records) and of_type(GazeSample, records)
        )
        assert sessions()
        link.stop_requested = True
        await driver
        assert not sessions()

    with HEADSETS[headset](SweepScene()) as device:
        asyncio.run(run_and_stop(device))


@pytest.mark.parametrize("headset", ["neon", "core", "webcam"])
def test_max_frame_hz_thins_the_frames(headset):
    with (
        HEADSETS[headset](SweepScene()) as device,
        connected(headset, device, max_frame_hz=5) as (_, records),
    ):
        until(lambda: len(of_type(Frame, records)) > 5)
    assert to_s(min(np.diff([frame.stamp_ns for frame in of_type(Frame, records)]))) > 0.18


@pytest.mark.parametrize(
    ("slow_step", "delay_s"),
    [("frame_from_bgr", 0.1), ("DeviceLink.publish_frame", 0.05)],
    ids=["encoding", "decoding"],
)
def test_a_cpu_too_slow_for_the_video_skips_frames_and_keeps_the_rest_aligned(
    monkeypatch, slow_step, delay_s
):
    step = attrgetter(slow_step)(rtsp)
    monkeypatch.setattr(
        f"{rtsp.__name__}.{slow_step}", lambda *arguments: time.sleep(delay_s) or step(*arguments)
    )
    with NeonSimulator(SweepScene()) as device, connected("neon", device) as (link, records):
        until(lambda: link.status.late_frames_skipped > 30)
        frames_before = len(of_type(Frame, records))
        until(lambda: len(of_type(Frame, records)) > frames_before + 5)
    assert link.status.connections_lost == 0
    frames, gaze = of_type(Frame, records), of_type(GazeSample, records)
    stamp_errors_ms, _ = errors_ms(device.start_ns, frames, gaze)
    assert stamp_errors_ms.max() < 25


class NoisyScene(SweepScene):
    """Below the bar is noise, so that each frame needs several packets, and damage shows."""

    def pixels(self, time_s):
        pixels = super().pixels(time_s)
        pixels[200:] = np.random.default_rng(round(time_s % 2 * 150) % 300).integers(
            0, 256, (40, 320, 1)
        )
        return pixels


@pytest.mark.parametrize(
    ("headset", "rate_hz"), [("neon", 30), pytest.param("tobii3", 25, marks=pytest.mark.long)]
)
def test_frames_that_packet_loss_damaged_are_dropped_and_counted(headset, rate_hz):
    scene = NoisyScene()
    with HEADSETS[headset](scene) as device, connected(headset, device) as (link, records):
        device.packet_loss = 0.01
        until(lambda: link.status.damaged_frames_dropped > 20 < len(of_type(Frame, records)))
        assert "Packet loss" in link.warning
    sent = [scene.pixels(index / rate_hz)[200:].astype(int) for index in range(2 * rate_hz)]
    for frame in of_type(Frame, records):
        received = decode(frame.data)[200:]
        assert min(np.abs(each - received).mean() for each in sent) < 25
    assert link.status.connections_lost == 0


def test_an_uncalibrated_core_is_told_to_calibrate_and_is_not_reconnected():
    with HEADSETS["core"](SweepScene()) as device:
        device.is_calibrated = False
        with connected("core", device, stall_s=1) as (link, records):
            until(lambda: "calibrate" in link.warning)
            lost_before, frames_before = link.status.connections_lost, len(records)
            until(lambda: len(records) > frames_before + 4 * 30)
            device.is_calibrated = True
            until(lambda: not link.warning)
    assert link.status.connections_lost == lost_before


@pytest.mark.parametrize("ahead_s", [-(10**6), 40])
def test_tobii_streams_on_another_clock_than_its_system_time_are_corrected(ahead_s):
    with HEADSETS["tobii3"](SweepScene()) as device:
        device.stream_ahead_s = ahead_s
        with connected("tobii3", device) as (link, records):
            until(lambda: len(of_type(Frame, records)) > 25)
            assert f"{ahead_s:+,} s from their system time" in link.warning
    frames, gaze = of_type(Frame, records), of_type(GazeSample, records)
    assert np.median(errors_ms(device.start_ns, frames, gaze)[0]) < 25


@pytest.mark.parametrize("headset", ["neon", "core", "tobii3"])
def test_the_backup_recording_gets_markers_on_the_devices_clock_and_is_saved(headset):
    with HEADSETS[headset](SweepScene()) as device:
        with connected(headset, device, backup="on") as (link, records):
            link.markers.append(EventMarker(device.start_ns + to_ns(0.5), "trial 1"))
            until(lambda: device.markers)
            device.worn = False
            until(lambda: not all(sample.valid for sample in of_type(GazeSample, records)))
            assert device.recording
        ((stamp_ns, text),) = device.markers
        assert to_s(stamp_ns - device.device_ns(0.5)) == pytest.approx(0, abs=0.05)
        assert text == "trial 1"
        assert not device.recording
        assert device.recordings_saved == 1


def test_a_neon_reports_its_calibration_audio_battery_and_whether_it_is_worn():
    with (
        NeonSimulator(SweepScene()) as device,
        connected("neon", device, clock_period_s=0.2) as (link, records),
    ):
        until(lambda: of_type(AudioChunk, records))
        device.say(AudioChunk(0, 8000, (9000 * np.sin(np.arange(8000) * 0.5)).astype(np.int16)))
        until(lambda: any(chunk.samples.max() > 8000 for chunk in of_type(AudioChunk, records)))
        device.worn, device.battery_percent = False, 9
        until(lambda: link.warning == "The battery is at 9%. The glasses are not worn.")
    assert link.status.battery_percent == 9
    assert link.status.worn is False
    camera, audio = records[0], of_type(AudioChunk, records)[-1]
    assert (camera.width_px, camera.fx_px, camera.cy_px) == (1600, 890, 600)
    assert audio.rate_hz == 8000
    assert abs(to_s(time.time_ns() - audio.end_ns)) < 10


def test_an_invisible_has_its_own_image_size_and_works_without_audio():
    with (
        NeonSimulator(SweepScene(), invisible=True) as device,
        connected("neon", device, stall_s=1) as (link, records),
    ):
        until(lambda: "No audio is arriving" in link.warning)
    camera = records[0]
    assert (camera.width_px, camera.fx_px, camera.cy_px) == (1088, 890, 540)
    assert of_type(GazeSample, records)[0].y == pytest.approx(SweepScene.HEIGHT)


@pytest.mark.parametrize(("count", "warning"), [(0, "none was found"), (1, ""), (2, "several")])
def test_a_neon_without_an_address_is_discovered(monkeypatch, count, warning):
    """The vendor's discovery is replaced, since it would search the real network."""

    class FakeNetwork:
        async def __aenter__(self):
            phone = neon.api.models.DiscoveredDeviceInfo("a", "a", device.port, ["127.0.0.1"])
            return SimpleNamespace(devices=[phone] * count)

        async def __aexit__(self, *_):
            pass

    monkeypatch.setattr(neon.api, "Network", FakeNetwork)
    monkeypatch.setattr(neon, "_DISCOVERY_S", 0)
    with (
        NeonSimulator(SweepScene()) as device,
        connected("neon", device, address="") as (link, records),
    ):
        until(lambda: warning in link.connection_warning if warning else of_type(Frame, records))
    assert bool(records) == (count == 1)


def test_the_mouse_on_the_webcams_page_is_gaze_and_no_other_site_or_user_gets_the_image(browser):
    async def connect(url, origin):
        async with aiohttp.ClientSession() as session:
            await session.ws_connect(url, origin=origin)

    with (
        WebcamSimulator(SweepScene()) as device,
        connected("webcam", device, has_mouse=False) as (link, records),
    ):
        until(lambda: "point with the mouse" in link.warning)
        page = browser.new_page(viewport={"width": 900, "height": 500})
        assert link.page_token not in link.warning
        page.goto(link.page_url)
        page.wait_for_function("document.querySelector('img').naturalWidth == 320")
        box = page.locator("img").bounding_box()
        page.mouse.move(box["x"] + 0.25 * box["width"], box["y"] + 0.75 * box["height"])
        gaze = until(lambda: [s for s in of_type(GazeSample, records) if s.valid])[-1]
        assert (gaze.x, gaze.y) == pytest.approx((0.25, 0.75), abs=0.01)
        own = f"http://127.0.0.1:{device.pointer_port}"
        for query, origin in (f"?token={link.page_token}", "http://127.0.0.1:1"), ("", own):
            with ThreadPoolExecutor() as pool, pytest.raises(aiohttp.ClientError, match="403"):
                pool.submit(asyncio.run, connect(f"{own}/socket{query}", origin)).result()


def test_a_core_with_one_lost_eye_gives_the_other_eyes_gaze_in_order():
    with HEADSETS["core"](SweepScene()) as device:
        device.has_bad_eye = True
        with connected("core", device) as (_, records):
            until(lambda: len(of_type(GazeSample, records)) > 200)
    gaze = of_type(GazeSample, records)[20:]
    assert all(sample.valid for sample in gaze)
    assert to_s(np.median(np.diff([each.stamp_ns for each in gaze]))) == pytest.approx(
        1 / 120, 0.01
    )


def test_a_cores_backup_leaves_the_researchers_annotation_hotkeys():
    with HEADSETS["core"](SweepScene()) as device:
        device.hotkeys = ("E", "S")
        with connected("core", device, backup="on") as (link, _):
            link.markers.append(EventMarker(device.start_ns, "trial 1"))
            until(lambda: device.markers)
    assert device.hotkeys == ("E", "S")
    assert [text for _, text in device.markers] == ["trial 1"]


@pytest.mark.parametrize("headset", ["neon", "tobii3"])
def test_nothing_is_lost_when_rtps_counters_wrap_and_video_needs_no_description(headset):
    with HEADSETS[headset](SweepScene()) as device:
        device.describes_video, device.rtp_wraps_at_s = False, 5.1
        with connected(headset, device) as (link, records):
            until(lambda: device.now_s() > 6.5)
    assert link.status.connections_lost == 0
    for kind in (Frame, GazeSample):
        times_s = [to_s(each.stamp_ns - device.start_ns) for each in of_type(kind, records)]
        assert min(times_s) < 5 < 6 < max(times_s)
        assert max(np.diff([each for each in times_s if each > 4.9])) < 0.25
