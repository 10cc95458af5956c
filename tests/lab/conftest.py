import json

import pytest
import yaml

from gaze_lab.evaluation.experiment import read_experiment
from gaze_lab.evaluation.sweep import evaluate
from making import save_coco


@pytest.fixture(scope="session")
def coco(tmp_path_factory):
    return save_coco(tmp_path_factory.mktemp("coco"))


@pytest.fixture
def experiment(tmp_path, coco):
    """Writes an experiment's file, by default on the made-up photographs and without a model."""

    def write(conditions, count=4, dataset=None, settings=None, **more):
        # On a CPU, bfloat16 attention rounds differently after different earlier calls.
        usual = {"model": "none", "precision": "float32", "fit": "gaze", "max_new_tokens": 4}
        content = {
            "dataset": dataset or {"path": str(coco), "count": count},
            "settings": usual | (settings or {}),
            "conditions": conditions,
            **more,
        }
        (tmp_path / "experiment.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
        return tmp_path / "experiment.yaml"

    return write


@pytest.fixture
def answered(experiment, tiny_qwen, tmp_path):
    """Four real results, with answers put in: ours wins two, ties one and loses one."""
    conditions = {"full": {"method": "full"}, "ours <b>$1$": {"against": "full"}}
    path, folder = experiment(conditions, settings={"model": tiny_qwen}), tmp_path / "results"
    outcomes = evaluate(read_experiment(path), folder).outcomes.values()
    wrong = "=1+1 <script>document.title = 'run'</script>"
    with (folder / "rows.jsonl").open("w") as file:
        for outcome, rights in zip(outcomes, ([0, 0, 1, 1], [1, 1, 1, 0]), strict=True):
            for row, right in zip(outcome.rows.values(), rights, strict=True):
                row |= {"right": bool(right), "answer": row["reference"] if right else wrong}
                print(json.dumps(row), file=file)
    manifest = json.loads((folder / "experiment.json").read_text())
    manifest["judge"]["judge_model"] = "j"
    (folder / "experiment.json").write_text(json.dumps(manifest))
    return folder
