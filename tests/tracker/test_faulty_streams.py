"""Faulty streams give the right query, or a query with a notice of what went wrong."""

import math
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_core.clock import to_ns
from gaze_core.images import frame_from_rgb
from gaze_core.outcomes import answer_to
from gaze_core.records import Frame, GazeSample, Status
from gaze_core.restart_state import RestartState
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.open_questions import OpenQuestions
from gaze_tracker.sync.synchronizer import Synchronizer
from making import asked, feed, frames, holds, quadrants, stare, texture

RED, YELLOW = (0.2, 0.2), (0.8, 0.8)


@cache
def captured(start_s, end_s, point):
    """Frames and steady gaze at `point`, in order of their stamps."""
    records = [*frames(start_s, end_s, 10), *stare(start_s, end_s, *point, 50)]
    return tuple(sorted(records, key=lambda record: record.stamp_ns))


def query_of(records):
    synchronizer = Synchronizer(QueryBuilder())
    (query,) = feed(synchronizer, records)
    return query


def assert_referent_is_at(query, point):
    frame = query.keyframe.frame
    assert {(round(x, 2), round(y, 2)) for x, y in query.referents[0].points} == {point}
    assert holds(query.regions[0], point[0] * frame.width_px, point[1] * frame.height_px)
    assert not query.late_streams


def test_after_the_clock_steps_back_older_records_with_the_same_stamps_are_not_used():
    query = query_of([*captured(0, 20, RED), *captured(8, 16.5, YELLOW), asked(15, 16)])
    assert_referent_is_at(query, YELLOW)
    assert not query.clock_stepped


def test_a_question_transcribed_after_its_bag_has_looped_is_still_right():
    loop = [*captured(0, 6, YELLOW), *captured(6, 10, RED)]
    query = query_of([*loop, *captured(0, 1.5, YELLOW), asked(9, 9.9)])
    assert_referent_is_at(query, RED)
    assert not query.clock_stepped


def test_a_question_too_near_a_clock_step_gets_a_notice():
    query = query_of([*captured(0, 10, RED), *captured(9, 11, YELLOW), asked(9.2, 9.8)])
    assert "stepped back" in answer_to(query, Status.ANSWERED).notices[0]


@given(st.integers(1, 200), st.sampled_from([0, 10**18]))
def test_one_record_with_a_wrong_stamp_does_not_affect_the_query(index, stamp_ns):
    records = list(captured(100, 104, RED))
    records.insert(index + 10, replace(records[index], stamp_ns=stamp_ns))
    query = query_of([*records, asked(102, 103)])
    assert_referent_is_at(query, RED)
    assert not query.clock_stepped
    assert len(query.keyframe.gaze) == 101


def test_gaze_from_before_the_first_frame_is_used_if_the_question_has_a_frame():
    gaze = [*stare(0, 1.9, *RED), *stare(1.9, 3, 0, 0, valid=False)]
    assert_referent_is_at(query_of([*gaze, *frames(1.8, 3), asked(1, 2)]), RED)
    assert query_of([*gaze, *frames(2.5, 3), asked(1, 2)]).keyframes == ()


@pytest.mark.parametrize("size", [(320, 240), (1280, 720)])
def test_a_change_of_resolution_within_a_question_keeps_its_referent(size):
    images = [texture(*(size if tenth > 12 else (640, 480))) for tenth in range(25)]
    scene = [frame_from_rgb(to_ns(tenth / 10), rgb) for tenth, rgb in enumerate(images)]
    query = query_of([*scene, *stare(0, 3, *YELLOW), asked(1, 2)])
    assert_referent_is_at(query, YELLOW)
    assert all(k.camera.width_px == k.frame.width_px for k in query.keyframes)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e300])
def test_gaze_that_is_not_a_usable_number_is_skipped_or_reported_missing(bad):
    def corrupted(every):
        return [
            replace(record, x=bad, confidence=bad)
            if isinstance(record, GazeSample) and not index % every
            else record
            for index, record in enumerate(captured(0, 3, RED))
        ]

    assert_referent_is_at(query_of([*corrupted(5), asked(1, 2)]), RED)
    assert query_of([*corrupted(1), asked(1, 2)]).gaze_status == "missing"


def test_a_broken_frame_among_good_ones_is_not_chosen():
    records = [
        replace(record, data=record.data[:700])
        if isinstance(record, Frame) and index % 12
        else record
        for index, record in enumerate(captured(0, 3, RED))
    ]
    assert (
        query_of([*records, asked(1, 2)]).keyframe.frame.data == frame_from_rgb(0, quadrants()).data
    )


def test_a_restart_fails_the_open_questions_and_asks_none_twice(tmp_path):
    first, second = asked(1, 2, "First?"), asked(3, 4, "Second?")
    before = OpenQuestions(RestartState(tmp_path / "state.json"))
    before.add("q1", first)
    before.add("q2", second)
    before.close("q1")

    after = OpenQuestions(RestartState(tmp_path / "state.json"))
    assert [(a.query_id, a.question, a.failure) for a in after.interrupted()] == [
        ("q2", "Second?", "interrupted")
    ]
    assert after.is_redelivery(first)
    assert after.is_redelivery(second)
    assert not after.is_redelivery(asked(5, 6))
