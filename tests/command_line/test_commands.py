import json
import subprocess
import sys
import wave

import pytest
from PIL import Image

from askgaze.cli import main
from gaze_sim import demo_scene
from making import holds, quadrants
from speech.tts.piper_tts import PiperTts


def printed_json(capfd, *arguments):
    with pytest.raises(SystemExit) as exit_:
        main([*map(str, arguments), "--json"])
    assert exit_.value.code == 0
    return json.loads(capfd.readouterr().out)


def test_a_spoken_question_about_a_photograph_is_answered(tmp_path, capfd):
    Image.fromarray(demo_scene.wall()).save(tmp_path / "wall.png")
    (tmp_path / "gaze.csv").write_text("time_s,x_px,y_px\n0,430,320\n0.1,440,310\n")
    spoken = PiperTts().say("What is this?")
    with wave.open(str(tmp_path / "question.wav"), "wb") as file:
        file.setparams((1, 2, spoken.rate_hz, 0, "NONE", ""))
        file.writeframes(spoken.samples.tobytes())
    row = printed_json(
        capfd, "ask", tmp_path / "wall.png", "--gaze", tmp_path / "gaze.csv",
        "--audio", tmp_path / "question.wav",
    )  # fmt: skip
    assert (row["question"], row["status"]) == ("What is this?", "answered")
    assert row["method"] == "referent"
    assert "cat" in row["answer"] and holds(row["regions"][0], 430, 320)
    assert 0 < row["visual_tokens"] < row["total_tokens"] and row["timings_ms"]["first_token"] > 0


def test_a_second_run_keeps_the_first_runs_results(tmp_path, tiny_qwen, capfd):
    Image.fromarray(quadrants()).save(tmp_path / "desk.png")
    for question in ("First?", "Second?"):
        printed_json(
            capfd, "ask", tmp_path / "desk.png", "--gaze", "9,9", "--question", question,
            "--model", tiny_qwen, "--out", tmp_path,
        )  # fmt: skip
    assert "Second?" in (tmp_path / "answers.jsonl").read_text()
    assert "First?" in (tmp_path / "earlier-1" / "answers.jsonl").read_text()
    assert (tmp_path / "earlier-1" / "q1.jpg").exists() and (tmp_path / "desk.png").exists()


def test_help_loads_neither_torch_nor_ros():
    command = [sys.executable, "-X", "importtime", "-m", "askgaze", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in shown.stderr.splitlines()}
    assert "askgaze" in loaded and not loaded & {"torch", "transformers", "rclpy", "onnxruntime"}
