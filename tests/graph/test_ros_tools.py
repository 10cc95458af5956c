"""The graph under ROS 2's own tools. They need a sourced ROS, and our workspace built in it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import uuid
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from benchmarks.headsets.sweep_scene import SweepScene
from benchmarks.live_graph import LiveGraph
from fake_drivers import fake_drivers
from gaze_core import topics
from gaze_core.images import decode, read_photograph
from gaze_sim.headsets.neon import NeonSimulator
from making import quadrants

ROOT = Path(__file__).parents[2]
PREFIXES = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
pytestmark = pytest.mark.skipif(
    not (shutil.which("ros2") and any(Path(p, "share/askgaze").is_dir() for p in PREFIXES)),
    reason="ros2 and a built workspace are not sourced; see docs/ros.md",
)
needs_rosbag2 = pytest.mark.skipif(not find_spec("ros2bag"), reason="rosbag2 is not installed")


def ros2(*arguments):
    command = ["ros2", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result
    return result.stdout + result.stderr


@contextmanager
def in_background(*command, **options):
    with subprocess.Popen([*map(str, command)], stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def launch_arguments(file, out, **arguments):
    arguments = {"namespace": f"test_{uuid.uuid4().hex}", "console_port": 0, "out": out} | arguments
    return ["launch", "askgaze", file, *(f"{name}:={value}" for name, value in arguments.items())]


def launch_to_the_end(file, out, **arguments):
    log = ros2(*launch_arguments(file, out, **arguments))
    assert "Traceback" not in log, log
    assert "process has died" not in log, log
    return [json.loads(line) for line in (out / "answers.jsonl").read_text().splitlines()]


class LiveLaunch(LiveGraph):
    def __init__(self, folder, probe, parent=None, **arguments):
        super().__init__(folder, probe.spin)
        arguments = {"namespace": probe.namespace} | arguments
        self._command = ["ros2", *launch_arguments("live.launch.py", folder, **arguments)]
        if parent:
            self._command[2:4] = [str(parent)]
        self._probe, self._namespace = probe, arguments["namespace"]

    def __exit__(self, *_):
        with self.process:
            os.killpg(self.process.pid, signal.SIGINT)
        print(self.log)

    def ask(self, text="What is this?"):
        earlier, topic = len(self.answers()), f"{self._namespace}/typed_question"
        command = "topic", "pub", "--once", topic, "std_msgs/msg/String", f"data: {text}"
        with in_background("ros2", *command):
            return self._probe.until(lambda: self.answers()[earlier:])[0]


def turns(rows, keys=("question", "stamp_ns", "input_sha256", "answer")):
    return [[row[key] for key in keys] for row in rows]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo's answers, and a folder with our bag of it and, if it is installed, rosbag2's."""
    folder, namespace = tmp_path_factory.mktemp("demo"), f"test_{uuid.uuid4().hex}"
    names = topics.FRAMES, topics.CAMERA, topics.GAZE, topics.AUDIO, topics.UTTERANCES
    recorded = [f"/{namespace}/{topic.name}" for topic in names]
    shipped = (ROOT / "config/record_qos.yaml").read_text()
    (qos := folder / "qos.yaml").write_text(shipped.replace("/askgaze/", f"/{namespace}/"))
    options = "-o", folder / "theirs", "--qos-profile-overrides-path", qos, "--topics", *recorded
    with in_background("ros2", "bag", "record", *options):
        arguments = {"namespace": namespace, "record": folder / "ours"}
        return folder, namespace, launch_to_the_end("demo.launch.py", folder, **arguments)


def test_the_launched_demo_answers_and_its_bag_replays_to_the_same_answers(demo, tmp_path):
    folder, _, rows = demo
    assert re.search(r"\bcat\b", rows[0]["answer"])
    assert re.search(r"\brocket\b", rows[4]["answer"])
    again = launch_to_the_end("replay.launch.py", tmp_path, recording=folder / "ours", speed=3)
    assert turns(again) == turns(rows)


