"""From gaze and outlines to looks, objects and their tables."""

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tables import agreement, real_truths
from gaze_core.camera import camera_for
from gaze_core.clock import to_ns, to_s
from gaze_core.errors import InputError
from gaze_core.records import GazeSample
from gaze_core.settings.geometry import CameraSettings
from gaze_lab.looks.analysis import NO_OBJECT, NO_VIDEO, Analysis, Interval, SeenObject
from gaze_lab.looks.assembly import Plan
from gaze_lab.looks.edits import apply_edits
from gaze_lab.looks.gaze_assignment import Candidate, assign_gaze
from gaze_lab.looks.identity import Identities
from gaze_lab.looks.naming import Evidence, name_groups
from gaze_lab.looks.scene_flow import SceneFlow
from gaze_lab.looks.tables import find_looks, make_tables
from gaze_lab.looks.tracklets import APART, SAME_PLACE
from gaze_lab.offline import recording_queries
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.pictures import Picture
from gaze_tracker.recordings.source import open_recording
from gaze_tracker.settings import FixationSettings
from gaze_tracker.sync.synchronizer import Synchronizer
from gaze_vlm.grounding.objects import CatalogMatch
from making import asked, feed, run, stare, texture
from replays import CAT, CUP, table, write_wall

CAMERA = camera_for(CameraSettings(), 1600, 1200)
OBJECTS = [SeenObject(1, "cup"), SeenObject(2, "pen")]


def analysis_of(intervals, losses=(), duration_s=10):
    return Analysis(
        "r", duration_s, None, [], [Interval(*o, 0.9) for o in intervals], losses, OBJECTS
    )


def spans(max_size):
    edges = st.lists(st.integers(0, 100), unique=True, max_size=2 * max_size).map(sorted)
    return edges.map(lambda o: [(a / 10, b / 10) for a, b in zip(o[::2], o[1::2], strict=False)])


@given(spans(12), spans(6), st.randoms())
def test_every_second_is_accounted_for_once(intervals, losses, random):
    things = [1, 2, NO_OBJECT, NO_VIDEO]
    analysis = analysis_of([(*span, random.choice(things)) for span in intervals], losses)
    edges_s = [edge for look in find_looks(analysis) for edge in look[:2]]
    assert edges_s == sorted(edges_s)
    objects = make_tables(analysis, find_looks(analysis), {})["objects"]
    assert sum(row["dwell_s"] for row in objects) == pytest.approx(10)


def test_a_blink_is_part_of_a_look_but_a_longer_loss_ends_it():
    analysis = analysis_of([(0, 1, 1), (1.3, 2, 1), (4, 5, 1)], [(1, 1.3), (2, 4)])
    looks = [(look.start_s, look.end_s, look.kind) for look in find_looks(analysis)]
    assert looks == [(0, 2, "object"), (2, 4, "lost"), (4, 5, "object")]


@given(st.integers(0, 1000), st.sampled_from([0.1, 0.5, 1.5]), st.sampled_from([30, 200]))
def test_segments_never_overlap_and_each_belongs_to_one_part(seed, noise_deg, rate_hz):
    rng = np.random.default_rng(seed)
    points = rng.uniform(0.2, 0.8, (4, 2)).repeat(rate_hz // 2, 0)
    points += rng.normal(0, noise_deg / 100, points.shape)
    gaze = [
        GazeSample(to_ns(29 + n / rate_hz + 20 * (n > rate_hz)), x, y, rng.random() > 0.05)
        for n, (x, y) in enumerate(points)
    ]
    plan = Plan.of(gaze, 0, CAMERA, FixationSettings())
    edges_s = [edge for segment in plan.segments for edge in segment[:2]]
    assert edges_s == sorted(edges_s)
    assert [segment for part in plan.parts() for segment in part.segments] == plan.segments


def test_gaze_too_noisy_for_fixations_is_still_segmented():
    points = np.random.default_rng(0).normal(0.5, 0.005, (400, 2))
    gaze = [GazeSample(to_ns(n / 200), *point) for n, point in enumerate(points)]
    plan = Plan.of(gaze, 0, CAMERA, FixationSettings())
    assert sum(each.end_s - each.start_s for each in plan.fixations) < 0.5
    assert sum(each.end_s - each.start_s for each in plan.segments) > 1.6


def test_a_box_is_carried_both_ways_until_it_leaves_the_picture():
    wall, flow = texture(640, 240), SceneFlow()
    for left in range(0, 300, 10):
        flow.add(wall[:, left : left + 320])
    boxes = flow.carry(np.array([85.0, 100, 125, 140]), 5)
    assert sorted(boxes) == list(range(16))
    assert boxes[0] == pytest.approx([135, 100, 175, 140], abs=1)
    assert boxes[12] == pytest.approx([15, 100, 55, 140], abs=1.5)


def test_twins_seen_side_by_side_stay_apart_and_one_place_joins_unlike_views():
    cup, its_side = np.array([1.0, 0]), np.array([0.7, 0.71])
    identities = Identities()
    identities.add([cup, cup], [(0, 1, APART)])
    identities.add([its_side, -cup], [(1, 2, SAME_PLACE)])
    assert [identities.group_of(number) for number in range(4)] == [0, 1, 1, 3]


def test_what_only_resembles_the_catalogs_object_beside_it_is_other():
    def seen(is_sure):
        return [Evidence(0.9, {}, CatalogMatch("cola", is_sure), "")]

    groups = {0: seen(True), 1: seen(False), 2: seen(False)}
    objects, ids = name_groups(groups, ["milk", "cola"], lambda *pair: {*pair} == {0, 1})
    assert [each.name for each in objects] == ["cola", "milk", "other"]
    assert ids == {0: 1, 1: 3, 2: 1}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"edit": "rename", "object_id": 1, "name": " "}, "from 1 to 100 characters"),
        ({"edit": "rename", "object_id": 7, "name": "mug"}, "merged into another"),
        ({"edit": "merge", "object_id": 1, "into": 1}, "another object"),
        ({"edit": "assign", "start_s": 8, "end_s": 9, "object_id": 2}, "no look at that time"),
    ],
)
def test_a_bad_edit_says_why(edit, message):
    with pytest.raises(InputError, match=message):
        apply_edits(analysis_of([(0, 1, 1)]), [edit])


