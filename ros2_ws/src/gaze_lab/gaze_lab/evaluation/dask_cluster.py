"""Jobs on a Dask cluster. Its workers must see the dataset and the results at the same paths."""

import logging
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from threading import Lock
from typing import Any

import cv2
import psutil

from gaze_core.errors import InputError, one_line
from gaze_core.files.jsonl import JsonObject
from gaze_lab.evaluation.job import Job, run_job

_JOBS_IN_FLIGHT_A_WORKER = 3
_TRIM_THRESHOLD = "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_"
_ONE_AT_A_TIME = Lock()


def run_on_cluster(
    jobs: Sequence[Job], workers: int, scheduler: str
) -> Generator[tuple[list[JsonObject], list[JsonObject]], None, None]:
    """Results as they come. Dask gives a dead worker's jobs to the others."""
    try:
        import dask
        from dask.distributed import Client, KilledWorker, LocalCluster, as_completed
    except ImportError:
        raise InputError("Workers need Dask: pip install 'dask[distributed]'.") from None

    with ExitStack() as stack:
        address: Any = scheduler
        if not scheduler:
            threads = max(1, (psutil.cpu_count(logical=False) or 1) // workers)
            jobs = [replace(job, threads=threads) for job in jobs]
            # Dask has workers return freed memory at once, and models then fault it all back in.
            stack.enter_context(
                dask.config.set(
                    {_TRIM_THRESHOLD: None, "distributed.worker.profile.enabled": False}
                )
            )
            address = stack.enter_context(
                LocalCluster(
                    n_workers=workers, threads_per_worker=1, memory_limit=0, host="127.0.0.1",
                    dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False},
                    silence_logs=logging.ERROR,
                )
            )  # fmt: skip
        try:
            client = stack.enter_context(Client(address, timeout=10))
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {scheduler}: {one_line(error)}"
            ) from None

        waiting, running = iter(jobs), as_completed()

        def top_up() -> None:
            wanted = _JOBS_IN_FLIGHT_A_WORKER * max(1, len(client.nthreads())) - running.count()
            for job in islice(waiting, max(0, wanted)):
                running.add(client.submit(_run_alone, job, pure=False))

        top_up()
        for future in running:
            top_up()
            try:
                result = future.result()
            except KilledWorker:
                raise InputError(
                    "One recording killed several workers in turn. Have they memory enough?"
                ) from None
            if isinstance(result, InputError):
                raise result
            yield result


def _run_alone(job: Job) -> tuple[list[JsonObject], list[JsonObject]] | InputError:
    """A worker's threads share its model, so they take turns. Bad input is not Dask's to log."""
    with _ONE_AT_A_TIME:
        if job.threads:
            cv2.setNumThreads(job.threads)
        try:
            return run_job(job)
        except InputError as error:
            return error