@needs_rosbag2
def test_a_bag_from_ros2_bag_record_replays_to_the_same_answers(demo, tmp_path):
    folder, _, rows = demo
    again = launch_to_the_end("replay.launch.py", tmp_path, recording=folder / "theirs", speed=3)
    assert turns(again) == turns(rows)


@needs_rosbag2
def test_ros2_bag_describes_our_bag_and_plays_it_into_a_graph_on_its_clock(demo, probe, tmp_path):
    folder, namespace, rows = demo
    info = ros2("bag", "info", folder / "ours")
    assert re.search(rf"/{namespace}/gaze \| Type: \S+GazeSample \| Count: 8700\b", info)

    inputs = [topic.name for topic in (topics.FRAMES, topics.CAMERA, topics.GAZE, topics.AUDIO)]
    with LiveLaunch(tmp_path, probe, rig="bag", namespace=namespace, **{
        flag: f"/{namespace}/{name}"
        for flag, name in zip(
            ("image_topic", "camera_info_topic", "gaze_topic", "audio_topic"), inputs, strict=True
        )
    }) as graph:  # fmt: skip
        played = [f"/{namespace}/{name}" for name in inputs]
        ros2("bag", "play", folder / "ours", "--clock", "--delay", 2, "--topics", *played)
        probe.until(lambda: len(graph.answers()) == len(rows))
    assert turns(graph.answers()) == turns(rows)


PARENT = """launch:
- include:
    file: $(find-pkg-share askgaze)/launch/live.launch.py
- executable:
    cmd: {python} {example} --ros-args -r __ns:=$(var namespace)
    output: screen
"""


@needs_rosbag2
def test_a_robots_launch_file_includes_ours_and_ros2_bag_records_its_command(probe, tmp_path):
    example = ROOT / "examples/put_that_there.py"
    parent = tmp_path / "robot.launch.yaml"
    parent.write_text(PARENT.format(python=sys.executable, example=example))
    wanted = topics.COMMANDS, topics.OBJECTS, topics.ATTENTION
    names = [f"{probe.namespace}/{topic.name}" for topic in wanted]
    settings = {"rig": fake_drivers(probe, False, tmp_path), "model": "none", "fit": "gaze"}
    with (
        LiveLaunch(tmp_path, probe, parent, **settings) as graph,
        in_background("ros2", "bag", "record", "-o", tmp_path / "bag", "--topics", *names),
    ):
        probe.until_matched("synchronizer", topics.COMMANDS, 3)  # With the overlay.
        probe.until_matched("attention", topics.ATTENTION, 1)
        assert graph.ask("Pick that up.")["command"]["state"] == "proposed"
        assert graph.ask("Yes, please.")["command"]["state"] == "confirmed"
        probe.until(lambda: "pick_up: object 1" in graph.log)
    assert set(re.findall(r"(\w+)-\d+\]: process has died", graph.log)) <= {"python"}
    info = ros2("bag", "info", tmp_path / "bag")
    assert re.search(r"/commands \| Type: \S+Command \| Count: 2\b", info)
    assert re.search(r"/objects \| Type: \S+Objects \| Count: 2\b", info)
    assert re.search(r"/attention \| Type: \S+Attention \| Count: [1-9]", info)


def test_ros2_param_changes_the_method_between_two_questions_to_a_neon(probe, tmp_path, tiny_qwen):
    (params := tmp_path / "params.yaml").write_text(
        "/**/vlm:\n  ros__parameters:\n    method: full\n    max_new_tokens: 2\n"
    )
    settings = {"rig": "neon", "microphone": "off", "model": tiny_qwen, "params_file": params}
    with (
        NeonSimulator(SweepScene()) as neon,
        LiveLaunch(tmp_path, probe, **settings, **neon.settings) as graph,
    ):
        probe.wait_for_headset()
        first = graph.ask()
        node = "--no-daemon", "--spin-time", 3, f"{probe.namespace}/vlm"
        assert "successful" in ros2("param", "set", *node, "method", "roi")
        second = graph.ask()
        cancel = f"{probe.namespace}/{topics.CANCEL_SERVICE}"
        assert "0 cancelled" in ros2("service", "call", cancel, "std_srvs/srv/Trigger")
    assert (first["status"], first["method"], first["generated_tokens"]) == ("answered", "full", 2)
    assert (second["status"], second["method"]) == ("answered", "roi")


