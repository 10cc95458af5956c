"""Reads gaze from a CSV-like table. Units come from column names or settings, not guesses."""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gaze_core.clock import to_ns, to_s
from gaze_core.errors import InputError
from gaze_core.records import GazeSample
from gaze_tracker.recordings.gaze_columns import GazeColumns, find_gaze_columns
from gaze_tracker.recordings.lost_samples import LostSampleMarks, is_placeholder
from gaze_tracker.recordings.number_marks import NumberMarkCheck
from gaze_tracker.recordings.settings import GazeTableSettings
from gaze_tracker.recordings.tables import Row, read_table
from gaze_tracker.vendor_conversions import MIN_CONFIDENCE

_UNIT_NS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_MAX_STAMP_NS = 2**31 * 10**9
_MAX_OFF_FRAME_SHARE, _MAX_CORNER_SHARE = 0.5, 0.9
_MAX_GAP_NS, _RESTART_NS, _MIN_RUN_ROWS = to_ns(3600), to_ns(1.0), 10
_IDENTITY_COLUMNS = (
    "participant",
    "participant_name",
    "participant_id",
    "subject",
    "recording_name",
)
_OTHER_DATA_COLUMNS = ("event", "gyro_x", "accelerometer_x", "magnetometer_x")


class _Entry(NamedTuple):
    """A row's values in the table's own units. Its x is NaN if the row is marked as lost."""

    line: int
    stamp_ns: int
    x: float
    y: float
    confidence: float


def read_gaze_table(
    path: Path, width_px: int, height_px: int, settings: GazeTableSettings
) -> list[GazeSample]:
    """Read the samples for a frame of the given size, sorted by stamp.

    Rows that the tracker marked as lost give invalid samples. Raise `InputError` if the units are
    ambiguous, the times are not those of one recording, or the gaze does not fit the frame.
    """
    header, rows = read_table(
        path, lambda names: bool(find_gaze_columns(names, settings)), _expected(settings)
    )
    columns = _with_settings(path, find_gaze_columns(header, settings), settings)
    entries = list(_parse(_gaze_rows(rows, header, columns), header, columns))
    lines, stamps_ns, xs, ys, confidences = (
        map(np.array, zip(*entries, strict=True)) if entries else np.empty((5, 0))
    )
    if confidences.size and 1 < confidences.max() <= 100:
        confidences = confidences / 100
    valid = np.isfinite(xs + ys) & (confidences >= MIN_CONFIDENCE)
    if not valid.any():
        raise InputError(f"{path}: no row has a gaze position that is not marked as lost.")
    _check_times(path, lines, stamps_ns)

    scale = (width_px, height_px) if columns.unit == "px" else (1, 1)
    points = np.column_stack([xs, ys])
    is_in_corner = (np.abs(points[valid] - 0.5) <= 1).all(1)
    is_named_px = settings.gaze_unit == "auto" and columns.unit == "px"
    if is_named_px and valid.sum() > 1 and is_in_corner.mean() > _MAX_CORNER_SHARE:
        raise InputError(
            f"{path}: nearly all its gaze is within a pixel of the corner. If {columns.x} and "
            f"{columns.y} are fractions, give --gaze-unit fraction."
        )
    off_frame = valid & ((points < 0) | (points > scale)).any(1)
    if off_frame.sum() > _MAX_OFF_FRAME_SHARE * valid.sum():
        first = entries[off_frame.argmax()]
        raise InputError(
            f"{path}, line {first.line}: gaze at ({first.x:g}, {first.y:g}) is outside the "
            f"{width_px}×{height_px} px frame, as are {off_frame.sum()} of {valid.sum()} rows. "
            "Was this file exported for another image, or in another unit?"
        )
    points = points / scale
    if columns.origin == "bottom_left":
        points[:, 1] = 1 - points[:, 1]
    points[~valid] = 0
    order = np.argsort(stamps_ns, kind="stable")
    zero_ns = stamps_ns.min() if settings.time_zero == "first_row" else 0
    fields = stamps_ns - zero_ns, *points.T, valid, confidences
    return list(map(GazeSample, *(field[order].tolist() for field in fields)))


def _expected(settings: GazeTableSettings) -> str:
    names = settings.time_column, settings.x_column, settings.y_column
    if bool(names[1]) != bool(names[2]):
        raise InputError("Give both --x-column and --y-column, or neither.")
    time, x, y = (a or b for a, b in zip(names, ("time_s", "x_px", "y_px"), strict=True))
    advice = ". Name others with --time-column, --x-column and --y-column" * (not all(names))
    return f"{time}, {x} and {y}{advice}"


