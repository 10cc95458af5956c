"""`askgaze live` as its user has it: a command to type into, with nodes that can be killed."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

_START_S = 180


class LiveGraph:
    """Its log and results go to `folder`. `wait` is called while waiting for it."""

    def __init__(
        self,
        folder: Path,
        wait: Callable[[], object] = lambda: time.sleep(0.05),
        under: Sequence[str] = (),
        **settings: object,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._wait = folder, wait
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
        self._command = [*under, sys.executable, "-m", "askgaze", "live", f"--out={folder}", *flags]

    def __enter__(self) -> Self:
        with (self._folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
            )
        give_up = time.monotonic() + _START_S
        while "Ready." not in self.log:
            if self.process.poll() is not None or time.monotonic() > give_up:
                self.__exit__()
                raise RuntimeError(f"It did not start:\n{self.log}")
            self._wait()
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.terminate()

    @property
    def log(self) -> str:
        return (self._folder / "log").read_text()

    def nodes(self) -> dict[str, psutil.Process]:
        found = {}
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                names = [word for word in child.cmdline() if word.startswith("__node:=")]
                found |= {name.removeprefix("__node:="): child for name in names}
        return found

    def type(self, text: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(f"{text}\n".encode())
        self.process.stdin.flush()

    def answers(self) -> list[dict[str, Any]]:
        *lines, _ = (self._folder / "answers.jsonl").read_text().split("\n")
        return [json.loads(line) for line in lines]


def running(processes: Sequence[psutil.Process]) -> list[psutil.Process]:
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
