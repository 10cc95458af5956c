"""`DeviceLink`'s clock offset, dropping of late records, and warnings, on a frozen clock."""

from functools import partial
from types import SimpleNamespace

import pytest

from gaze_core.clock import to_ns, to_s
from gaze_core.records import Frame, GazeSample
from gaze_tracker.devices import link as link_module
from gaze_tracker.devices.link import ClockSample, DeviceLink
from gaze_tracker.devices.settings import DeviceSettings

NOW_S = 1000


@pytest.fixture(autouse=True)
def frozen_clock(monkeypatch):
    clock = SimpleNamespace(time_ns=lambda: to_ns(NOW_S), monotonic=lambda: 0.0)
    monkeypatch.setattr(link_module, "time", clock)


def new_link(**settings):
    published = []
    return DeviceLink(DeviceSettings(**settings), published.append), published


def frame_at(time_s):
    return Frame(to_ns(time_s), b"", 2, 2)


def test_the_clock_sample_with_the_shortest_round_trip_sets_the_offset():
    link, published = new_link()
    slow = ClockSample.from_request(to_ns(990), to_ns(1), to_ns(992))
    quick = ClockSample.from_request(to_ns(994.999), to_ns(2), to_ns(995.001))
    link.set_clock_offset([slow, quick])
    link.publish(GazeSample(to_ns(7), 0.5, 0.5))
    assert link.status.clock_offset_ms == 993_000
    assert link.status.clock_round_trip_ms == 2
    assert to_s(published[0].stamp_ns) == pytest.approx(NOW_S)
    assert link.to_device_ns(published[0].stamp_ns) == to_ns(7)


@pytest.mark.parametrize("time_s", [NOW_S - 3.5, NOW_S + 1.5])
def test_records_that_are_too_old_or_from_the_future_are_dropped(time_s):
    link, published = new_link(stall_s=3)
    link.publish(GazeSample(to_ns(time_s), 0.5, 0.5))
    link.publish(frame_at(time_s))
    assert published == []
    assert link.last_received_s == {}


def test_frames_beyond_max_frame_hz_are_never_encoded():
    (link, published), encoded_s = new_link(max_frame_hz=10), []

    def encode(time_s):
        encoded_s.append(time_s)
        return frame_at(time_s)

    times_s = [NOW_S - 0.4 + index / 30 for index in range(12)]
    for time_s in times_s:
        link.publish_frame(to_ns(time_s), partial(encode, time_s))
    assert encoded_s == times_s[::3]
    assert len(published) == 4
    assert link.status.late_frames_skipped == 0


def test_a_lagging_driver_skips_frames_to_catch_up():
    link, published = new_link()
    for index in range(12):
        link.publish(frame_at(NOW_S - 2 + index * 0.07))
    assert len(published) == 4
    assert link.status.late_frames_skipped == 8


def test_a_warning_lasts_until_its_cause_is_gone():
    link, _ = new_link()
    link.set_battery(9)
    link.set_warning("cable", "The cable is loose.")
    assert link.warning == "The battery is at 9%. The cable is loose."
    link.set_battery(80)
    assert link.warning == "The cable is loose."
