"""The benchmarks' result files, command line and printed tables."""

import argparse
import json
from pathlib import Path
from typing import Any

from gaze_lab.report.markdown import markdown_table

RESULTS_FOLDER = Path(__file__).with_name("results")


class ResultFile:
    """`results/NAME.jsonl`, with one row appended per trial so that a stopped run can resume."""

    def __init__(self, name: str) -> None:
        RESULTS_FOLDER.mkdir(exist_ok=True)
        self._path = RESULTS_FOLDER / f"{name}.jsonl"
        lines = self._path.read_text().splitlines() if self._path.exists() else []
        self._rows: list[dict[str, Any]] = [json.loads(line) for line in lines]

    def where(self, **fields: Any) -> list[dict[str, Any]]:
        """The rows that have all of these values."""
        return [row for row in self._rows if fields.items() <= row.items()]

    def add(self, **row: Any) -> None:
        self._rows.append(row)
        with self._path.open("a") as file:
            file.write(json.dumps(row) + "\n")


def parse_data_folder(description: str | None) -> Path:
    """Parse a benchmark's command line, whose only argument is the dataset's folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the dataset's folder")
    folder: Path = parser.parse_args().data
    return folder


def print_table(header: list[str], rows: list[list[object]]) -> None:
    print(markdown_table(header, rows))
