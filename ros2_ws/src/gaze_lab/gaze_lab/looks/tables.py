"""An analysis as three tidy tables, in which every second of the recording is accounted for."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from statistics import fmean
from typing import NamedTuple

from gaze_core.files.jsonl import JsonObject
from gaze_lab.looks.analysis import NO_OBJECT, NO_VIDEO, Analysis, Interval, SeenObject

_MAX_PAUSE_S = 0.5
"""A saccade or a blink of up to this long, between intervals on one object, is part of the look."""

COLUMNS = {
    "fixations": (
        "recording", "fixation", "start_s", "end_s", "duration_s", "x", "y", "x_px", "y_px",
        "look", "object_id", "name",
    ),
    "looks": (
        "recording", "look", "start_s", "end_s", "duration_s", "kind", "object_id", "name",
        "confidence", "fixations", "edited",
    ),
    "objects": (
        "recording", "kind", "object_id", "name", "dwell_s", "share", "looks", "fixations",
        "first_look_s", "mean_look_s", "name_confidence", "in_catalog", "questions",
    ),
}  # fmt: skip


class LookKind(StrEnum):
    OBJECT = "object"
    NOTHING = "nothing"
    LOST = "lost"
    UNSEEN = "unseen"
    BETWEEN = "between"
    """The rest of the time, such as saccades. Only the table of objects has it."""


KIND_NAMES = {
    LookKind.NOTHING: "no object",
    LookKind.LOST: "gaze lost",
    LookKind.UNSEEN: "no video",
    LookKind.BETWEEN: "between looks",
}

_KINDS_WITHOUT_OBJECT = {NO_OBJECT: LookKind.NOTHING, NO_VIDEO: LookKind.UNSEEN}


class Look(NamedTuple):
    start_s: float
    end_s: float
    kind: LookKind
    object_id: int = NO_OBJECT
    confidence: float = 0.0
    is_edited: bool = False


def find_looks(analysis: Analysis) -> list[Look]:
    """The looks and the losses of gaze, in order and without overlaps."""
    runs: list[list[Interval]] = []
    for interval in analysis.intervals:
        last = runs[-1][-1] if runs else None
        if (
            last
            and last.object_id == interval.object_id
            and interval.start_s - last.end_s <= _MAX_PAUSE_S
        ):
            runs[-1].append(interval)
        else:
            runs.append([interval])
    looks = [*map(_look_of, runs)]
    ends_s, losses = [look.end_s for look in looks], []
    for start_s, end_s in analysis.losses:
        for look in looks[bisect_right(ends_s, start_s) : bisect_left(ends_s, end_s) + 1]:
            losses.append(Look(start_s, min(end_s, look.start_s), LookKind.LOST))
            start_s = look.end_s
        losses.append(Look(start_s, end_s, LookKind.LOST))
    return sorted([*looks, *(each for each in losses if each.start_s < each.end_s)])


def make_tables(
    analysis: Analysis, looks: list[Look], questions: Mapping[int, Sequence[str]]
) -> dict[str, list[JsonObject]]:
    """Each table's rows. `questions` has the ids of those that were asked about each object."""
    objects = {each.id: each for each in analysis.objects}
    look_rows = [
        {"look": number, **_times(look.start_s, look.end_s), "kind": look.kind.value}
        | _subject(look.kind, objects.get(look.object_id))
        | {"confidence": round(look.confidence, 2) if look.object_id else None}
        | {"fixations": 0, "edited": int(look.is_edited)}
        for number, look in enumerate(looks, 1)
    ]
    tables = {
        "fixations": list(_fixation_rows(analysis, looks, look_rows)),
        "looks": look_rows,
        "objects": list(_object_rows(analysis, look_rows, questions)),
    }
    return {
        name: [
            dict.fromkeys(COLUMNS[name]) | row | {"recording": analysis.recording} for row in rows
        ]
        for name, rows in tables.items()
    }


def _look_of(intervals: list[Interval]) -> Look:
    first, lengths_s = intervals[0], [max(1e-6, each.end_s - each.start_s) for each in intervals]
    return Look(
        first.start_s,
        intervals[-1].end_s,
        _KINDS_WITHOUT_OBJECT.get(first.object_id, LookKind.OBJECT),
        max(first.object_id, NO_OBJECT),
        fmean([each.confidence for each in intervals], lengths_s),
        any(each.is_edited for each in intervals),
    )


def _times(start_s: float, end_s: float) -> JsonObject:
    start_s, end_s = round(start_s, 3), round(end_s, 3)
    return {"start_s": start_s, "end_s": end_s, "duration_s": round(end_s - start_s, 3)}


def _subject(kind: LookKind, seen: SeenObject | None) -> JsonObject:
    return {"object_id": seen and seen.id, "name": seen.name if seen else KIND_NAMES[kind]}


def _fixation_rows(
    analysis: Analysis, looks: list[Look], look_rows: list[JsonObject]
) -> Iterator[JsonObject]:
    """Each is also counted in the row of the look that holds its middle."""
    starts_s = [look.start_s for look in looks]
    for number, (start_s, end_s, x, y) in enumerate(analysis.fixations, 1):
        row = {"fixation": number, **_times(start_s, end_s), "x": round(x, 4), "y": round(y, 4)}
        if size_px := analysis.size_px:
            row |= {"x_px": round(x * size_px[0], 1), "y_px": round(y * size_px[1], 1)}
        index = bisect_right(starts_s, middle_s := (start_s + end_s) / 2) - 1
        if index >= 0 and middle_s <= looks[index].end_s and looks[index].kind is not LookKind.LOST:
            look_rows[index]["fixations"] += 1
            row |= {name: look_rows[index][name] for name in ("look", "object_id", "name")}
        yield row


def _object_rows(
    analysis: Analysis, look_rows: list[JsonObject], questions: Mapping[int, Sequence[str]]
) -> Iterator[JsonObject]:
    """An object of the catalog has a row even if it was never looked at."""
    looks_at = defaultdict(list)
    for row in look_rows:
        looks_at[row["object_id"] or row["kind"]].append(row)

    def dwell(dwell_s: float) -> JsonObject:
        share = dwell_s / analysis.duration_s if analysis.duration_s else 0.0
        return {"dwell_s": round(dwell_s, 3), "share": round(share, 4)}

    def totals(rows: list[JsonObject]) -> JsonObject:
        dwell_s = sum(row["duration_s"] for row in rows)
        return dwell(dwell_s) | {
            "looks": len(rows),
            "fixations": sum(row["fixations"] for row in rows),
            "first_look_s": rows[0]["start_s"] if rows else None,
            "mean_look_s": round(dwell_s / len(rows), 3) if rows else None,
        }

    for seen in analysis.objects:
        if rows := looks_at[seen.id]:
            confidence = round(seen.name_confidence, 2)
        elif seen.in_catalog:
            confidence = None
        else:
            continue
        yield {"kind": LookKind.OBJECT.value, **_subject(LookKind.OBJECT, seen), **totals(rows)} | {
            "name_confidence": confidence,
            "in_catalog": int(seen.in_catalog),
            "questions": " ".join(questions.get(seen.id, ())),
        }
    for kind in (LookKind.NOTHING, LookKind.LOST, LookKind.UNSEEN):
        yield {"kind": kind.value, **_subject(kind, None), **totals(looks_at[kind.value])}
    rest_s = max(0.0, analysis.duration_s - sum(row["duration_s"] for row in look_rows))
    yield {"kind": LookKind.BETWEEN.value, **_subject(LookKind.BETWEEN, None), **dwell(rest_s)}
