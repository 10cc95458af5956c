"""Reads CSV-like tables as spreadsheets export them, with any usual separator and decimal mark."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.files.text import read_text

_SEPARATORS = ",;\t| "
_MAX_HEADER_LINE = 50
_MISSING_VALUES = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True, slots=True)
class Row:
    """A row's cells by column name. `where` gives the file and line, for error messages."""

    where: str
    cells: dict[str, str]
    decimal_comma: bool = False
    """Whether another cell of the file shows that its commas are decimal marks."""

    def number(self, column: str) -> float:
        """Parse a cell as a number, or NaN if it is empty. Other text raises `InputError`."""
        text = self.cells.get(column, "").strip().replace("\u2212", "-")
        if text.lower() in _MISSING_VALUES:
            return float("nan")
        if not self.decimal_comma and _MAYBE_THOUSANDS.fullmatch(text):
            raise InputError(
                f"{self.where}: {column} is '{text}', where the comma could mark decimals or "
                "thousands. Save numbers with a decimal point and no thousands mark."
            )
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise InputError(f"{self.where}: {column} is '{text[:40]}', not a number.") from None


def read_table(
    path: Path, is_header: Callable[[list[str]], bool], expected: str
) -> tuple[list[str], Iterator[Row]]:
    """Return the column names, in snake_case, and an iterator over the non-empty rows.

    The header is the first line that `is_header` accepts when split by one of the separators.
    Without one, raise an `InputError` that quotes `expected`, a description of the columns.
    """
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty.")
    lines = io.StringIO(text)
    for number, line in zip(range(1, _MAX_HEADER_LINE + 1), lines, strict=False):
        for separator in _SEPARATORS:
            columns = [_column_name(cell) for cell in line.strip("\n").split(separator)]
            if separator == " ":
                columns = [name for name in columns if name]
            if is_header(columns):
                if duplicates := [name for name in columns if name and columns.count(name) > 1]:
                    raise InputError(
                        f"{path}, line {number}: two columns are named {duplicates[0]}."
                    )
                return columns, _rows(path, lines.read(), number, separator, columns)
    raise InputError(f"{path}: found no header with the columns {expected}.")


def _column_name(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.lower()).strip("_")


def _rows(
    path: Path, body: str, header_line: int, separator: str, columns: list[str]
) -> Iterator[Row]:
    # A comma is a decimal mark if it follows a lone 0, or is not followed by exactly three digits.
    pattern = (
        r'"-?(0,\d+|\d+,(\d\d?|\d{4,}))"' if separator == "," else r"\b(0,\d|\d+,(\d\d?|\d{4,})\b)"
    )
    decimal_comma = bool(re.search(pattern, body))
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            where = f"{path}, line {header_line + reader.line_num}"
            if not "".join(cells).strip() or cells[0].startswith("# "):
                continue
            if [_column_name(cell) for cell in cells] == columns:
                continue
            if "".join(cells[len(columns) :]).strip():
                raise InputError(
                    f"{where}: {len(cells)} cells under {len(columns)} columns. "
                    f"Does a cell hold a '{separator}' without quotes around it?"
                )
            yield Row(where, dict(zip(columns, cells, strict=False)), decimal_comma)
    except csv.Error as error:
        raise InputError(f"{path}, line {header_line + reader.line_num}: {error}.") from None