@pytest.mark.parametrize(("suffix", "options"), [("mp4", "bf=3"), ("mkv", "bf=0"), ("mts", "bf=2")])
def test_a_video_read_from_its_middle_gives_the_same_frames(tmp_path, capfd, suffix, options):
    wall, video = texture(400, 48), tmp_path / f"scene.{suffix}"
    with av.open(str(video), "w") as container:
        stream = container.add_stream("libx264", 30, {"g": "20", **dict([options.split("=")])})
        stream.codec_context.width, stream.codec_context.height = 64, 48
        for left in range(300):
            frame = av.VideoFrame.from_ndarray(wall[:, left : left + 64].copy(), "rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    (tmp_path / "gaze.csv").write_text("time_s,x_px,y_px\n0,30,20\n1,30,20\n")
    assert run(capfd, "convert", tmp_path, "--out", tmp_path / "bag")[0] == 0
    for values in (
        {"recording": str(video), "gaze": str(tmp_path / "gaze.csv")},
        {"recording": str(tmp_path / "bag")},
    ):
        recording = open_recording(values)
        frames = list(recording.frames())
        for from_ns in map(to_ns, (0.3, 1.5, 5.01, 9.9, 11)):
            later = [picture.frame() for picture in recording.pictures(from_ns)]
            assert later == [frame for frame in frames if frame.stamp_ns >= from_ns]


def test_a_late_question_reads_few_frames_and_gets_the_graphs_query(tmp_path, monkeypatch):
    recording = open_recording(
        {"recording": str(write_wall(tmp_path / "r", [(7, CAT), (7, CUP)] * 4))}
    )
    questions, builder = [asked(1, 2), asked(53, 54)], QueryBuilder()
    records = sorted([*recording.frames(), *recording.gaze()], key=lambda each: each.stamp_ns)
    (synchronizer := Synchronizer(builder)).camera = recording.camera
    expected = feed(synchronizer, [*questions, *records])

    converted, convert = [], Picture.frame
    monkeypatch.setattr(Picture, "frame", lambda o: converted.append(o.stamp_ns) or convert(o))
    for query, live in zip(recording_queries(recording, questions, builder), expected, strict=True):
        assert query.scene_view == live.scene_view
        assert query.keyframe.frame == live.keyframe.frame
        assert query.referents == live.referents
    assert [ns for ns in converted if 4 < to_s(ns) < 39] == []


def test_a_recording_with_one_long_stare_is_one_fixation_in_many_segments():
    plan = Plan.of(stare(0, 70, 0.5, 0.5, 50), 0, CAMERA, FixationSettings())
    assert len(plan.fixations) == 1
    assert [part.span_s[0] for part in plan.parts()] == [0, 30, 60]
    assert {segment.group for segment in plan.segments} == {0}


def test_two_real_bottles_are_two_objects_and_the_table_between_them_is_none(data, tmp_path, capfd):
    flags = "--offline", "--utterances", "none", "--fov-deg", 95, "--out", tmp_path
    assert run(capfd, "replay", data / "recordings" / "tobii3_two_bottles", *flags)[0] == 0
    rows = [row for row in table(tmp_path, "looks") if row["object_id"]]
    looks = [(float(row["start_s"]), float(row["end_s"]), int(row["object_id"])) for row in rows]
    times = agreement(real_truths(data)["tobii3_two_bottles"][0], looks)
    assert times["right_s"] > 0.9 * times["labelled_s"]
    assert {row["name"].split()[-1] for row in rows} == {"bottle"}
    assert len({row["object_id"] for row in rows}) == 2


def box_from(gaze_x, left, right, half_height=2):
    corners = [(left, -1), (right, -1), (right, 1), (left, 1)]
    return Candidate(np.float32(np.multiply(corners, (1, half_height)) - (gaze_x, 0)), 0.9)


def test_gaze_on_a_pen_goes_to_it_and_not_to_an_outline_of_it_with_the_table():
    candidates = {"with the table": box_from(0, -9, 3, 8), "pen": box_from(0, -0.5, 0.5)}
    assert assign_gaze([candidates, {}], [0.4, 0.4]) == ["pen", None]


def test_a_calibration_offset_does_not_give_a_cans_dwell_to_its_neighbour():
    def row(x):
        return {"can": box_from(x, 0, 3), "bottle": box_from(x, 3, 6)}

    # All gaze is 1.5° too far right, as that beyond the bottle shows.
    seen = [row(x) for x in (3.3, *[2.2, 5.2, 6.8, 7] * 5)]
    assert assign_gaze(seen, [0.4] * len(seen))[0] == "can"
    assert assign_gaze(seen[:1], [0.4]) == ["bottle"]