def test_a_launch_argument_in_json_reaches_a_model_server(probe, server, tmp_path):
    settings = {
        "server_url": server.url,
        "server_extra": '{"reasoning_effort": "none"}',
        "method": "full",
    }
    with LiveLaunch(tmp_path, probe, rig=fake_drivers(probe, False, tmp_path), **settings) as graph:
        assert graph.ask()["answer"].endswith("red")
    assert server.request["reasoning_effort"] == "none"


def test_ros2_run_starts_a_node_from_the_shipped_parameters_file(probe):
    options = "--ros-args", "-r", f"__ns:={probe.namespace}", "-p", "encode_ahead:=never"
    options += "-p", "start_state:=unconfigured", "--params-file", ROOT / "config/params.yaml"
    command = "ros2", "run", "gaze_vlm", "vlm", *options
    with in_background(*command, start_new_session=True) as run:
        try:
            probe.connect(["vlm"])
            node = "--no-daemon", "--spin-time", 3, f"{probe.namespace}/vlm"
            assert "foveated" in ros2("param", "get", *node, "method")
        finally:
            os.killpg(run.pid, signal.SIGINT)


@pytest.mark.skipif(
    not (find_spec("message_filters") and find_spec("cv_bridge")),
    reason="message_filters or cv_bridge is not installed",
)
def test_the_example_pairs_objects_with_their_frame(probe, live, tmp_path):
    example = sys.executable, ROOT / "examples/pair_frames_with_objects.py"
    with (
        live(rig=fake_drivers(probe, False, tmp_path), model="none", fit="outline") as graph,
        in_background(*example, "--ros-args", "-r", f"__ns:={probe.namespace}", cwd=tmp_path),
    ):
        subscribers = probe.node.get_subscriptions_info_by_topic
        topic = f"{probe.namespace}/{topics.OBJECTS.name}"
        probe.until(lambda: any(each.node_name.startswith("pair") for each in subscribers(topic)))
        (frames,) = probe.connect(graph.nodes(), topics.FRAMES)
        probe.until(lambda: len(frames) > 60)
        graph.type("What is this?")
        (picture,) = probe.until(lambda: [*tmp_path.glob("*-object1.png")])
        (answer,) = probe.until(graph.answers)
    x0, y0, x1, y1 = answer["objects"][0]["box"]
    saved, expected = decode(read_photograph(picture).data), quadrants(96, 64)[y0:y1, x0:x1]
    assert saved.shape == expected.shape
    assert np.abs(saved.astype(int) - expected).mean() < 16
    gaze_x, gaze_y = round(0.8 * 96), round(0.2 * 64)
    assert x0 <= gaze_x < x1
    assert y0 <= gaze_y < y1
    assert saved[gaze_y - y0, gaze_x - x0].tolist() == pytest.approx([0, 255, 0], abs=16)


@pytest.mark.skipif(
    not (shutil.which("rviz2") and os.environ.get("DISPLAY")), reason="needs RViz and a display"
)
def test_rviz_loads_our_config_and_subscribes_to_every_display(probe, tmp_path):
    rig = fake_drivers(probe, False, tmp_path)
    with LiveLaunch(tmp_path, probe, rig=rig, model="none", rviz="true") as graph:
        for topic in (topics.OVERLAY, topics.VIEWS, topics.MARKERS):
            probe.until(lambda topic=topic: probe.node.count_subscribers(topic.name))
        assert graph.ask()["objects"]
    assert not re.search(r"rviz2.*\[ERROR\]", graph.log)
