"""Another package adds a method and a back end through entry points, with no edit to askgaze."""

import json
import os

import pytest

from making import askgaze, frames

PLUGIN_MODULE = """
from gaze_core.records import Box
from gaze_vlm.methods import Method
from gaze_vlm.models.backends import Backend
from gaze_vlm.models.interface import Model, Usage
from gaze_vlm.preset import Preset


class TopRightMethod(Method):
    def select_regions(self, query, grounding):
        frame = query.keyframe.frame
        return (Box(frame.width_px // 2, 0, frame.width_px, frame.height_px // 2),)


class ColourModel(Model):
    preset = Preset(source="colours")

    def generate(self, model_input, max_new_tokens, on_token, cancelled):
        channel = model_input.views[0].mean((0, 1)).argmax()
        on_token(["Red.", "Green.", "Blue."][channel])
        return Usage()


class ColourBackend(Backend):
    def load(self, warm):
        return ColourModel()
"""
ENTRY_POINTS = """
[askgaze.methods]
top_right = gaze_extras:TopRightMethod
uninstalled = gaze_extras_missing:Method
mistyped = gaze_extras:ColourModel

[askgaze.backends]
colours = gaze_extras:ColourBackend
mistyped = gaze_extras:ColourModel
"""


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """Runs `askgaze ask` in a new process, whose path has the package laid out as pip would."""
    folder = tmp_path_factory.mktemp("site-packages")
    (folder / "gaze_extras.py").write_text(PLUGIN_MODULE)
    dist_info = folder / "gaze_extras-1.0.dist-info"
    dist_info.mkdir()
    (dist_info / "METADATA").write_text("Metadata-Version: 2.1\nName: gaze-extras\nVersion: 1.0\n")
    (dist_info / "entry_points.txt").write_text(ENTRY_POINTS)
    (folder / "quadrants.jpg").write_bytes(frames(0, 0.01)[0].data)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    command = "ask", folder / "quadrants.jpg", "--gaze", "9,9", "--question", "Colour?", "--json"
    return lambda *flags: askgaze(*command, *flags, env=os.environ | {"PYTHONPATH": path})


def test_ask_uses_a_method_and_a_back_end_from_another_package(ask):
    result = ask("--method", "top_right", "--backend", "colours")
    assert result.returncode == 0, result.stderr
    answer = json.loads(result.stdout)
    assert answer["answer"] == "Green."
    assert answer["method"] == "top_right"
    assert answer["model"] == "colours"
    assert answer["regions"] == [[160, 0, 320, 120]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--backend", "colors"], "must be one of auto, local, transformers, server, colours"),
        (["--method", "uninstalled"], "No module named 'gaze_extras_missing'"),
        (["--method", "mistyped"], "not a subclass of gaze_vlm.methods.Method"),
        (["--backend", "mistyped"], "not a subclass of gaze_vlm.models.backends.Backend"),
    ],
)
def test_an_unknown_or_broken_plugin_is_refused_in_one_line(ask, flags, message):
    result = ask(*flags)
    assert result.returncode == 2
    assert len(result.stderr.splitlines()) == 1
    assert message in result.stderr
