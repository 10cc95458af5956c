"""Ids, "where is my…?", and tracking for the attention topic."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data as photographs

from benchmarks import glasses
from gaze_core import images
from gaze_core.camera import camera_for
from gaze_core.clock import to_ns, to_s
from gaze_core.heatmap import box_iou
from gaze_core.records import Box, GazeSample, Objects, PointedObject, TurnKind
from gaze_core.settings.geometry import CameraSettings
from gaze_lab.offline import photograph_query, recording_queries
from gaze_sim import demo_scene
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.answerer import answer
from gaze_vlm.attention import notice_look
from gaze_vlm.attention_tracker import AttentionTracker
from gaze_vlm.cancellation import not_cancelled
from gaze_vlm.dialogue import Conversation
from gaze_vlm.grounding import GroundedObject, Grounding, Source
from gaze_vlm.grounding.memory import ObjectMemory
from gaze_vlm.methods import create_method
from gaze_vlm.models.interface import NoModel
from gaze_vlm.settings import MethodSettings
from making import holds, query_about, said, texture

BALL, BOOK = np.eye(2, dtype=np.float32)
ROOM = cv2.addWeighted(
    texture(840, 680), 0.5, images.resize(photographs.coffee(), 840, 680), 0.5, 0
)


def room_with_balls(*centres):
    pixels = ROOM.copy()
    for centre in centres:
        cv2.circle(pixels, centre, 40, (210, 30, 30), -1)
    return pixels


def identify(memory, pixels, x, y, embedding=BALL, radius=40):
    box = Box(x - radius, y - radius, x + radius, y + radius)
    found = GroundedObject("", Source.MASK, box, box, embedding=embedding)
    return memory.identify([found], query_about(np.ascontiguousarray(pixels)))[0].id


@settings(max_examples=10)
@given(st.integers(-70, 70), st.integers(-70, 70))
def test_two_like_objects_keep_their_own_ids_when_the_head_moves(right, down):
    scene, memory = room_with_balls((300, 300), (440, 300)), ObjectMemory()

    def ids(right, down, centres):
        seen = scene[100 + down :, 100 + right :][:480, :640]
        return [identify(memory, seen, x - 100 - right, 200 - down) for x in centres]

    assert ids(0, 0, [300, 440]) == [1, 2]
    assert ids(right, down, [440, 300]) == [2, 1]


def test_two_like_objects_keep_their_own_ids_when_the_wearer_comes_closer():
    scene, memory = room_with_balls((340, 340), (500, 340)), ObjectMemory()
    assert [identify(memory, scene, x, 340) for x in (340, 500)] == [1, 2]
    closer = images.resize(scene[113:567, 140:700], 840, 680)
    assert [identify(memory, closer, x, 340, radius=60) for x in (540, 300)] == [2, 1]


def test_another_object_in_the_same_place_gets_a_new_id():
    memory, scene = ObjectMemory(), room_with_balls((300, 200))
    assert [identify(memory, scene, 300, 200, each) for each in (BALL, BOOK, BALL)] == [1, 2, 1]


def test_an_object_that_was_moved_keeps_its_id():
    memory, places = ObjectMemory(), [(200, 200), (600, 450)]
    assert [identify(memory, room_with_balls(each), *each) for each in places] == [1, 1]


def test_an_object_is_named_by_its_best_picture_and_placed_by_its_last():
    memory, query, box = ObjectMemory(), query_about(ROOM), Box(260, 160, 340, 240)
    for time_s, names in enumerate([{"egg": 0.4}, {"ball": 0.9}, {"tomato": 0.5}]):
        frame = replace(query.keyframe.frame, stamp_ns=to_ns(time_s))
        look = replace(query, keyframes=(replace(query.keyframe, frame=frame),), primary=0)
        found = GroundedObject("", Source.MASK, box, box, confidence=1, names=names, embedding=BALL)
        memory.identify([found], look)
    (ball,) = memory.objects
    assert (ball.best.names, ball.best.frame.stamp_ns) == ({"ball": 0.9}, to_ns(1))
    assert ball.last.frame.stamp_ns == to_ns(2)


def test_a_cleared_memory_knows_no_object_and_repeats_no_id():
    memory, scene = ObjectMemory(), room_with_balls((300, 200))
    identify(memory, scene, 300, 200)
    memory.add_look(look := query_about(scene))
    memory.clear()
    assert not memory.take_look(look)
    assert identify(memory, scene, 300, 200) == 2


def test_the_memory_is_bounded_and_counts_the_looks_that_it_skips():
    memory, query = ObjectMemory(), query_about(texture(32, 32))
    for embedding in np.eye(100, dtype=np.float32):
        box = Box(0, 0, 9, 9)
        memory.identify([GroundedObject("", Source.MASK, box, box, embedding=embedding)], query)
        memory.add_look(replace(query))
    assert [each.id for each in memory.objects] == list(range(100, 36, -1))
    assert (len(memory.waiting_looks), memory.skipped_looks) == (24, 76)


def at_the_wall(name, time_s, text=""):
    frame = images.frame_from_rgb(0, demo_scene.wall())
    x, y = np.divide(demo_scene.WALL_POSITIONS_PX[name], (frame.width_px, frame.height_px))
    return photograph_query(frame, [GazeSample(to_ns(time_s), x, y)], text, QueryBuilder())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Where did I leave my cup?", "I last saw it 3 minutes ago, near the cat."),
        ("Wo ist meine Tasse?", "Zuletzt gesehen vor 3 Minuten, daneben war die Katze."),
        ("Where are my keys?", "I don't remember seeing that."),
    ],
)
def test_a_thing_that_was_looked_at_in_silence_is_found_from_memory(text, expected):
    conversation = Conversation()
    for name, time_s in (("chelsea", 1), ("coffee", 2)):
        conversation.memory.add_look(at_the_wall(name, time_s))
    question = at_the_wall("rocket", 180, text)
    found = answer(question, NoModel(), MethodSettings(), conversation=conversation)
    assert (found.turn, found.text) == (TurnKind.FIND, expected)
    if "keys" in text:
        assert (found.objects, found.views) == ((), ())
    else:
        assert found.frame_stamp_ns == to_ns(2)
        assert holds(found.objects[0].box, *demo_scene.WALL_POSITIONS_PX["coffee"])
        assert images.decode(found.views[0]).shape[1] == 960


def test_gaze_that_wanders_over_a_known_object_needs_no_network(grounder, monkeypatch):
    memory, method = ObjectMemory(), create_method(MethodSettings())
    first = at_the_wall("chelsea", 1)
    (x, y), (referent,) = first.referents[0].points[0], first.referents

    def look_at(x, y):
        memory.add_look(look := replace(first, referents=(replace(referent, points=((x, y),)),)))
        return notice_look(look, memory, grounder, method, not_cancelled)

    cat_id, cat = look_at(x, y)
    monkeypatch.setattr(grounder, "ground", lambda *_: Grounding())
    again_id, again = look_at(x + 0.04, y + 0.04)
    assert (again_id, again.name(), again.box) == (cat_id, "cat", cat.box)
    assert look_at(x, y + 0.3) is None


def test_the_real_bottle_keeps_its_outline_name_and_id_while_the_wearer_walks_up_to_it(data):
    clip = next(each for each in glasses.real_clips(data) if each.name == "tobii3_walking")
    rows = list(glasses.play(clip._replace(period_s=1.5), "foveated", NoModel()))
    assert [row["iou"] >= glasses.MIN_IOU for row in rows] == [True] * 4
    assert [row["name_right"] for row in rows] == [True] * 4
    assert len({row["id"] for row in rows}) == 1


@pytest.mark.parametrize("gaze_px", [(642, 764), (892, 764), (1042, 684), (1122, 764)])
def test_a_bare_table_is_outlined_whole_and_not_named_after_the_bottle_on_it(data, gaze_px):
    clip = next(each for each in glasses.real_clips(data) if each.name == "tobii3_two_bottles")
    question, _ = next(glasses.questions(clip))
    frame = next(iter(recording_queries(clip.recording, [question], clip.builder))).keyframe.frame
    gaze = [GazeSample(to_ns(i / 200), gaze_px[0] / 1920, gaze_px[1] / 1080) for i in range(400)]
    query = photograph_query(frame, gaze, "What is this?", clip.builder)
    (found,) = answer(query, NoModel(), MethodSettings()).objects
    assert found.name in ("table", "")
    assert box_iou(found.box, Box(551, 430, 1462, 1012)) > 0.6


@pytest.mark.parametrize(("time_s", "is_same"), [(5, True), (3, False)])
def test_it_is_still_the_same_object_once_the_wearer_has_walked_up_to_it(data, time_s, is_same):
    walk, conversation = next(glasses.walks(data)), Conversation(can_reply=False)
    start_s = to_s(walk.recording.start_ns)
    words = [said(start_s + 0.5, "What is this?"), said(start_s + time_s, "Is it full?")]
    far, near = (
        answer(query, NoModel(), MethodSettings(), conversation=conversation)
        for query in recording_queries(walk.recording, words, walk.builder)
    )
    assert near.turn is (TurnKind.SAME_OBJECT if is_same else TurnKind.GAZE_MOVED)
    assert (near.objects[0].id == far.objects[0].id) == is_same
    assert box_iou(near.objects[0].box, walk.dwells[time_s // 2].box_at(near.frame_stamp_ns)) > 0.5


class Panning:
    """A camera that pans over the room, whose frames go to a tracker."""

    CUP = PointedObject(7, "this", Box(280, 200, 380, 300), 0.9, (0, 0, 1), name="cup")

    def __init__(self):
        self.tracker, self._count = AttentionTracker(), 0
        self._room, self._camera = (
            np.hstack([ROOM, texture(840, 680, 1)]),
            camera_for(CameraSettings(), 640, 480),
        )

    def pan(self, offsets_px, gaze_px=(0, 0)):
        for offset_px in offsets_px:
            stamp_ns, self._count = to_ns(self._count / 10), self._count + 1
            self.tracker.add_gaze(GazeSample(stamp_ns, gaze_px[0] / 640, gaze_px[1] / 480))
            frame = images.frame_from_rgb(stamp_ns, self._room[:480, offset_px:][:, :640].copy())
            if not stamp_ns:
                self.tracker.add_query(query_about(images.decode(frame.data)))
            attention = self.tracker.add_frame(frame, self._camera)
        return attention


def test_the_object_spoken_about_is_tracked_from_its_frame_lost_and_found_again():
    camera = Panning()
    camera.pan([0, 10, 20])
    camera.tracker.add_spoken_about(Objects(0, "q1", "What is this?", (camera.CUP,)))
    cup = camera.pan(range(30, 110, 10)).spoken_about
    assert (cup.id, cup.name) == (7, "cup")
    assert cup.box == pytest.approx((180, 200, 280, 300), abs=5)
    assert cup.ray[0] == pytest.approx(-0.19, abs=0.02)
    assert camera.pan(range(120, 620, 20)).spoken_about is None
    assert camera.pan([50] * 6).spoken_about.box == pytest.approx((230, 200, 330, 300), abs=5)


def test_an_object_is_looked_at_only_while_gaze_is_on_it():
    camera = Panning()
    camera.pan([0])
    camera.tracker.add_looked_at(Objects(0, "", "", (camera.CUP,)))
    attention = camera.pan([10, 20], gaze_px=(310, 250))
    assert (attention.looked_at.id, attention.spoken_about) == (7, None)
    assert camera.pan([20], gaze_px=(500, 250)).looked_at is None
