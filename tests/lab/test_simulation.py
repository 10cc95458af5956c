import json
from collections import Counter

import numpy as np
import pytest

from gaze_core import images
from gaze_lab.datasets.settings import SimulatedQuestionSettings
from gaze_lab.datasets.simulated_coco import SimulatedCoco
from gaze_lab.scoring.data_quality import irrelevant_gaze_profile
from gaze_sim.coco import CocoDataset
from gaze_sim.wearer.settings import WearerSettings
from making import run

QUIET = {
    "glances": 0, "head_sway_deg_s": 0, "head_follow": 0, "blinks_hz": 0, "offset_deg": 0,
    "jitter_deg": 0, "word_error_s": 0,
}  # fmt: skip


def takes(folder, count, asks="name", split="test", **dials):
    dataset = SimulatedCoco(folder, SimulatedQuestionSettings(count=count, asks=asks, split=split))
    return [dataset.take(name, WearerSettings(**dials)) for name in dataset.names()]


def trace(take):
    return (
        [f.data for f in take.recording.frames()],
        list(take.recording.gaze()),
        take.questions[0][0],
    )


def course(take):
    (question, truth), recording = take.questions[0], take.recording
    seen = [sample for sample in recording.gaze() if sample.in_frame]
    return np.array(irrelevant_gaze_profile(question, truth.targets, seen, recording.camera), float)


def test_the_seed_alone_decides_the_recording(coco):
    one, again, other = (trace(takes(coco, 1, seed=seed)[0]) for seed in (1, 1, 2))
    assert one == again and one[0] != other[0] and one[1] != other[1]


@pytest.mark.parametrize("dial", QUIET)
def test_each_kind_of_noise_has_its_own_dial(coco, dial):
    turned_up = QUIET | {dial: 3 if dial in ("glances", "blinks_hz") else 0.9}
    clean, quiet, noisy = (trace(takes(coco, 1, **d)[0]) for d in ({"noise": 0}, QUIET, turned_up))
    assert clean == quiet != noisy


def test_the_outline_stays_on_the_thing_as_the_head_moves_and_so_do_steady_eyes(coco):
    for take in takes(coco, 3, glances=0, blinks_hz=0, offset_deg=0):
        truth, centres = take.questions[0][1], []
        for frame in take.recording.frames():
            centres.append(truth.targets.at(frame.stamp_ns, frame)[0][0].mean(0))
            x, y = centres[-1].astype(int)
            colour = images.decode(frame.data)[y, x]
            assert (
                colour[("cup", "book", "clock").index(truth.answer)] > 240 > 30 > np.median(colour)
            )
        assert np.ptp(centres, axis=0).max() > 3 and course(take).max() == 0


def test_a_longer_exposure_blurs_the_frames(coco):
    def detail(exposure_s):
        (take,) = takes(coco, 1, exposure_s=exposure_s, head_sway_deg_s=30)
        return sum(len(frame.data) for frame in take.recording.frames())

    assert detail(0.1) < 0.9 * detail(0)


@pytest.mark.parametrize("word_link", [0, 0.6])
def test_glances_follow_the_studys_curve_with_or_without_the_link(data, word_link):
    made = takes(data / "coco", 150, split="train", word_link=word_link)
    curve = np.nanmean([course(take) for take in made], axis=0)
    assert 0.17 < curve[:4].mean() < 0.3 and 0.4 < curve[-1] < 0.6
    poses = [take.recording.poses[::20] for take in made]
    speeds = np.concatenate([np.degrees((p[:-1].inv() * p[1:]).magnitude()) * 10 for p in poses])
    assert np.median(speeds) == pytest.approx(7.4, abs=1.5)  # The Neon recording's gyroscope.


def test_no_photograph_is_in_both_splits_and_people_do_not_dominate(data):
    train, test = map(CocoDataset(data / "coco").targets, ("train", "test"))
    assert not {each.id for each, _ in train} & {each.id for each, _ in test}
    kinds = Counter(thing.category for _, thing in test[:200])
    assert len(kinds) > 50 and max(kinds.values()) <= 10


def test_the_other_kinds_of_question_have_answers_and_targets(coco):
    compare, scene, read = (takes(coco, 1, asks)[0] for asks in ("compare", "scene", "read"))
    assert [len(t.questions[0][1].targets.objects) for t in (compare, scene, read)] == [2, 0, 1]
    assert scene.questions[0][1].answer in ("yes", "no")
    assert (read.recording.camera.width_px, read.recording.camera.height_px) == (1600, 1200)


def test_simulated_recordings_replay_and_score_as_they_do_in_memory(
    coco, tmp_path, experiment, tiny_qwen, capfd
):
    status, out, _ = run(
        capfd, "simulate", coco, "--count", 2, "--noise", 0.5, "--out", tmp_path / "made"
    )
    assert status == 0 and len(out.split()) == 2
    replay = ("replay", out.split()[0], "--offline", "--model", tiny_qwen, "--fit", "gaze")
    assert run(capfd, *replay, "--max-new-tokens", 2, "--out", tmp_path / "replayed")[0] == 0

    rows = []
    for dataset in ({"kind": "recordings", "path": "made"}, {"path": str(coco), "count": 2}):
        path = experiment({"ours": {"noise": 0.5, "keyframe_choice": "main_look"}}, dataset=dataset)
        results = tmp_path / str(len(rows))
        assert run(capfd, "evaluate", path, "--out", results)[0] == 0
        lines = map(json.loads, (results / "rows.jsonl").read_text().splitlines())
        rows.append(sorted(lines, key=lambda row: row["recording"]))
    for from_files, in_memory in zip(*rows, strict=True):
        assert from_files["regions"][0] == pytest.approx(in_memory["regions"][0], abs=3)
        assert (from_files["group"], from_files["hit"]) == (in_memory["group"], in_memory["hit"])

    status, _, error = run(capfd, "simulate", coco, "--out", tmp_path / "made")
    assert status == 2 and "never overwritten" in error
