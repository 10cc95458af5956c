import json
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from gaze_lab.evaluation.experiment import read_experiment
from gaze_lab.evaluation.results import ExperimentResults
from gaze_lab.evaluation.sweep import evaluate
from gaze_vlm.models.local import LocalModel
from making import ASKGAZE, run, save_coco

EXPERIMENTS = sorted((Path(__file__).parents[2] / "experiments").rglob("*.yaml"))
SWEEP = {"ours": {"method": "referent"}, "GazeVLM": {"method": "roi", "rho": [0.1, 0.6]}}


def rows_of(folder):
    """Without the timings, which no two runs share."""
    lines = (folder / "rows.jsonl").read_text().splitlines()
    return sorted(json.dumps(json.loads(line) | {"timings_ms": None}) for line in lines)


def lines_in(folder):
    path = folder / "rows.jsonl"
    return path.read_bytes().count(b"\n") if path.exists() else 0


def until_some_rows(process, folder):
    deadline = time.monotonic() + 200
    while lines_in(folder) < 6:
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.long
def test_a_sweep_killed_half_way_resumes_to_the_same_rows(experiment, tiny_qwen, tmp_path):
    path = experiment(SWEEP, count=12, settings={"model": tiny_qwen})
    killed, alone = tmp_path / "killed", tmp_path / "alone"
    with subprocess.Popen([*ASKGAZE, "evaluate", path, "--out", killed]) as process:
        until_some_rows(process, killed)
        process.kill()
    assert lines_in(killed) < 36
    with (killed / "rows.jsonl").open("a") as file:
        file.write('{"key": "cut sho')
    for folder in (killed, alone):
        evaluate(read_experiment(path), folder)
    assert len(rows_of(alone)) == 36 and rows_of(killed) == rows_of(alone)
    row = json.loads(rows_of(alone)[0])
    assert row["flops"] > 0 and row["model_revision"] and row["total_tokens"] > row["visual_tokens"]


@pytest.mark.long
def test_a_cluster_that_loses_a_worker_gives_the_same_rows(experiment, tmp_path):
    path, spread, alone = experiment(SWEEP, count=30), tmp_path / "spread", tmp_path / "alone"
    with subprocess.Popen(
        [*ASKGAZE, "evaluate", path, "--out", spread, "--workers", "2"]
    ) as process:
        until_some_rows(process, spread)
        children = psutil.Process(process.pid).children()
        workers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
        workers[0].send_signal(signal.SIGKILL)
        assert len(workers) == 2 and lines_in(spread) < 90
    evaluate(read_experiment(path), alone)
    assert process.returncode == 0 and rows_of(spread) == rows_of(alone)


def test_a_running_cluster_is_reached_by_its_address(experiment, tmp_path, capfd):
    from dask.distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        address = cluster.scheduler_address
        status, out, _ = run(
            capfd, "evaluate", experiment(SWEEP), "--out", tmp_path, "--scheduler", address
        )
    assert status == 0 and "| GazeVLM (rho=0.6) | 4 |" in out


def test_the_model_is_never_asked_the_same_thing_twice(
    experiment, tiny_qwen, tmp_path, monkeypatch
):
    asked, generate = [], LocalModel.generate

    def counted(model, given, *more):
        asked.append(given.sha256())
        return generate(model, given, *more)

    monkeypatch.setattr(LocalModel, "generate", counted)
    monkeypatch.setattr(LocalModel, "warm_up", lambda _: None)
    conditions = {"full": {"method": "full", "rho": [0.1, 0.2]}}
    for more in ({}, {"reworded": {"method": "full", "naming_prompt": "Name it."}}):
        path = experiment(conditions | more, count=2, settings={"model": tiny_qwen})
        results = evaluate(read_experiment(path), tmp_path)
    assert len(asked) == len(set(asked)) == 4
    assert [len(each.rows) for each in results.outcomes.values()] == [2, 2, 2]


