"""Half an hour of spoken questions through a simulated Neon, while nodes are killed at random.

    python -m benchmarks.soak

The headset sends 1600×1200 at 30 Hz. To fit two slow cores, five frames a second are kept, Whisper
is the tiny one, and the model has one thread. It records: leave 4 GB in the temporary folder.
"""

import json
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.live_graph import LiveGraph
from benchmarks.result_files import RESULTS_FOLDER
from gaze_core.clock import to_s
from gaze_core.records import Pixels
from gaze_sim import demo_scene
from gaze_sim.headsets.neon import NeonSimulator
from gaze_tracker.recordings.bag_reader import BagRecording
from speech.tts.piper_tts import PiperTts

QUESTIONS, TURN_S, KILLS = 160, 12, 32
_LIGHT: dict[str, Any] = {"max_frame_hz": 5, "whisper": "openai/whisper-tiny", "threads": 1}
_SPEAKS_AT_S, _SPEAKS_FOR_S, _RESTART_S, _LAST_ANSWER_S = 3, 3, 10, 40
_ON_THE_WAY = ("device", "transcriber", "synchronizer", "vlm")
_THINGS = {"chelsea": "cat", "coffee": "coffee|cup|espresso", "rocket": "rocket"}
_SETTLED_S, _WINDOW_S = 90, 60


class Wall:
    """The demo's photographs. The wearer turns to the next one for each question."""

    def __init__(self) -> None:
        self._wall, self.begin_s = demo_scene.wall(), 0.0

    def pixels(self, time_s: float) -> Pixels:
        sway = round(10 + 10 * np.sin(np.pi * time_s))
        return self._wall[: demo_scene.HEIGHT_PX, sway : sway + demo_scene.WIDTH_PX].copy()

    def gaze(self, time_s: float) -> tuple[float, float]:
        x, y = demo_scene.WALL_POSITIONS_PX[_thing(int((time_s - self.begin_s) // TURN_S))]
        return x / demo_scene.WIDTH_PX, y / demo_scene.HEIGHT_PX


def _thing(turn: int) -> str:
    return [*_THINGS][turn % len(_THINGS)]


def soak(folder: Path) -> dict[str, Any]:
    """Times are in seconds from the first turn."""
    chance, question, wall = random.Random(0), PiperTts().say("What is this?"), Wall()
    kills, ended_s, memory = [], [], defaultdict(list)
    with (
        NeonSimulator(wall) as device,
        LiveGraph(folder, rig="neon", **_LIGHT, record=folder / "bag", **device.settings) as graph,
    ):
        time.sleep(5)
        victims = chance.sample(_victims(graph), KILLS)
        plan = dict(zip(chance.sample(range(QUESTIONS * TURN_S), KILLS), victims, strict=True))
        wall.begin_s = device.now_s()
        for second in range(QUESTIONS * TURN_S + _LAST_ANSWER_S):
            time.sleep(max(0, wall.begin_s + second - device.now_s()))
            if second % TURN_S == _SPEAKS_AT_S and second < QUESTIONS * TURN_S:
                device.say(question)
            ended_s += [second] * (len(graph.answers()) - len(ended_s))
            for name, node in graph.nodes().items():
                with suppress(psutil.Error):
                    memory[name, node.pid].append((second, node.memory_info().rss / 10**6))
                    if plan.get(second) == name:
                        time.sleep(chance.random())
                        node.kill()
                        kills.append((second, name))
    zero_s, bag = to_s(device.start_ns) + wall.begin_s, BagRecording(folder / "bag")
    answers = [
        each | {"turn": int((to_s(each["stamp_ns"]) - zero_s) // TURN_S), "ended_s": at_s}
        for each, at_s in zip(graph.answers(), [*ended_s, *[second] * QUESTIONS], strict=False)
    ]
    questions = [_question(turn, answers, kills) for turn in range(QUESTIONS)]
    return {
        "outcomes": Counter(
            f"{each['touched_by'] or 'untouched'}: {each['ends']}" for each in questions
        ),
        "right": sum(each["right"] for each in questions),
        "ends_shown": len(answers),
        "ends_as_shown_in_the_bag": [each.query_id for each in bag.answers()]
        == [each["id"] for each in answers],
        "frames_in_the_bag": sum(1 for _ in bag.frames()),
        "restarts": graph.log.count("Restarting"),
        "kills": kills,
        **_memory(memory),
        "not_answered": [each for each in questions if each["ends"] != "answered"],
    }


def _victims(graph: LiveGraph) -> list[str]:
    names = sorted(graph.nodes())
    return [names[number % len(names)] for number in range(KILLS)]


def _question(
    turn: int, answers: list[dict[str, Any]], kills: list[tuple[int, str]]
) -> dict[str, Any]:
    """It is touched if a node on its way was killed before it ended, or shortly before it began."""
    own = [each for each in answers if each["turn"] == turn]
    start_s = turn * TURN_S + _SPEAKS_AT_S
    end_s = max((each["ended_s"] for each in own), default=start_s + _SPEAKS_FOR_S)
    near = {name for at_s, name in kills if start_s - _RESTART_S <= at_s <= end_s}
    return {
        "start_s": start_s,
        "ends": " and ".join(each["failure"] or each["status"] for each in own) or "none",
        "right": any(re.search(_THINGS[_thing(turn)], each["answer"]) for each in own),
        "touched_by": " and ".join(name for name in _ON_THE_WAY if name in near),
    }


def _memory(samples: dict[tuple[str, int], list[tuple[int, float]]]) -> dict[str, Any]:
    """Kills would hide a leak from the total, so each process is also followed through its life."""
    total_mb = np.zeros(QUESTIONS * TURN_S + _LAST_ANSWER_S)
    lives = []
    for (name, _), life in samples.items():
        seconds, mb = np.transpose(life)
        total_mb[seconds.astype(int)] += mb
        if len(settled := mb[_SETTLED_S:]) > 3 * _WINDOW_S:
            first, last = (
                round(np.median(each)) for each in (settled[:_WINDOW_S], settled[-_WINDOW_S:])
            )
            lives.append([name, round(len(mb) / 60), first, last])
    return {
        "total_mb_each_five_minutes": [
            round(np.median(each)) for each in np.array_split(total_mb, 6)
        ],
        "lives_in_minutes_with_first_and_last_mb": sorted(lives),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        result = soak(Path(folder))
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in result.items())
    print(text := "{\n" + ",\n".join(lines) + "\n}")
    (RESULTS_FOLDER / "soak.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
