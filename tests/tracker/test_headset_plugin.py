"""A separate package adds a headset through an entry point, with no edit to askgaze."""

import os
import signal
import subprocess
import sys
import time
import uuid

import pytest

from gaze_core.clock import to_s
from gaze_core.errors import InputError
from gaze_core.images import decode
from gaze_tracker.devices.registry import DRIVERS
from gaze_tracker.devices.settings import DeviceSettings
from making import until

DRIVER = '''
"""A headset that sees only red. Its clock counts from when it was switched on."""

import asyncio
import time

import numpy as np

from gaze_core.images import frame_from_rgb
from gaze_core.records import GazeSample
from gaze_tracker.devices.link import ClockSample, DeviceError

RED = np.full((48, 64, 3), (255, 0, 0), np.uint8)


async def stream(link):
    if link.settings.address != "AA:BB:CC":
        raise DeviceError("it is not paired")
    link.set_clock_offset(
        [ClockSample.from_request(time.time_ns(), time.monotonic_ns(), time.time_ns())]
    )
    while True:
        link.publish(frame_from_rgb(time.monotonic_ns(), RED))
        link.publish(GazeSample(time.monotonic_ns(), 0.25, 0.75))
        await asyncio.sleep(0.02)
'''


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    """A folder with the package in it, laid out as pip installs one."""
    folder = tmp_path_factory.mktemp("site-packages")
    (folder / "acme_glasses.py").write_text(DRIVER)
    (metadata := folder / "acme_glasses-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-glasses\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[askgaze.headsets]\nacme = acme_glasses:stream\n")
    return folder


def test_the_headset_is_a_choice_only_once_its_package_is_installed(site_packages, monkeypatch):
    with pytest.raises(InputError, match="headset is 'acme'"):
        DeviceSettings(headset="acme")
    monkeypatch.syspath_prepend(site_packages)
    monkeypatch.delitem(vars(DRIVERS), "_plugins")  # A process scans the entry points only once.
    assert DeviceSettings(headset="acme", address="AA:BB:CC").headset == "acme"


def test_the_device_node_publishes_the_plugins_frames_and_gaze(
    site_packages, ros, node_environment
):
    from gaze_interfaces.msg import GazeSample
    from rclpy.executors import SingleThreadedExecutor
    from sensor_msgs.msg import CompressedImage

    namespace, frames, gaze = f"/test_{uuid.uuid4().hex}", [], []
    listener, executor = ros.create_node("listener", namespace=namespace), SingleThreadedExecutor()
    listener.create_subscription(CompressedImage, "scene/image/compressed", frames.append, 10)
    listener.create_subscription(GazeSample, "gaze", gaze.append, 10)
    executor.add_node(listener)

    python_path = os.pathsep.join([str(site_packages), node_environment.get("PYTHONPATH", "")])
    command = [sys.executable, "-m", "gaze_tracker.nodes.device", "--ros-args"]
    command += ["-r", f"__ns:={namespace}", "-p", "headset:=acme", "-p", "address:='AA:BB:CC'"]
    with subprocess.Popen(command, env={**node_environment, "PYTHONPATH": python_path}) as node:
        try:
            until(
                lambda: (frames and gaze) or node.poll() is not None,
                lambda: executor.spin_once(timeout_sec=0.02),
            )
        finally:
            node.send_signal(signal.SIGINT)
            executor.shutdown()
            listener.destroy_node()

    assert node.returncode == 0
    assert decode(bytes(frames[0].data))[24, 32] == pytest.approx([255, 0, 0], abs=3)
    assert (gaze[0].x, gaze[0].y) == (0.25, 0.75)
    # The device's clock is decades behind this machine's, so this shows that it was converted.
    assert gaze[0].header.stamp.sec == pytest.approx(to_s(time.time_ns()), abs=3600)
