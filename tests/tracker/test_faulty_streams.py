"""Streams that misbehave give the right query, or one that says why it may not be."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_core.clock import to_ns
from gaze_core.images import frame_from_rgb
from gaze_core.memory import Memory
from gaze_core.outcomes import answer_to
from gaze_core.records import Frame, GazeSample, Status
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.ledger import Ledger
from gaze_tracker.sync.synchronizer import Synchronizer
from making import asked, feed, frames, holds, quadrants, stare, texture

RED, YELLOW = (0.2, 0.2), (0.8, 0.8)


def captured(start_s, end_s, place):
    both = [*frames(start_s, end_s, 10), *stare(start_s, end_s, *place, 50)]
    return sorted(both, key=lambda each: each.stamp_ns)


def query_of(records):
    synchronizer = Synchronizer(QueryBuilder())
    (query,) = feed(synchronizer, records)
    return query


def is_about(query, place):
    frame = query.keyframe.frame
    looks = {(round(x, 2), round(y, 2)) for x, y in query.referents[0].points}
    inside = holds(query.regions[0], place[0] * frame.width_px, place[1] * frame.height_px)
    return looks == {place} and inside and not query.late_streams


def test_after_a_step_back_the_old_moments_with_the_same_stamps_are_not_used():
    query = query_of([*captured(0, 20, RED), *captured(8, 16.5, YELLOW), asked(15, 16)])
    assert is_about(query, YELLOW) and not query.clock_stepped


def test_a_question_at_the_end_of_a_looping_bag_is_heard_after_the_loop_and_still_right():
    loop = [*captured(0, 6, YELLOW), *captured(6, 10, RED)]
    query = query_of([*loop, *captured(0, 1.5, YELLOW), asked(9, 9.9)])
    assert is_about(query, RED) and not query.clock_stepped


def test_a_question_too_near_a_step_to_place_says_so():
    query = query_of([*captured(0, 10, RED), *captured(9, 11, YELLOW), asked(9.2, 9.8)])
    assert "stepped back" in answer_to(query, Status.ANSWERED).notices[0]


@given(st.integers(1, 200), st.sampled_from([0, 10**18]))
def test_one_stray_stamp_costs_nothing(at, stamp_ns):
    records = captured(100, 104, RED)
    records.insert(at + 10, replace(records[at], stamp_ns=stamp_ns))
    query = query_of([*records, asked(102, 103)])
    assert is_about(query, RED) and not query.clock_stepped and len(query.keyframe.gaze) == 101


def test_gaze_from_before_the_first_frame_counts():
    gaze = [*stare(0, 1.9, *RED), *stare(1.9, 3, 0, 0, valid=False)]
    assert is_about(query_of([*gaze, *frames(1.8, 3), asked(1, 2)]), RED)
    assert query_of([*gaze, *frames(2.5, 3), asked(1, 2)]).keyframes == ()


@pytest.mark.parametrize("size", [(320, 240), (1280, 720)])
def test_a_change_of_resolution_within_a_question_keeps_its_place(size):
    pictures = [texture(*(size if tenth > 12 else (640, 480))) for tenth in range(25)]
    scene = [frame_from_rgb(to_ns(tenth / 10), each) for tenth, each in enumerate(pictures)]
    query = query_of([*scene, *stare(0, 3, *YELLOW), asked(1, 2)])
    assert is_about(query, YELLOW)
    assert all(each.camera.width_px == each.frame.width_px for each in query.keyframes)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e300])
def test_gaze_that_is_no_number_is_passed_over_or_called_missing(bad):
    def spoilt(every):
        return [
            replace(each, x=bad, confidence=bad)
            if isinstance(each, GazeSample) and not n % every
            else each
            for n, each in enumerate(captured(0, 3, RED))
        ]

    assert is_about(query_of([*spoilt(5), asked(1, 2)]), RED)
    assert query_of([*spoilt(1), asked(1, 2)]).gaze_status == "missing"


def test_a_broken_frame_among_good_ones_is_not_chosen():
    records = [
        replace(each, data=each.data[:700]) if isinstance(each, Frame) and n % 12 else each
        for n, each in enumerate(captured(0, 3, RED))
    ]
    assert (
        query_of([*records, asked(1, 2)]).keyframe.frame.data == frame_from_rgb(0, quadrants()).data
    )


def test_a_restart_ends_the_open_questions_and_takes_none_twice(tmp_path):
    first, second = asked(1, 2, "First?"), asked(3, 4, "Second?")
    before = Ledger(Memory(tmp_path / "memory"))
    assert before.take(first) and before.take(second)
    before.end(before.interrupted()[0])
    after = Ledger(Memory(tmp_path / "memory"))
    assert [(a.query_id, a.question, a.failure) for a in after.interrupted()] == [
        ("q2", "Second?", "interrupted")
    ]
    assert [after.take(each) for each in (first, second, asked(5, 6))] == [False, False, True]
    assert after.taken == 3
