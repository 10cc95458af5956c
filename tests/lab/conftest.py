"""Fixtures for the evaluation tests: a small COCO folder, experiment files and their results."""

import json
import shutil
from functools import partial

import pytest
import yaml

from gaze_lab.evaluation.experiment import read_experiment
from gaze_lab.evaluation.sweep import evaluate
from making import save_coco


def write_experiment(folder, coco, conditions, count=4, dataset=None, settings=None, **sections):
    # On a CPU, bfloat16 attention rounds differently depending on earlier calls.
    defaults = {"model": "none", "precision": "float32", "fit": "gaze", "max_new_tokens": 4}
    content = {
        "dataset": dataset or {"path": str(coco), "count": count},
        "settings": defaults | (settings or {}),
        "conditions": conditions,
        **sections,
    }
    (folder / "experiment.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
    return folder / "experiment.yaml"


@pytest.fixture(scope="session")
def coco(tmp_path_factory):
    return save_coco(tmp_path_factory.mktemp("coco"))


@pytest.fixture
def experiment(tmp_path, coco):
    """Writes an experiment file, by default on the synthetic photographs and without a model."""
    return partial(write_experiment, tmp_path, coco)


@pytest.fixture(scope="session")
def scripted_results(tmp_path_factory, coco, tiny_qwen):
    """Real results for four questions, with the answers replaced: two wins, a tie and a loss."""
    root = tmp_path_factory.mktemp("scripted_results")
    conditions = {"full": {"method": "full"}, "ours <b>$1$": {"against": "full"}}
    path = write_experiment(root, coco, conditions, settings={"model": tiny_qwen})
    folder = root / "results"
    rows = evaluate(read_experiment(path), folder).all_rows()
    full_correct, ours_correct = [False, False, True, True], [True, True, True, False]
    wrong_answer = "=1+1 <script>document.title = 'run'</script>"
    with (folder / "rows.jsonl").open("w") as file:
        for row, correct in zip(rows, full_correct + ours_correct, strict=True):
            row |= {"right": correct, "answer": row["reference"] if correct else wrong_answer}
            print(json.dumps(row), file=file)
    manifest = json.loads((folder / "experiment.json").read_text())
    manifest["judge"]["judge_model"] = "j"
    (folder / "experiment.json").write_text(json.dumps(manifest))
    return folder


@pytest.fixture
def results_folder(scripted_results, tmp_path):
    """A copy of `scripted_results` that a test may change."""
    return shutil.copytree(scripted_results, tmp_path / "results")
