"""Reads gaze from a CSV-like table. Units come from column names or settings, not guesses."""

import math
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

from gaze_core.errors import InputError
from gaze_core.records import GazeSample
from gaze_tracker.recordings.settings import GazeTableSettings
from gaze_tracker.recordings.tables import Row, read_table

_UNIT_NS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_TIME_COLUMNS = {
    **{f"{stem}_{unit}": unit for stem in ("time", "timestamp", "t") for unit in _UNIT_NS},
    **dict.fromkeys(("time", "timestamp", "t"), "auto"),
}
# x and y columns, with the unit and origin that their names imply. norm_pos is ambiguous: Pupil
# Core measures it from the bottom left, and other tools from the top left.
_POSITION_COLUMNS = {
    ("x_px", "y_px"): ("px", "top_left"),
    ("gaze_x_px", "gaze_y_px"): ("px", "top_left"),
    ("x_norm", "y_norm"): ("fraction", "top_left"),
    ("norm_pos_x", "norm_pos_y"): ("fraction", "auto"),
    ("x", "y"): ("auto", "top_left"),
    ("gaze_x", "gaze_y"): ("auto", "top_left"),
}
_MAX_STAMP_NS = 2**31 * 10**9
_MAX_OFF_FRAME_SHARE = 0.5


def read_gaze_table(
    path: Path, width_px: int, height_px: int, settings: GazeTableSettings
) -> list[GazeSample]:
    """Read the samples for a frame of the given size, sorted by stamp.

    A row without x or y, or with a confidence of 0, gives an invalid sample. Raise `InputError` if
    the units are ambiguous, or if the gaze does not fit the frame.
    """
    columns, rows = read_table(path, _is_header, "time_s, x_px and y_px")
    time_column = next(name for name in _TIME_COLUMNS if name in columns)
    x_column, y_column = next(pair for pair in _POSITION_COLUMNS if set(pair) <= set(columns))
    named_unit, named_origin = _POSITION_COLUMNS[x_column, y_column]
    time_unit, unit, origin = _resolve_units(
        path,
        (settings.time_unit, _TIME_COLUMNS[time_column], "--time-unit s|ms|us|ns"),
        (settings.gaze_unit, named_unit, "--gaze-unit px|fraction"),
        (settings.gaze_origin, named_origin, "--gaze-origin top_left|bottom_left"),
    )
    x_scale, y_scale = (width_px, height_px) if unit == "px" else (1, 1)

    samples, first_off_frame = [], None
    for row in rows:
        x, y = row.number(x_column) / x_scale, row.number(y_column) / y_scale
        confidence = row.number("confidence")
        valid = math.isfinite(x + y) and confidence != 0
        sample = GazeSample(
            _stamp_ns(row, time_column, time_unit),
            x if valid else 0.0,
            (y if origin == "top_left" else 1 - y) if valid else 0.0,
            valid,
            confidence if math.isfinite(confidence) else 1.0,
        )
        samples.append(sample)
        if valid and not sample.in_frame and not first_off_frame:
            first_off_frame = row

    valid_count = sum(sample.valid for sample in samples)
    if not valid_count:
        raise InputError(f"{path}: no row has a gaze position.")
    if (
        settings.gaze_unit == "auto"
        and unit == "px"
        and valid_count > 1
        and all(
            sample.x * width_px <= 1 and sample.y * height_px <= 1 and sample.in_frame
            for sample in samples
            if sample.valid
        )
    ):
        raise InputError(
            f"{path}: all its gaze is within a pixel of the corner. If {x_column} and {y_column} "
            "are fractions, give --gaze-unit fraction."
        )
    off_frame_count = valid_count - sum(sample.in_frame for sample in samples)
    if first_off_frame and off_frame_count > _MAX_OFF_FRAME_SHARE * valid_count:
        position = f"({first_off_frame.cells[x_column]}, {first_off_frame.cells[y_column]})"
        raise InputError(
            f"{first_off_frame.where}: gaze at {position} "
            f"is outside the {width_px}×{height_px} px frame, as are {off_frame_count} of "
            f"{valid_count} rows. Was this file exported for another image, or in another unit?"
        )
    samples.sort(key=lambda sample: sample.stamp_ns)
    zero_ns = samples[0].stamp_ns if settings.time_zero == "first_row" else 0
    return [GazeSample(s.stamp_ns - zero_ns, s.x, s.y, s.valid, s.confidence) for s in samples]


def _is_header(columns: Iterable[str]) -> bool:
    names = set(columns)
    return bool(names & _TIME_COLUMNS.keys()) and any(set(p) <= names for p in _POSITION_COLUMNS)


def _resolve_units(path: Path, *choices: tuple[str, str, str]) -> list[str]:
    """Resolve each (setting, value implied by the column's name, flag). The setting wins."""
    values = [implied if explicit == "auto" else explicit for explicit, implied, _ in choices]
    flags = [flag for (*_, flag), value in zip(choices, values, strict=True) if value == "auto"]
    if flags:
        raise InputError(f"{path}: its column names are ambiguous. Give {' and '.join(flags)}.")
    return values


def _stamp_ns(row: Row, column: str, unit: str) -> int:
    value = row.number(column)
    if not abs(value) * _UNIT_NS[unit] < _MAX_STAMP_NS:
        raise InputError(
            f"{row.where}: {column} is '{row.cells.get(column, '')}', not a time in {unit}."
        )
    return round(Decimal(repr(value)) * _UNIT_NS[unit])
