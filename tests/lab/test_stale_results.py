"""`evaluate` scores again whatever a change has made stale, and nothing else."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from safetensors.torch import load_file, save_file

import gaze_core
from gaze_lab.evaluation import sweep
from gaze_lab.evaluation.experiment import read_experiment
from gaze_lab.evaluation.results import ExperimentResults
from gaze_lab.report.summary import Report
from making import ASKGAZE, run, save_coco

V1 = Path(__file__).parents[1] / "compatibility" / "v1"


@pytest.fixture
def recording(tmp_path):
    return shutil.copytree(V1 / "simulated" / "1-5-0", tmp_path / "data" / "desk")


@pytest.fixture
def on_recordings(experiment, recording):
    return experiment({"roi": {"method": "roi"}}, dataset={"kind": "recordings", "path": "data"})


@pytest.fixture
def score(tmp_path):
    def evaluate(path, data="", out=tmp_path / "results"):
        return sweep.evaluate(read_experiment(path, str(data)), out).all_rows()

    return evaluate


def look_at_the_corner(recording):
    header, *lines = (recording / "gaze.csv").read_text().splitlines()
    moved = [f"{line.split(',')[0]},2,2" for line in lines]
    (recording / "gaze.csv").write_text("\n".join([header, *moved]))


def test_changed_gaze_is_scored_again_and_the_earlier_row_is_kept(
    on_recordings, recording, score, tmp_path, capfd
):
    gaze, (first,) = (recording / "gaze.csv").read_bytes(), score(on_recordings)
    assert first["hit"]
    look_at_the_corner(recording)
    assert [row["hit"] for row in score(on_recordings)] == [False]
    assert "1 of the last run's results are not used" in capfd.readouterr().err
    (recording / "gaze.csv").write_bytes(gaze)
    assert score(on_recordings) == [first]


def test_changed_truth_is_scored_again(on_recordings, recording, score):
    assert [row["expected"] for row in score(on_recordings)] == ["book"]
    truth = recording / "truth.json"
    truth.write_text(truth.read_text().replace("book", "vase"))
    assert [row["expected"] for row in score(on_recordings)] == ["vase"]


def test_other_data_under_the_same_names_gets_its_own_scores(
    on_recordings, recording, score, tmp_path
):
    look_at_the_corner(shutil.copytree(recording, tmp_path / "other" / "desk"))
    assert [row["hit"] for row in score(on_recordings)] == [True]
    assert [row["hit"] for row in score(on_recordings, tmp_path / "other")] == [False]


def test_moved_data_and_results_in_it_are_no_change(on_recordings, recording, score, monkeypatch):
    first = score(on_recordings, out=recording / "results")
    moved = recording.parent.rename(recording.parent.with_name("moved"))
    monkeypatch.setattr(sweep, "run_job", None)
    assert score(on_recordings, moved, out=moved / "desk" / "results") == first


def test_an_edited_annotation_reruns_its_own_photograph_alone(experiment, score, tmp_path):
    listing_path = save_coco(tmp_path / "photographs") / "instances.json"
    path = experiment({"ours": {}}, dataset={"path": "photographs"})
    before, listing = score(path), json.loads(listing_path.read_text())
    for annotation in listing["annotations"][3:6]:
        annotation["segmentation"][0][0] += 9
    listing_path.write_text(json.dumps(listing))
    assert [row["group"] for row in score(path) if row not in before] == ["1"] * 3


def test_new_weights_with_the_old_size_and_date_are_asked_again(
    experiment, tiny_qwen, score, tmp_path
):
    model = shutil.copytree(tiny_qwen, tmp_path / "snapshots" / "model")
    path = experiment({"full": {"method": "full"}}, count=1, settings={"model": str(model)})
    (before,), weights = score(path), model / "model.safetensors"
    stat = weights.stat()
    negated = {name: -tensor for name, tensor in load_file(weights).items()}
    save_file(negated, weights, {"format": "pt"})
    os.utime(weights, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    (after,), (fresh,) = score(path), score(path, out=tmp_path / "fresh")
    assert after["answer"] != before["answer"]
    assert after["answer"] == fresh["answer"]


def test_an_edited_preset_is_asked_again(experiment, server, score, tmp_path):
    preset = Path(shutil.copy(V1 / "preset.yaml", tmp_path))
    served = {"method": "full", "model": str(preset), "server_url": server.url}
    path = experiment({"served": served}, count=1)
    score(path)
    preset.write_text(preset.read_text().replace("What is the main object", "What thing is"))
    (row,) = score(path)
    assert row["prompt"].endswith("What thing is in this image?")


def test_a_server_that_now_serves_another_model_is_asked_again(experiment, server, score):
    path = experiment({"a": {"method": "full", "model": "auto", "server_url": server.url}}, count=1)
    for name in ("first", "second"):
        server.names = [name]
        assert [row["model_revision"] for row in score(path)] == [f"served as {name}"]


def test_a_rating_follows_its_scene_and_not_the_recordings_name(
    experiment, server, score, tmp_path, capfd
):
    photographs = save_coco(tmp_path / "photographs") / "images"
    served = {"method": "full", "model": "auto", "server_url": server.url}
    path = experiment({"served": served}, dataset={"path": "photographs", "count": 1})
    results, sheet = tmp_path / "results", tmp_path / "sheet.csv"
    (row,) = score(path)
    run(capfd, "rate", results, "--write", sheet)
    sheet.write_text(sheet.read_text("utf-8-sig").replace(",,,", ",9,9,9"))
    run(capfd, "rate", results, "--read", sheet)
    assert "trust" in Report(ExperimentResults(results)).summaries[0].scores
    shutil.copy(photographs / f"{0:012d}.jpg", photographs / f"{int(row['group']):012d}.jpg")
    score(path)
    assert "trust" not in Report(ExperimentResults(results)).summaries[0].scores


@pytest.mark.long
def test_changed_code_is_run_again_without_the_cached_reply(experiment, server, tmp_path):
    served = {"method": "full", "model": "auto", "server_url": server.url}
    command = [*ASKGAZE, "evaluate", experiment({"a": served}, count=1), "--out", tmp_path / "out"]
    code = shutil.copytree(Path(gaze_core.__file__).parent, tmp_path / "code" / "gaze_core")
    search_path = os.pathsep.join([str(code.parent), os.environ.get("PYTHONPATH", "")])
    requests = []
    for edit in ("", "", "\nEDITED = True\n"):
        with (code / "colours.py").open("a") as file:
            file.write(edit)
        subprocess.run(command, env=os.environ | {"PYTHONPATH": search_path}, check=True)
        requests.append(len(server.requests))
    assert requests == [1, 1, 2]
