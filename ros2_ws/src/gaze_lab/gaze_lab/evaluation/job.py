"""One worker's piece of an experiment: a recording's questions, under conditions of one model."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from gaze_core.errors import InputError
from gaze_core.files.digests import json_digest
from gaze_core.files.jsonl import JsonObject
from gaze_core.outcomes import unanswerable
from gaze_core.records import Answer, Box, Failure, Query, Status
from gaze_core.scoring.ground_truth import AnnotatedRecording, GroundTruth
from gaze_core.scoring.object_names import is_correct
from gaze_core.settings.geometry import CameraSettings
from gaze_lab.datasets.dataset import Dataset
from gaze_lab.datasets.loading import open_dataset
from gaze_lab.evaluation.baselines import BaselineSettings, keyframes_input, posed, with_gaze_of
from gaze_lab.evaluation.cached_model import ModelFailedError, respondent
from gaze_lab.evaluation.experiment import NO_MODEL, WORDING, Condition, Experiment
from gaze_lab.evaluation.results_store import ResultsStore
from gaze_lab.evaluation.thumbnails import save_scene_thumbnail, save_views_thumbnail
from gaze_lab.offline import recording_queries
from gaze_lab.scoring.data_quality import measure_data_quality
from gaze_lab.scoring.region_scores import region_score
from gaze_sim.wearer.settings import WearerSettings
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.follow_ups import with_parent_answer
from gaze_vlm.grounding.regions import prepare_fitting
from gaze_vlm.methods import model_input
from gaze_vlm.settings import MethodSettings, ModelSettings


@dataclass(frozen=True)
class Job:
    """`experiment` holds only the conditions still to be run."""

    experiment: Experiment
    recording: str
    folder: Path
    threads: int = 0


def run_job(job: Job) -> tuple[list[JsonObject], list[JsonObject]]:
    """The rows of its questions, and of its recording's quality."""
    experiment = job.experiment
    dataset = open_dataset(experiment.dataset, experiment.reading)
    rows, qualities = [], []

    @cache
    def take_of(wearer: WearerSettings) -> AnnotatedRecording:
        take = dataset.take(job.recording, wearer)
        if not take.questions:
            raise InputError(f"{job.recording}: no question was heard in it.")
        quality = measure_data_quality(take, CameraSettings.pick(experiment.conditions[0].values))
        qualities.append({"recording": job.recording, "wearer": wearer_key(wearer), **quality})
        return take

    @cache
    def queries_of(wearer: WearerSettings, builder: QueryBuilder) -> list[tuple[Query, float]]:
        take = take_of(wearer)
        return list(
            _timed(recording_queries(take.recording, [q for q, _ in take.questions], builder))
        )

    def swapped(wearer: WearerSettings, builder: QueryBuilder) -> list[tuple[Query, float]]:
        other = _other_query(dataset, job.recording, take_of(wearer).group, wearer, builder)
        return [
            (with_gaze_of(other, query) if query.keyframes else query, ms)
            for query, ms in queries_of(wearer, builder)
        ]

    for condition in experiment.conditions:
        values = condition.values
        make_queries = swapped if values["baseline"] == "swapped_gaze" else queries_of
        head = {"key": experiment.key(condition), "recording": job.recording}
        wearer = WearerSettings.pick(values)
        try:
            take, queries = take_of(wearer), make_queries(wearer, QueryBuilder.pick(values))
        except InputError as error:
            unread = {"failure": "bad_recording", "detail": str(error), "group": job.recording}
            own = [{"number": 1, "of": 1, "status": Status.FAILED, **unread}]
        else:
            own = list(_rows(job, condition, take, queries))
        rows += [head | row | {"settings": condition.given} for row in own]
    return rows, qualities


def wearer_key(wearer: WearerSettings) -> str:
    return json_digest(wearer.values())[:12]


def _other_query(
    dataset: Dataset, name: str, group: str, wearer: WearerSettings, builder: QueryBuilder
) -> Query:
    """The first question of the next recording that is of another photograph or participant."""
    names = dataset.names()
    place = names.index(name)
    for other in (dataset.take(each, wearer) for each in names[place + 1 :] + names[:place]):
        if other.group != group and other.questions:
            query = next(recording_queries(other.recording, [other.questions[0][0]], builder))
            if query.keyframes:
                return query
    raise InputError("swapped_gaze needs a second photograph or participant.")


