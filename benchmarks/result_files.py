"""Result files: one JSON row a trial, appended as it ends, so that a stopped run resumes."""

import argparse
import json
from pathlib import Path
from typing import Any

RESULTS_FOLDER = Path(__file__).with_name("results")


class ResultFile:
    def __init__(self, name: str) -> None:
        RESULTS_FOLDER.mkdir(exist_ok=True)
        self._path = RESULTS_FOLDER / f"{name}.jsonl"
        lines = self._path.read_text().splitlines() if self._path.exists() else []
        self._rows: list[dict[str, Any]] = [json.loads(line) for line in lines]

    def where(self, **wanted: Any) -> list[dict[str, Any]]:
        return [row for row in self._rows if wanted.items() <= row.items()]

    def add(self, **row: Any) -> None:
        self._rows.append(row)
        with self._path.open("a") as file:
            file.write(json.dumps(row) + "\n")


def parse_data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of the data set")
    folder: Path = parser.parse_args().data
    return folder


def print_table(header: list[str], rows: list[list[object]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |")
