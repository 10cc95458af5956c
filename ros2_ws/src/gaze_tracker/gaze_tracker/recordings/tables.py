"""Tables as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.files.text import read_text

_SEPARATORS = ",;\t| "
_HEADER_WITHIN_LINES = 50
_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True, slots=True)
class Row:
    where: str
    cells: dict[str, str]
    decimal_comma: bool = False
    """Whether another cell of the file shows that its commas are decimal marks."""

    def number(self, column: str) -> float:
        """A cell as a number, with either decimal mark; NaN when it is empty."""
        text = self.cells.get(column, "").strip().replace("\u2212", "-")
        if text.lower() in _NO_VALUE:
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
    """The column names, in lower case with underscores, and the rows that are not empty.

    The header is the first line that `is_header` accepts under some separator.
    """
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty.")
    lines = io.StringIO(text)
    for number, line in zip(range(1, _HEADER_WITHIN_LINES + 1), lines, strict=False):
        for separator in _SEPARATORS:
            columns = [_column_name(cell) for cell in line.strip("\n").split(separator)]
            if separator == " ":
                columns = [name for name in columns if name]
            if is_header(columns):
                if twice := [name for name in columns if name and columns.count(name) > 1]:
                    raise InputError(f"{path}, line {number}: two columns are named {twice[0]}.")
                return columns, _rows(path, lines.read(), number, separator, columns)
    raise InputError(f"{path}: found no header with the columns {expected}.")


def _column_name(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.lower()).strip("_")


def _rows(
    path: Path, body: str, header_line: int, separator: str, columns: list[str]
) -> Iterator[Row]:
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
