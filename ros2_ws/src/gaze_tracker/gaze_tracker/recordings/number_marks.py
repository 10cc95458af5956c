"""Notices the decimal and thousands marks that leave every cell looking like a valid number."""

import re
from collections.abc import Sequence

from gaze_core.errors import InputError
from gaze_tracker.recordings.tables import Row

_WHOLE = re.compile(r"-?\d*")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class NumberMarkCheck:
    """Give it every row, and then call `finish`. One plain decimal in `columns` settles it."""

    def __init__(self, time_column: str, position_columns: Sequence[str]) -> None:
        self._columns, self._positions = (time_column, *position_columns), position_columns
        self._has_decimals = False
        self._padded: dict[str, Row] = {}
        self._dotted: dict[str, Row] = {}
        self._largest_whole = dict.fromkeys(self._columns, 0.0)

    def add(self, row: Row) -> None:
        for name in () if self._has_decimals else self._columns:
            text = row.text(name)
            if _MAYBE_THOUSANDS.fullmatch(text):
                self._dotted.setdefault(name, row)
            elif _WHOLE.fullmatch(text):
                self._largest_whole[name] = max(self._largest_whole[name], row.number(name))
                if name in self._positions and re.match(r"0\d", text):
                    self._padded.setdefault(name, row)
            else:
                self._has_decimals |= any(map(str.isdigit, text))

    def finish(self) -> None:
        """Raise `InputError` if the numbers were probably misread."""
        if self._has_decimals:
            return
        for name, row in self._dotted.items():
            if row.number(name) < self._largest_whole[name] < 1000:
                raise InputError(
                    f"{row.where}: {name} is '{row.text(name)}' among whole numbers, so the point "
                    "could mark decimals or thousands. Save numbers with no thousands mark."
                )
        if len(self._padded) == 1:  # An export that pads its numbers pads both x and y.
            ((name, row),) = self._padded.items()
            raise InputError(
                f"{row.where}: {name} is '{row.text(name)}', which looks like the digits after a "
                "decimal comma. Save numbers with a decimal point, or with semicolons between them."
            )
