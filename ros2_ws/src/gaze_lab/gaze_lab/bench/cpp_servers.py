"""llama.cpp and whisper.cpp, as servers on loopback that stay loaded between questions."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
from numpy.typing import NDArray

from gaze_core.errors import InputError
from gaze_core.local_server import free_port
from gaze_lab.bench.smolvlm_to_gguf import gguf_files
from gaze_lab.bench.whisper_to_ggml import ggml_whisper
from gaze_tracker.recordings.media_writers import wav_bytes
from speech.settings import RATE_HZ

PROGRAMS = ("llama-server", "whisper-server")
_STARTS_WITHIN_S = 120


class Server:
    def __init__(self, url: str, process_id: int) -> None:
        self.url, self.process_id = url, process_id


def missing_programs() -> list[str]:
    return [name for name in PROGRAMS if not shutil.which(name)]


@contextmanager
def llama_server(smolvlm: Path, threads: int, *options: str) -> Iterator[Server]:
    language, vision = gguf_files(smolvlm)
    files = ["--model", str(language), "--mmproj", str(vision), "--alias", "smolvlm-256m"]
    sizes = ["--ctx-size", "2048", "--parallel", "1", "--cache-ram", "0"]
    with _serving(["llama-server", *files, *sizes, *options], threads) as server:
        yield server


@contextmanager
def whisper_server(whisper: Path, threads: int, *options: str) -> Iterator[Server]:
    greedy = ["--no-timestamps", "--best-of", "1", "--no-fallback"]
    command = ["whisper-server", "--model", str(ggml_whisper(whisper)), *greedy, *options]
    with _serving(command, threads) as server:
        yield server


def words_from(server: Server, samples: NDArray[np.float32]) -> str:
    sound = wav_bytes((samples.clip(-1, 1) * 32767).astype(np.int16), RATE_HZ)
    files = {"file": ("question.wav", sound)}
    response = httpx.post(f"{server.url}/inference", files=files, timeout=600)
    return " ".join(response.raise_for_status().json()["text"].split())


@contextmanager
def _serving(command: list[str], threads: int) -> Iterator[Server]:
    port = free_port()
    command += ["--threads", str(threads), "--host", "127.0.0.1", "--port", str(port)]
    url, quiet = f"http://127.0.0.1:{port}", subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            until = time.monotonic() + _STARTS_WITHIN_S
            while not _is_up(url):
                if process.poll() is not None or time.monotonic() > until:
                    raise InputError(f"This did not start: {' '.join(command)}")
                time.sleep(0.1)
            yield Server(url, process.pid)
        finally:
            process.kill()


def _is_up(url: str) -> bool:
    with suppress(httpx.HTTPError):
        return httpx.get(f"{url}/health").is_success
    return False
