"""Tables that open in R, pandas and a spreadsheet, where text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import xlsxwriter

from gaze_core.errors import writing

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def write_csv(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """The columns are all the rows' keys. Text that could run as a formula gets a leading `'`."""
    rows = list(rows)
    with writing(path), path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, _columns(rows))
        writer.writeheader()
        writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)


def write_workbook(path: Path, sheets: Mapping[str, Sequence[Mapping[str, object]]]) -> None:
    """Its cells have types, so a spreadsheet makes no number of "007", and no date of "1/2"."""
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for across, column in enumerate(_columns(rows)):
                sheet.write_string(0, across, column, bold)
                for down, value in enumerate((row.get(column) for row in rows), 1):
                    if value not in (None, ""):
                        put = sheet.write_string if isinstance(value, str) else sheet.write_number
                        put(down, across, value)
            sheet.freeze_panes(1, 0)
            sheet.autofit(300)
    with writing(path):
        path.write_bytes(content.getvalue())


def _columns(rows: Iterable[Mapping[str, object]]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def _cell(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(_STARTS_A_FORMULA)
    return f"'{value}" if is_formula else value
