"""Nodes that are killed, hang, or run out of memory or disk, in a live graph."""

import resource
import shutil
import subprocess
import time

import pytest

from benchmarks.headsets.pupil_core import PupilCoreSimulator
from benchmarks.headsets.sweep_scene import SweepScene
from gaze_core import topics
from gaze_core.clock import to_ns, to_s
from gaze_core.messages import from_messages
from gaze_tracker.recordings.bag_reader import BagRecording


class ChangingScene(SweepScene):
    """No frame repeats, so the model never finds a view in its cache."""

    def pixels(self, time_s):
        pixels = super().pixels(time_s)
        pixels[..., 2] = round(2 * time_s) % 256
        return pixels


@pytest.fixture
def rig():
    with PupilCoreSimulator(ChangingScene()) as device:
        yield {"rig": "core", "microphone": "off", **device.settings}


def has_gaze_again(messages, killed_id):
    states = map(from_messages.node_state, messages)
    new = (each for each in states if each.name == "synchronizer" and each.process_id != killed_id)
    return any(each.counts.gaze_samples > 100 for each in new)


def is_ready_again(messages, killed_id):
    states = map(from_messages.node_state, messages)
    return any(o.name == "vlm" and o.process_id != killed_id and o.phase == "ready" for o in states)


def outcome(probe, graph, question):
    outcomes = probe.until(
        lambda: [each for each in graph.answers() if each["question"] == question]
    )
    return outcomes[0]["failure"] or outcomes[0]["status"]


@pytest.mark.long
def test_killed_nodes_come_back_each_question_ends_once_and_the_bag_goes_on(
    probe, live, rig, tmp_path
):
    from std_srvs.srv import Trigger

    def begin(question):
        frames.clear()
        probe.until(lambda: len(frames) > 15)
        graph.type(question)
        probe.until(lambda: partial and partial[-1].question == question)

    with live(**rig, max_new_tokens=2000, max_sentences=0, record=tmp_path / "bag") as graph:
        partial, frames = probe.connect(graph.nodes(), topics.PARTIAL_ANSWERS, topics.FRAMES)
        first = graph.nodes()
        for name in ("vlm", "synchronizer"):
            begin(f"Is {name} alive?")
            first[name].kill()
            assert outcome(probe, graph, f"Is {name} alive?") == "interrupted"
        with probe.listening(topics.NODE_STATES) as states:
            probe.until(lambda: has_gaze_again(states, first["synchronizer"].pid))
        probe.connect(first)
        begin("And the others?")
        killed_ns = time.time_ns()
        for name in first.keys() - {"vlm", "synchronizer"}:
            first[name].kill()
        assert probe.call(Trigger, topics.CANCEL_SERVICE).success
        assert outcome(probe, graph, "And the others?") == "cancelled"
        probe.wait_for_headset()
        begin("All well?")
        assert graph.nodes().keys() == first.keys()
        assert not set(graph.nodes().values()) & set(first.values())
    bag = BagRecording(tmp_path / "bag")
    outcomes = [(each.query_id, each.failure or each.status) for each in bag.answers()]
    assert outcomes == [
        ("q1", "interrupted"),
        ("q2", "interrupted"),
        ("q3", "cancelled"),
        ("q4", "cancelled"),
    ]
    assert [each["id"] for each in graph.answers()] == ["q1", "q2", "q3", "q4"]
    assert graph.answers()[2]["gaze_status"] != "missing", "the new synchronizer got no gaze"
    times_s = [to_s(each.stamp_ns - killed_ns) for each in bag.frames()]
    assert max(each for each in times_s if each < 0) > -1
    assert times_s[-1] > 1


@pytest.mark.long
def test_a_model_out_of_memory_fails_its_question_and_answers_the_next(probe, live, rig):
    def ask(question):
        graph.type(question)
        return outcome(probe, graph, question)

    with live(**rig, max_new_tokens=3, frame_px=4096) as graph:
        probe.wait_for_headset()
        vlm = graph.nodes()["vlm"]
        assert ask("What is this for?") == "answered"
        # Questions whose windows overlap can share a keyframe, whose views need no more memory.
        frames, clear_ns = probe.listen(topics.FRAMES), time.time_ns() + to_ns(4)
        probe.until(lambda: frames and from_messages.frame(frames[-1]).stamp_ns > clear_ns)

        vlm.rlimit(
            resource.RLIMIT_DATA, (vlm.memory_info().data + 2 * 10**7, resource.RLIM_INFINITY)
        )
        assert ask("How does this work?") == "model_error"
        vlm.rlimit(resource.RLIMIT_DATA, (resource.RLIM_INFINITY,) * 2)
        assert ask("What is this made of?") == "answered"


def test_an_object_after_a_restart_does_not_get_an_earlier_ones_id(probe, live, rig):
    with live(**rig, model="none", fit="gaze") as graph:
        probe.wait_for_headset()
        graph.type("What is this?")
        assert outcome(probe, graph, "What is this?") == "answered"
        (killed := graph.nodes()["vlm"]).kill()
        with probe.listening(topics.NODE_STATES) as states:
            probe.until(lambda: is_ready_again(states, killed.pid))
        graph.type("What is that?")
        assert outcome(probe, graph, "What is that?") == "answered"
    assert [row["objects"][0]["id"] for row in graph.answers()] == [1, 2]


def test_a_hung_model_fails_its_question_says_where_and_is_restarted(probe, live, rig, server):
    server.lines = [None]
    served = {"server_url": server.url, "server_timeout_s": 600, "model": "smolvlm-256m"}
    with live(**rig, **served, hang_s=2) as graph:
        probe.wait_for_headset()
        graph.type("What is this for?")
        assert outcome(probe, graph, "What is this for?") == "interrupted"
        probe.until(lambda: "Restarting vlm" in graph.log)
        assert "in _execute" in graph.log


@pytest.mark.long
def test_a_full_disk_stops_only_the_recording_and_the_bag_opens(probe, live, rig, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = f"mount -t tmpfs -o size=34400k tmpfs {disk}"
    if not shutil.which("unshare") or subprocess.call(["unshare", "-rm", "sh", "-c", mount]):
        pytest.skip("this machine does not let a user mount a small disk")
    under = ["unshare", "-rm", "sh", "-c", f'{mount} && exec "$@"', "sh"]
    with live(
        **rig, under=under, record=disk / "bag", vlm_namespace="none", deadline_s=0.2
    ) as graph:
        probe.wait_for_warning("recorder", "No space left")
        full_ns = time.time_ns()
        graph.type("Still there?")
        assert outcome(probe, graph, "Still there?") == "vlm_unavailable"
        shutil.copytree(f"/proc/{graph.process.pid}/root{disk}/bag", tmp_path / "copy")
    (file,) = (tmp_path / "copy").glob("*.mcap")
    frames = list(BagRecording(tmp_path / "copy").frames())
    assert len(frames) > 30
    assert file.stat().st_size > 5 * 10**5
    assert to_s(full_ns - frames[-1].stamp_ns) < 2
