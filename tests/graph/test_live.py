"""The graph on another driver's topics, as a wearer and a ROS user meet it."""

import itertools
import os
import signal
import time
from array import array

import httpx2
import numpy as np
import psutil
import pytest

from benchmarks.live_graph import running
from gaze_core import images, topics
from gaze_core.camera import Camera
from gaze_core.local_server import free_port
from gaze_core.messages import from_messages
from gaze_core.records import GazeSample
from gaze_tracker.recordings.bag_reader import BagRecording
from making import askgaze, holds, quadrants


def fake_drivers(probe, raw, folder):
    """Publish as other people's best-effort drivers do, and return a rig file for them.

    The camera skips some frames, and gaze is on the green quadrant. With `raw`, images are raw
    and gaze is a direction. Otherwise they are compressed, and gaze is our own message.
    """
    from gaze_interfaces.msg import GazeSample as GazeMessage
    from geometry_msgs.msg import Vector3, Vector3Stamped
    from rclpy.qos import qos_profile_sensor_data as best_effort
    from sensor_msgs.msg import CameraInfo, CompressedImage, Image

    from gaze_core.ros.codecs import to_messages

    camera = probe.node.create_publisher(
        Image if raw else CompressedImage, "cam/image", best_effort
    )
    info = probe.node.create_publisher(CameraInfo, "cam/camera_info", best_effort)
    eyes = probe.node.create_publisher(Vector3Stamped if raw else GazeMessage, "eyes", best_effort)
    pixels = quadrants(96, 64)
    rows = np.pad(pixels[..., ::-1].reshape(64, -1), ((0, 0), (0, 32)))
    ticks = itertools.count()

    def tick():
        count = next(ticks)
        stamp_ns = 10**12 + count * 20_000_000
        ray = Vector3Stamped(
            header=to_messages.header(stamp_ns), vector=Vector3(x=0.48, y=0.32, z=1.0)
        )
        eyes.publish(ray if raw else to_messages.gaze_sample(GazeSample(stamp_ns, 0.8, 0.2)))
        if count % 2 == 0 and count % 20:
            padded = Image(header=to_messages.header(stamp_ns), height=64, width=96, step=320)
            padded.encoding, padded.data = "bgr8", array("B", rows.tobytes())
            camera.publish(
                padded if raw else to_messages.frame(images.frame_from_rgb(stamp_ns, pixels))
            )
            info.publish(to_messages.camera(Camera(96, 64, 60, 60, 48, 32), stamp_ns))

    probe.node.create_timer(0.02, tick)
    (rig := folder / "rig.yaml").write_text(
        f"image_topic: {probe.namespace}/cam/image\ngaze_topic: {probe.namespace}/eyes\n"
        "gaze_axes: unity\n"
    )
    return rig


def test_a_typed_question_about_a_raw_camera_is_answered_and_shown(
    probe, tmp_path, tiny_qwen, live
):
    with live(rig=fake_drivers(probe, True, tmp_path)) as graph:
        answers, queries, overlays, views, markers, frames = probe.connect(
            graph.nodes(), topics.ANSWERS, topics.QUERIES, topics.OVERLAY, topics.VIEWS,
            topics.MARKERS, topics.FRAMES,
        )  # fmt: skip
        probe.until(lambda: overlays and markers and len(frames) > 40)
        graph.type("Was ist das für ein Ding?")
        probe.until(lambda: answers and queries and views)
        markers.clear()
        probe.until(lambda: markers)

        second = askgaze(
            "live",
            "--rig",
            tmp_path / "rig.yaml",
            "--namespace",
            probe.namespace,
            "--model",
            tiny_qwen,
        )
        assert second.returncode == 2
        assert "Another graph" in second.stderr

    answer, query = from_messages.answer(answers[0]), from_messages.query(queries[0])
    assert (answer.status, answer.question, answer.notices) == (
        "answered",
        "Was ist das für ein Ding?",
        (),
    )
    assert holds(answer.regions[0], 77, 13)
    assert query.keyframe.camera.fx_px == 60
    seen = images.decode(answer.views[0])
    assert np.median(seen, axis=(0, 1)) == pytest.approx([0, 255, 0], abs=8)
    assert bytes(views[0].data) == seen.tobytes()
    assert (overlays[0].encoding, overlays[0].width, overlays[0].height) == ("rgb8", 960, 640)
    shown = {marker.ns: marker for marker in markers[0].markers}
    tip = shown["gaze"].points[1]
    assert (tip.x / tip.z, tip.y / tip.z) == pytest.approx((0.48, -0.32))
    assert len(shown["regions"].points) == 8
    assert shown["answer"].text == answer.text
    assert "frames of" in graph.log
    assert 0 < answer.timings_ms["first_token"] < answer.timings_ms["first_word"]


