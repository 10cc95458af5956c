"""Running an experiment's remaining jobs, in this process or on Dask workers."""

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
from gaze_lab.evaluation.experiment import Condition, Experiment, wearer_key
from gaze_lab.evaluation.job import Job, run_job
from gaze_lab.evaluation.results import ExperimentResults
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_lab.scoring.llm_judges import judge_results
from gaze_sim.wearer.settings import WearerSettings
from gaze_study.copy_log import log_copy
from gaze_vlm.methods import create_method
from gaze_vlm.models.loading import check_model
from gaze_vlm.settings import NO_MODEL, MethodSettings, ModelSettings, ServerSettings

_RETRIED_FAILURES = ("bad_recording", "model_error", "timeout")


def evaluate(
    experiment: Experiment, folder: Path, workers: int = 0, scheduler: str = ""
) -> ExperimentResults:
    """Run and judge the rows that `folder` does not hold yet, and return all the results.

    Rows that failed on an unreadable recording, a model error or a timeout are retried. `workers`
    starts that many local Dask workers, and `scheduler` is the address of a running cluster.
    """
    dataset = open_dataset(experiment.dataset, experiment.reading)
    recordings = dataset.names()[: experiment.dataset.count or None]
    if not recordings:
        raise InputError(f"{experiment.dataset.path}: it holds nothing to ask about.")
    with lock_folder(folder, "evaluate"):
        store = ResultsStore(folder.resolve())
        if experiment.dataset.is_private:
            log_copy(Path(experiment.dataset.path), "results", folder)
        jobs = list(_remaining_jobs(experiment, recordings, store))
        store.write_manifest(_manifest(experiment, recordings, dataset.gaze_source))
        if jobs and (workers or scheduler):
            outputs = run_on_cluster(jobs, workers, scheduler)
        else:
            outputs = (run_job(job) for job in jobs)
        with closing(outputs):
            for rows, quality_rows in tqdm(outputs, "Recordings", len(jobs), mininterval=1):
                store.append("quality", quality_rows)
                store.append("rows", rows)
        results = ExperimentResults(folder)
        judge_results(results, experiment.judge)
    return results


def _remaining_jobs(
    experiment: Experiment, recordings: Sequence[str], store: ResultsStore
) -> Iterator[Job]:
    """Yield the jobs grouped by model, so that each process loads each model once."""
    complete = _complete_pairs(store)
    by_model: dict[tuple[ModelSettings, ServerSettings], dict[str, Condition]] = defaultdict(dict)
    for condition in experiment.conditions:
        model, server = ModelSettings.pick(condition.values), ServerSettings.pick(condition.values)
        if model.model != NO_MODEL or server.server_url:
            _check_condition(model, MethodSettings.pick(condition.values), server)
        by_model[model, server][experiment.key(condition)] = condition
    for conditions in by_model.values():
        for name in recordings:
            remaining = tuple(c for key, c in conditions.items() if (key, name) not in complete)
            if remaining:
                yield Job(replace(experiment, conditions=remaining), name, store.folder)


def _complete_pairs(store: ResultsStore) -> set[tuple[str, str]]:
    """The (row key, recording) pairs that have a final row for each of their questions."""
    latest = {(row["key"], row["recording"], row["number"]): row for row in store.read("rows")}
    question_counts = defaultdict(list)
    for (key, recording, _), row in latest.items():
        if row.get("failure") not in _RETRIED_FAILURES:
            question_counts[key, recording].append(row["of"])
    return {pair for pair, counts in question_counts.items() if len(counts) >= max(counts)}


def _check_condition(model: ModelSettings, method: MethodSettings, server: ServerSettings) -> None:
    if not create_method(method).takes_checkpoint:
        # A checkpoint among the shared settings is meant for the conditions that take one.
        method = replace(method, checkpoint="")
    check_model(model, method, server)


def _manifest(experiment: Experiment, recordings: list[str], gaze_source: str) -> dict[str, object]:
    """Describe the experiment for `experiment.json`. Paths are cut to their last component."""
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
                "label": condition.label,
                "name": condition.name,
                "key": experiment.key(condition),
                "against": condition.against,
                "wearer": wearer_key(WearerSettings.pick(condition.values)),
                "settings": condition.values,
            }
            for condition in experiment.conditions
        ],
    }