def test_changed_settings_get_new_rows_and_the_old_ones_are_kept(experiment, tmp_path):
    def sides(degrees):
        path = experiment({"crop": {"baseline": "centre", "baseline_deg": degrees}})
        rows = evaluate(read_experiment(path), tmp_path).outcomes["crop"].rows
        return {row["region_px"] for row in rows.values()}

    assert [sides(10), sides(20), sides(10)] == [{40**2}, {81**2}, {40**2}] and lines_in(
        tmp_path
    ) == 8


def test_baselines_score_as_they_must_on_clean_gaze(experiment, tmp_path):
    names = ["true_object", "last_gaze", "centre", "marker"]
    path = experiment({"b": {"baseline": names, "baseline_deg": 26, "noise": 0}}, count=6)
    outcomes = evaluate(read_experiment(path), tmp_path).outcomes.values()
    assert [sum(row["hit"] for row in each.rows.values()) for each in outcomes] == [6, 6, 0, 0]


def test_a_broken_recording_is_a_failed_row_until_it_is_mended(experiment, tmp_path, capfd):
    photograph = save_coco(tmp_path / "own") / "images" / "000000000001.jpg"
    whole, path = photograph.read_bytes(), experiment({"ours": {}}, dataset={"path": "own"})
    photograph.write_bytes(b"junk")
    status, _, error = run(capfd, "evaluate", path, "--out", tmp_path)
    assert status == 1 and "3 of 6 rows failed" in error and photograph.name in error
    photograph.write_bytes(whole)
    assert run(capfd, "evaluate", path, "--out", tmp_path)[0] == 0
    assert len(ExperimentResults(tmp_path).outcomes["ours"].rows) == 6


def test_lists_make_a_grid_and_each_condition_meets_its_like(experiment):
    grid = {"rho": [0.1, 0.5], "noise": [0, 1]}
    conditions = {"roi": grid, "two": grid | {"against": "roi"}, "some": grid | {"tries": 3}}
    made = read_experiment(experiment(conditions)).conditions
    assert [each.name for each in made] == ["roi"] * 4 + ["two"] * 4 + ["some"] * 3
    assert (made[5].label, made[5].against) == (
        "two (rho=0.1, noise=1.0)",
        "roi (rho=0.1, noise=1.0)",
    )


@pytest.mark.parametrize(
    ("conditions", "more", "cause"),
    [
        ({"a": {"rhoo": 1}}, {}, "Did you mean 'rho'"),
        ({"a": {"rho": [0.1, 7]}}, {}, "rho is 7"),
        ({"a": {"rho": []}}, {}, "is empty"),
        ({"a": {"token_px": 7}}, {}, "belongs in a preset"),
        ({"a": {"prompt": "Hello"}}, {}, "{question}"),
        (
            {"a": {"seed": list(range(99)), "rho": [n / 99 for n in range(1, 99)]}},
            {},
            "the limit is",
        ),
        ({"a": "roi"}, {}, "expected lines"),
        ({}, {}, "no conditions"),
        ({"full": {}, "a": {"against": "ful"}}, {}, "Did you mean 'full'"),
        ({"a": {"model": "smol"}}, {}, "not a preset"),
        ({"a": {}}, {"datasets": {}}, "Did you mean 'dataset'"),
        ({"a": {}}, {"dataset": {"kind": "voila"}}, "Give --data"),
        ({"a": {}}, {"judge": {"judges": "both"}}, "needs a judge_model"),
        ({"a": {}}, {"format_version": 2}, "newer askgaze"),
    ],
)
def test_a_bad_experiment_is_refused_in_one_line(
    experiment, tmp_path, capfd, conditions, more, cause
):
    status, _, error = run(
        capfd, "evaluate", experiment(conditions, **more), "--out", tmp_path / "out"
    )
    assert status == 2 and cause in error and error.count("\n") == 1


@pytest.mark.parametrize("path", EXPERIMENTS, ids=lambda path: path.stem)
def test_every_shipped_experiment_reads(path):
    labels = [each.label for each in read_experiment(path).conditions]
    assert len(set(labels)) == len(labels) > 0