def test_cancelling_and_ctrl_c_end_each_question_once_and_leave_a_readable_bag(
    probe, tmp_path, live
):
    from std_srvs.srv import Trigger

    endless = {"max_new_tokens": 4096, "max_sentences": 0, "record": tmp_path / "bag"}
    with live(rig=fake_drivers(probe, False, tmp_path), **endless) as graph:
        partial, frames = probe.connect(graph.nodes(), topics.PARTIAL_ANSWERS, topics.FRAMES)
        probe.until(lambda: len(frames) > 20)
        graph.type("First?")
        probe.until(lambda: partial)
        assert probe.call(Trigger, topics.CANCEL_SERVICE).success
        graph.type("Second?")
        probe.until(lambda: partial[-1].question == "Second?")
        nodes = psutil.Process(graph.process.pid).children(recursive=True)
        os.killpg(graph.process.pid, signal.SIGINT)
        probe.until(lambda: len(running(nodes)) < len(nodes))  # Shutdown is under way.
        os.killpg(graph.process.pid, signal.SIGINT)
        assert graph.process.wait(60) == 130
    assert len(nodes) == 8
    assert running(nodes) == []
    bag = BagRecording(tmp_path / "bag")
    assert [(a.question, a.status) for a in bag.answers()] == [
        ("First?", "cancelled"),
        ("Second?", "cancelled"),
    ]
    assert len(list(bag.frames())) >= 20


def test_the_console_pauses_and_asks_and_no_node_outlives_a_killed_command(probe, live, tmp_path):
    rig, url = fake_drivers(probe, False, tmp_path), f"http://127.0.0.1:{(port := free_port())}"

    def act(action, **body):
        return httpx2.post(f"{url}/act/{action}", json=body, headers={"Origin": url}).status_code

    def arrivals_in_a_second():
        before, until_s = len(frames) + len(gaze), time.monotonic() + 1
        probe.until(lambda: time.monotonic() > until_s)
        return len(frames) + len(gaze) - before

    with live(rig=rig, vlm_namespace="elsewhere", console_port=port) as graph:
        frames, gaze, asked = probe.connect(
            graph.nodes(), topics.FRAMES, topics.GAZE, topics.UTTERANCES
        )
        probe.until(lambda: frames and gaze and act("ask", text=" Was ist das? ") == 200)
        assert probe.until(lambda: asked)[0].text == "Was ist das?"
        assert [act("ask", text="?" * 4001), act("ask"), act("start")] == [409, 400, 409]
        assert act("pause") == 200
        assert probe.until(lambda: not arrivals_in_a_second())
        graph.nodes()["console"].kill()
        probe.until(lambda: graph.log.count("Console:") == 2)
        assert not arrivals_in_a_second()
        assert act("resume") == 200
        probe.until(arrivals_in_a_second)

        nodes = psutil.Process(graph.process.pid).children(recursive=True)
        graph.process.kill()
        assert nodes
        assert probe.until(lambda: not running(nodes))