def _rows(
    job: Job, condition: Condition, take: AnnotatedRecording, queries: Sequence[tuple[Query, float]]
) -> Iterator[JsonObject]:
    last = None
    for number, ((query, query_ms), (_, truth)) in enumerate(
        zip(queries, take.questions, strict=True), 1
    ):
        row: JsonObject = {
            "number": number,
            "of": len(queries),
            "group": take.group,
            "question": query.utterance.text,
            "expected": truth.answer,
            "status": Status.ANSWERED,
            "gaze_status": query.gaze_status,
            "timings_ms": {"query": query_ms},
        }
        if refusal := unanswerable(query):
            row |= _failure(refusal.failure, refusal.detail)
        else:
            _answer_into(row, job, condition, take, with_parent_answer(query, last), truth)
        answered = row["status"] == Status.ANSWERED
        if truth.targets.objects:
            row.setdefault("hit", False)
        if condition.values["model"] != NO_MODEL:
            right = is_correct(row.get("answer", ""), truth)
            row |= {
                "right": right and answered,
                "reference": truth.reference,
                "caption": truth.caption,
            }
        row["timings_ms"] = {stage: round(ms, 1) for stage, ms in row["timings_ms"].items()}
        last = Answer(query.id, 0, row["question"], row["status"], row.get("answer", ""))
        yield row


def _answer_into(
    row: JsonObject,
    job: Job,
    condition: Condition,
    take: AnnotatedRecording,
    query: Query,
    truth: GroundTruth,
) -> None:
    values, store = condition.values, ResultsStore(job.folder)
    method, baseline = MethodSettings.pick(values), BaselineSettings.pick(values)
    if baseline.baseline in ("none", "swapped_gaze"):
        prepare_fitting(method, ModelSettings.pick(values))
    else:
        method = replace(method, method="roi")
    model = None
    if values["model"] != NO_MODEL:
        model = respondent(
            ModelSettings.pick(values | {"threads": values["threads"] or job.threads})
        )
        row |= {"model": model.preset.source, "model_revision": model.revision}
    try:
        started = time.perf_counter()
        shown, regions = posed(query, take, truth.targets, baseline, method)
        frame = shown.keyframe.frame
        if model:
            wording: dict[str, Any] = {name: values[name] for name in WORDING if name in values}
            given = model_input(shown, method, replace(model.preset, **wording), regions)
            if baseline.baseline == "keyframes":
                given = keyframes_input(shown, given, model.preset)
        row["timings_ms"]["prepare"] = prepare_ms = (time.perf_counter() - started) * 1000
        seen = regions or [Box(0, 0, frame.width_px, frame.height_px)]
        row |= {"regions": regions, "region_px": sum((b.x1 - b.x0) * (b.y1 - b.y0) for b in seen)}
        if truth.targets.objects:
            score = region_score(seen, truth.targets.at(frame.stamp_ns, frame))
            row |= {
                "hit": score.hit,
                "held": round(score.held, 3),
                "side_ratio": round(score.side_ratio, 2),
            }
        if model:
            reply = model.reply(shown, given, method, store, job.experiment.dataset.is_private)
            encode, first_token, total = reply.pop("timings_ms").values()
            row["timings_ms"] |= {
                "encode": encode,
                "first_token": prepare_ms + first_token,
                "total": prepare_ms + total,
            }
            row |= reply | {"prompt": given.prompt, "input_sha256": given.sha256()}
            row["view_px"] = sum(view.shape[0] * view.shape[1] for view in given.views)
            save_views_thumbnail(store, row["input_sha256"], given.views)
            row["scene"] = save_scene_thumbnail(store, query, truth.targets)
    except InputError as error:
        row |= _failure(Failure.BAD_QUERY, str(error))
    except ModelFailedError as error:
        row |= _failure(error.outcome.failure, error.outcome.detail)


def _failure(failure: Failure, detail: str) -> JsonObject:
    return {"status": Status.FAILED, "failure": failure, "detail": detail}


def _timed(queries: Iterator[Query]) -> Iterator[tuple[Query, float]]:
    started = time.perf_counter()
    for query in queries:
        yield query, (time.perf_counter() - started) * 1000
        started = time.perf_counter()
