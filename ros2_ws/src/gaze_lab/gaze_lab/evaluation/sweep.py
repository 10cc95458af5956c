"""Runs what is left of an experiment, in this process or on Dask's workers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from gaze_core.errors import InputError
from gaze_core.files.output_folders import lock_folder
from gaze_lab.datasets.loading import open_dataset
from gaze_lab.evaluation.dask_cluster import run_on_cluster
from gaze_lab.evaluation.experiment import NO_MODEL, Condition, Experiment
from gaze_lab.evaluation.job import Job, run_job, wearer_key
from gaze_lab.evaluation.results import ExperimentResults
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_lab.scoring.llm_judges import judge_results
from gaze_sim.wearer.settings import WearerSettings
from gaze_study.copy_log import log_copy
from gaze_vlm.models.loading import check_model
from gaze_vlm.settings import MethodSettings, ModelSettings

_WORTH_RETRYING = ("bad_recording", "model_error")


def evaluate(
    experiment: Experiment, folder: Path, workers: int = 0, scheduler: str = ""
) -> ExperimentResults:
    """Recordings that could not be read, and questions that broke the model, are tried again."""
    dataset = open_dataset(experiment.dataset, experiment.reading)
    recordings = dataset.names()[: experiment.dataset.count or None]
    if not recordings:
        raise InputError(f"{experiment.dataset.path}: it holds nothing to ask about.")
    with lock_folder(folder, "evaluate"):
        store = ResultsStore(folder.resolve())
        if experiment.dataset.is_private:
            log_copy(Path(experiment.dataset.path), "results", folder)
        jobs = list(_jobs_left(experiment, recordings, store))
        store.write_manifest(_manifest(experiment, recordings, dataset.gaze_source))
        spread = jobs and (workers or scheduler)
        done = (
            run_on_cluster(jobs, workers, scheduler) if spread else (run_job(job) for job in jobs)
        )
        with closing(done):
            for rows, qualities in tqdm(done, "Recordings", len(jobs), mininterval=1):
                store.append("quality", qualities)
                store.append("rows", rows)
        results = ExperimentResults(folder)
        judge_results(results, experiment.judge)
    return results


def _jobs_left(
    experiment: Experiment, recordings: Sequence[str], store: ResultsStore
) -> Iterator[Job]:
    """One model's jobs come together, so that each process loads it once."""
    latest = {(row["key"], row["recording"], row["number"]): row for row in store.read("rows")}
    finished = defaultdict(list)
    for (key, recording, _), row in latest.items():
        if row.get("failure") not in _WORTH_RETRYING:
            finished[key, recording].append(row["of"])

    by_model: dict[ModelSettings, dict[str, Condition]] = defaultdict(dict)
    for condition in experiment.conditions:
        model = ModelSettings.pick(condition.values)
        if model.model != NO_MODEL:
            method = MethodSettings.pick(condition.values)
            # A checkpoint among the shared settings is no fault of the other methods.
            check_model(
                model, method if method.method == "glarify" else replace(method, checkpoint="")
            )
        by_model[model][experiment.key(condition)] = condition
    for conditions in by_model.values():
        for name in recordings:
            left = [
                condition
                for key, condition in conditions.items()
                if len(counts := finished[key, name]) < max(counts, default=1)
            ]
            if left:
                yield Job(replace(experiment, conditions=tuple(left)), name, store.folder)


def _manifest(experiment: Experiment, recordings: list[str], gaze_source: str) -> dict[str, object]:
    dataset = experiment.dataset
    return {
        "title": experiment.title,
        "dataset": dataset.values()
        | {name: Path(getattr(dataset, name)).name for name in ("path", "boxes")},
        "gaze_source": gaze_source,
        "judge": experiment.judge.values(),
        "recordings": recordings,
        "conditions": [
            {
                "label": each.label,
                "name": each.name,
                "key": experiment.key(each),
                "against": each.against,
                "wearer": wearer_key(WearerSettings.pick(each.values)),
                "settings": each.values,
            }
            for each in experiment.conditions
        ],
    }
