"""CSV that opens in R, pandas and a spreadsheet, where text stays text."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path

from gaze_core.errors import InputError

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def write_csv(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """The columns are all the rows' keys. Text that could run as a formula gets a leading `'`."""
    rows = list(rows)
    try:
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
            writer.writeheader()
            writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}.") from None


def _cell(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(_STARTS_A_FORMULA)
    return f"'{value}" if is_formula else value
