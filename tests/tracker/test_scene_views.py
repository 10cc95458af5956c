"""Scene views are reused only while they show what is there, and never depend on timing."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from gaze_core.clock import to_ns, to_s
from gaze_core.homography import apply_homography
from gaze_core.images import frame_from_rgb
from gaze_core.records import Hearing, HearingState, Utterance
from gaze_core.scene_view import keyframe_to_view
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.synchronizer import Synchronizer
from making import feed, said, stare, texture

SCENE = texture(760, 480)
SENSOR_NOISE = np.random.default_rng(0).integers(0, 10, (480, 640, 3), np.uint8)


def film(pixels_at, start_s=0, end_s=6):
    times_s = np.arange(10 * start_s, 10 * end_s) / 10
    return [frame_from_rgb(to_ns(time_s), pixels_at(time_s)) for time_s in times_s]


def noisy(pixels, time_s):
    return cv2.add(pixels, np.roll(SENSOR_NOISE, round(10 * time_s), axis=0))


STILL = film(lambda time_s: noisy(SCENE[:, :640], time_s))


def ask(frames, gaze, *utterances):
    """Return the views that were taken, and each utterance's query."""
    synchronizer, views = Synchronizer(QueryBuilder()), []
    synchronizer.scene_views.on_view = views.append
    records = sorted([*frames, *gaze], key=lambda record: record.stamp_ns)
    return views, *feed(synchronizer, [*records, *utterances])


def test_a_still_scene_gets_one_view_which_serves_two_questions_about_two_things():
    gaze = stare(0, 3, 0.45, 0.3) + stare(3, 6, 0.55, 0.7)
    (view,), first, second = ask(STILL, gaze, said(1.5, "What is this?"), said(4.5, "And that?"))
    assert to_s(view.frame.stamp_ns) <= 0.2
    assert first.scene_view.key == view.key
    assert second.scene_view.key == view.key


def test_gaze_that_leaves_a_view_gets_another_and_finds_the_first_again():
    gaze = stare(0, 2, 0.1, 0.5) + stare(2, 3, 0.9, 0.5) + stare(3, 6, 0.1, 0.5)
    (left, right), query = ask(STILL, gaze, said(4.5, "What is this?"))
    assert left.box.x0 == 0
    assert right.box.x1 == 640
    assert query.scene_view.key == left.key


def test_gaze_that_never_settles_gets_no_view_until_the_question():
    gaze = [s for n in range(150) for s in stare(n / 25, (n + 1) / 25, 0.4 + n % 2 / 10, 0.5)]
    views, query = ask(STILL, gaze, said(4, "What is this?"))
    assert views == []
    assert query.scene_view.frame.stamp_ns >= to_ns(4)


@pytest.mark.parametrize("side_px", [24, 120])
@pytest.mark.parametrize("swapped_s", [3.0, 3.95])
def test_an_object_swapped_just_before_the_question_is_never_answered_from_the_old_view(
    side_px, swapped_s
):
    def scene(time_s):
        pixels = SCENE[:, :640].copy()
        colour = (200, 40, 40) if time_s < swapped_s else (40, 160, 40)
        return noisy(cv2.circle(pixels, (320, 240), side_px // 2, colour, -1), time_s)

    views, query = ask(film(scene), stare(0, 6, 0.5, 0.5), said(4, "What is this?"))
    assert len(views) == 2
    assert query.scene_view.frame.stamp_ns >= to_ns(swapped_s)


def test_a_change_far_from_the_gaze_or_in_exposure_keeps_the_view():
    def scene(time_s):
        pixels = (SCENE[:, :640] * (1 - time_s / 50)).astype(np.uint8)
        return cv2.circle(pixels, (600, round(80 * time_s)), 30, (255, 255, 255), -1)

    views, _ = ask(film(scene), stare(0, 6, 0.3, 0.5), said(4, "What is this?"))
    assert len(views) == 1


def test_gaze_is_carried_into_an_earlier_view_through_a_turn_of_the_head():
    def left_px(time_s):
        return round(np.interp(time_s, (2, 3), (0, 40)))

    frames = film(lambda time_s: SCENE[:, left_px(time_s) :][:, :640])
    gaze = [
        s
        for n in range(60)
        for s in stare(n / 10, (n + 1) / 10, (340 - left_px(n / 10)) / 640, 0.5)
    ]
    (view,), query = ask(frames, gaze, said(4.5, "What is this?"))
    assert query.scene_view.key == view.key
    on_keyframe_px = np.array(query.referents[0].points[:1]) * (640, 480)
    (on_view,) = apply_homography(on_keyframe_px, keyframe_to_view(query.scene_view))
    assert view.box[:2] + on_view * 480 == pytest.approx((340, 240), abs=4)


def test_runs_that_started_at_different_times_agree_after_the_next_whole_minute():
    frames, gaze = film(lambda _: SCENE[:, :640], 56, 68), stare(56, 68, 0.5, 0.5)
    _, early = ask(frames, gaze, said(66, "What is this?"))
    _, late = ask(frames[20:], gaze, said(66, "What is this?"))
    assert early.scene_view == late.scene_view


def run_live(utterance, gaze, paused=True):
    """Feed everything in order of time. Return the provisional queries and the final query."""
    synchronizer, provisional = Synchronizer(QueryBuilder()), []
    start_ns, end_ns = utterance.start_ns, utterance.end_ns
    events = [(record.stamp_ns, record) for record in (*STILL, *gaze)]
    events.append((start_ns, Hearing(HearingState.SPEAKING, Utterance(start_ns, start_ns, ""))))
    if paused:
        events.append((end_ns + to_ns(0.1), Hearing(HearingState.PAUSED, utterance)))
    for _, event in sorted(events, key=lambda pair: pair[0]):
        if isinstance(event, Hearing):
            provisional += synchronizer.provisional_queries.add_hearing(event)
        else:
            feed(synchronizer, [event])
            provisional += synchronizer.provisional_queries.poll()
    return provisional, synchronizer.add_utterance(utterance)[0]


def test_the_view_is_named_as_speech_begins_and_again_with_the_words():
    (first, *_, draft), query = run_live(said(2, "What is this thing?"), stare(0, 6, 0.3, 0.3))
    assert first.utterance.end_ns == to_ns(2)
    assert not first.utterance.words
    assert first.scene_view.key == query.scene_view.key
    assert draft.referents == query.referents
    assert query.id == "q1"


@pytest.mark.parametrize("seed", range(8))
def test_a_query_is_the_same_live_as_when_all_frames_come_before_all_gaze(seed):
    rng = np.random.default_rng(seed)
    edges_s = np.r_[0, np.sort(rng.integers(1, 120, 12)) / 20, 6]
    gaze = [s for span_s in pairwise(edges_s) for s in stare(*span_s, *rng.uniform(0.1, 0.9, 2))]
    utterance = said(rng.uniform(1, 2), "Tell me what this is", rng.uniform(0.15, 0.5))
    provisional, query = run_live(utterance, gaze, paused=bool(seed % 2))
    assert provisional
    assert repr(query) == repr(feed(Synchronizer(QueryBuilder()), [*STILL, *gaze, utterance])[0])