def _with_settings(
    path: Path, columns: GazeColumns | None, settings: GazeTableSettings
) -> GazeColumns:
    """A setting overrides what a column's name implies. One of the two must give each unit."""
    assert columns
    choices = (
        (settings.time_unit, columns.time_unit, "--time-unit s|ms|us|ns"),
        (settings.gaze_unit, columns.unit, "--gaze-unit px|fraction"),
        (settings.gaze_origin, columns.origin, "--gaze-origin top_left|bottom_left"),
    )
    if flags := [flag for given, implied, flag in choices if given == implied == "auto"]:
        raise InputError(f"{path}: its column names are ambiguous. Give {' and '.join(flags)}.")
    units = (implied if given == "auto" else given for given, implied, _ in choices)
    return GazeColumns(columns.time, columns.x, columns.y, *units)


def _gaze_rows(rows: Iterable[Row], header: list[str], columns: GazeColumns) -> Iterator[Row]:
    """Leave out the rows of events and other sensors, which Tobii Pro Lab puts between the gaze."""
    others = [name for name in header if name.startswith(_OTHER_DATA_COLUMNS)]
    is_pro_lab = columns.time.startswith("recording_timestamp")
    identities = {name: "" for name in _IDENTITY_COLUMNS if name in header}
    for row in rows:
        for name, first in identities.items():
            identities[name] = first or row.text(name)
            if row.text(name) not in ("", identities[name]):
                raise InputError(
                    f"{row.where}: {name} changes from '{first}' to '{row.text(name)}'. "
                    "Save each recording's gaze in a table of its own."
                )
        is_other = is_pro_lab and not row.text(columns.x)
        if is_other and "sensor" in header:
            is_other = row.text("sensor").lower() != "eye tracker"
        elif is_other:
            is_other = any(map(row.text, others))
        if not is_other:
            yield row


def _parse(rows: Iterable[Row], header: list[str], columns: GazeColumns) -> Iterator[_Entry]:
    marks, unit_ns = LostSampleMarks(header), _UNIT_NS[columns.time_unit]
    number_marks = NumberMarkCheck(columns.time, (columns.x, columns.y))
    has_confidence = "confidence" in header
    for row in rows:
        time, x, y = row.number(columns.time), row.number(columns.x), row.number(columns.y)
        if not abs(time) * unit_ns < _MAX_STAMP_NS:
            raise InputError(
                f"{row.where}: {columns.time} is '{row.text(columns.time)}', "
                f"not a time in {columns.time_unit}."
            )
        number_marks.add(row)
        confidence = row.number("confidence") if has_confidence else math.nan
        yield _Entry(
            row.line,
            round(Decimal(repr(time)) * unit_ns),
            math.nan if is_placeholder(x, y) or marks.is_lost(row) else x,
            y,
            confidence if math.isfinite(confidence) else 1.0,
        )
    number_marks.finish()


def _check_times(path: Path, lines: np.ndarray, stamps_ns: np.ndarray) -> None:
    """Rows may be in any order, but their times must be those of one recording."""
    ordered_ns = np.sort(stamps_ns)
    if (gaps_ns := np.diff(ordered_ns)).size and gaps_ns.max() > _MAX_GAP_NS:
        before = gaps_ns.argmax()
        stray_ns = ordered_ns[before + (before + 1 >= len(ordered_ns) / 2)]
        raise InputError(
            f"{path}, line {lines[stamps_ns == stray_ns][0]}: its time, {to_s(stray_ns):,.0f} s, "
            "is over an hour from the rest. Correct or delete that row."
        )
    starts = np.flatnonzero(np.diff(stamps_ns) < -_RESTART_NS) + 1
    runs = zip(np.r_[0, starts], np.split(stamps_ns, starts), strict=True)
    first_ns, last_ns = math.inf, -math.inf
    for start, run_ns in (run for run in runs if len(run[1]) >= _MIN_RUN_ROWS):
        if min(last_ns, run_ns.max()) - max(first_ns, run_ns.min()) > _RESTART_NS:
            raise InputError(
                f"{path}, line {lines[start]}: time goes back from {to_s(stamps_ns[start - 1]):g} "
                f"to {to_s(run_ns[0]):g} s. Save each recording's gaze in a table of its own."
            )
        first_ns, last_ns = min(first_ns, run_ns.min()), max(last_ns, run_ns.max())
