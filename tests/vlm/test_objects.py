"""The objects that a robot gets: ids, rays, places, runners-up and depth."""

import json
import struct

import cv2
import numpy as np
import pytest
import torch

from benchmarks.glasses import read_scene
from gaze_core import images
from gaze_core.camera import Camera
from gaze_core.clock import to_ns
from gaze_core.depth_images import decode_depth
from gaze_core.errors import InputError
from gaze_core.records import Box, Depth, GazeSample, Status
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.answerer import answer
from gaze_vlm.dialogue import Conversation
from gaze_vlm.grounding.candidates import group_outlines
from gaze_vlm.grounding.tracking import find_shift_px
from gaze_vlm.models.interface import NoModel
from gaze_vlm.settings import MethodSettings
from gaze_vlm.startup import AnswerSettings, check_settings
from making import holds, query_about, run, said, stare, texture

RED = (210, 30, 30)


def balls(*placed, wall=None):
    """Each ball is its centre in pixels and its colour."""
    pixels = texture() // 4 + 140 if wall is None else wall.copy()
    for centre, colour in placed:
        cv2.circle(pixels, centre, 40, colour, -1)
    return pixels


def test_an_object_has_a_tight_box_a_mask_and_a_ray():
    query = query_about(balls(((480, 240), RED)), 0.75, 0.5, "Pick this up.", fov_deg=90)
    (ball,) = answer(query, NoModel(), MethodSettings()).objects
    assert (ball.id, ball.word, ball.is_place, ball.point_m) == (1, "this", False, ())
    assert list(ball.box) == pytest.approx([440, 200, 520, 280], abs=8)
    assert ball.confidence > 0.5
    assert ball.ray == pytest.approx(np.array([0.5, 0, 1]) / np.hypot(0.5, 1), abs=0.02)
    mask = images.decode(ball.mask_png)[..., 0] > 0
    assert mask.shape == (ball.box.y1 - ball.box.y0, ball.box.x1 - ball.box.x0)
    assert mask.mean() == pytest.approx(np.pi / 4, abs=0.08)


@pytest.mark.parametrize("text", ["Put that down right over there.", "Move it a bit over there."])
def test_put_that_there_gives_the_object_and_then_the_place(text):
    frame = images.frame_from_rgb(0, balls(((160, 240), RED)))
    gaze = stare(0, 1.1, 0.25, 0.5) + stare(1.1, 1.8, 0.8, 0.75)
    query = QueryBuilder().build("q1", said(0, text), [frame], gaze)
    thing, place = answer(query, NoModel(), MethodSettings()).objects
    assert list(thing.box) == pytest.approx([120, 200, 200, 280], abs=12)
    assert not thing.is_place
    assert (place.word, place.is_place, place.mask_png) == ("there", True, b"")
    assert place.box == pytest.approx((512, 360, 512, 360), abs=2)


def test_objects_come_before_the_models_first_token_even_if_it_sees_the_whole_frame(smolvlm):
    events, query = [], query_about(balls(((160, 240), RED)), 0.25, 0.5, "What's next to this?")
    outcome = answer(
        query, smolvlm, MethodSettings(max_new_tokens=1),
        on_objects=events.append, on_token=lambda: events.append("token"),
    )  # fmt: skip
    assert outcome.method == "full"
    assert events[0].objects == outcome.objects
    assert events[1:] == ["token"]
    assert holds(outcome.objects[0].box, 160, 240)


def test_outlines_of_one_object_add_up_and_the_others_are_runners_up():
    masks = torch.zeros(4, 64, 64)
    masks[0, :10, :10] = masks[1, :10, :11] = masks[2, 40:, 40:] = masks[3, :30, :30] = 1
    first, whole, others = group_outlines(masks, torch.tensor([0.35, 0.3, 0.2, 0.15]))
    assert first.group.sum() == pytest.approx(0.65)
    assert [each.group.sum().item() for each in others] == pytest.approx([0.2, 0.15])
    assert (others[0].mask > 0).sum() == 24 * 24
    assert (whole.mask > 0).sum() == 30 * 30


def test_a_speck_far_from_an_object_is_no_part_of_it():
    masks = torch.zeros(1, 64, 64)
    masks[0, :10, :10] = masks[0, 20:30, :5] = masks[0, 60:62, 60:62] = 1
    assert (group_outlines(masks, torch.ones(1)).first.mask > 0).sum() == 150


@pytest.mark.parametrize(("late_s", "has_point"), [(0.1, True), (0.5, False)])
def test_depth_under_the_mask_gives_the_3d_point(late_s, has_point):
    pixels, conversation = balls(((480, 240), RED)), Conversation()
    millimetres = np.where(pixels[..., 1] == RED[1], 1500, 4000).astype("<u2")
    millimetres[::3] = 0  # The sensor has holes.
    metres = decode_depth(millimetres.tobytes(), "16UC1", 640, 480, 1280, False)
    conversation.depth.add(Depth(to_ns(late_s), metres))
    query = query_about(pixels, 0.75, 0.5, "Pick this up.", fov_deg=90)
    (ball,) = answer(query, NoModel(), MethodSettings(), conversation=conversation).objects
    assert ball.point_m == (pytest.approx((0.75, 0, 1.5), abs=0.03) if has_point else ())


def test_3d_points_lie_on_the_real_objects_of_a_depth_cameras_scene(data):
    folder = data / "rgbd" / "arc2017"
    scene = np.load(folder / "data.npz")
    fx, _, cx, _, fy, cy = json.loads((folder / "camera_info.json").read_text())["K"][:6]
    camera, frame = Camera(640, 480, fx, fy, cx, cy), images.frame_from_rgb(0, scene["rgb"])
    conversation, distances_m = Conversation(can_reply=False), []
    conversation.depth.add(
        Depth(0, decode_depth(scene["depth"].tobytes(), "32FC1", 640, 480, 2560, False))
    )
    for mask in scene["masks"].astype(np.uint8):
        y, x = np.unravel_index(cv2.distanceTransform(mask, cv2.DIST_L2, 3).argmax(), mask.shape)
        gaze = [GazeSample(0, x / 640, y / 480)]
        query = QueryBuilder().build("q", said(0, "What is this?"), [frame], gaze, camera)
        (found,) = answer(query, NoModel(), MethodSettings(), conversation=conversation).objects
        rows, columns = np.nonzero(mask & (scene["depth"] > 0))
        z = scene["depth"][rows, columns]
        surface_m = np.c_[(columns - cx) / fx * z, (rows - cy) / fy * z, z]
        distances_m.append(np.linalg.norm(surface_m - found.point_m, axis=1).min())
    # For one that is partly hidden, the outline is of what lies on it.
    assert sum(each < 0.02 for each in distances_m) >= 7


def test_3d_points_of_things_on_a_real_table_are_near_the_points_looked_at(data):
    scene, conversation = read_scene(data / "rgbd" / "uoc", "000000"), Conversation(can_reply=False)
    conversation.depth.add(Depth(0, scene.depth_m))
    frame = images.frame_from_rgb(0, scene.pixels)
    for x, y in ((204, 192), (310, 250), (500, 240), (72, 310)):  # Two mugs, a box and a can.
        query = QueryBuilder().build(
            "q", said(0, "What is this?"), [frame], [GazeSample(0, x / 640, y / 480)], scene.camera
        )
        (found,) = answer(query, NoModel(), MethodSettings(), conversation=conversation).objects
        (ray,) = scene.camera.rays(np.array([[x / 640, y / 480]]))
        assert found.point_m == pytest.approx(ray / ray[2] * scene.depth_m[y, x], abs=0.06)


def test_depth_may_be_big_endian_floats_in_padded_rows():
    data = struct.pack(">6f", 1, 2, 9, 3, 4, 9)
    assert decode_depth(data, "32FC1", 2, 2, 12, True).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(("encoding", "cause"), [("rgb8", "rgb8"), ("32FC1", "does not fit")])
def test_a_bad_depth_image_is_refused(encoding, cause):
    with pytest.raises(InputError, match=cause):
        decode_depth(bytes(8), encoding, 2, 2, 8, False)


def test_ask_without_a_model_gives_the_objects_and_no_text(tmp_path, capfd):
    (photograph := tmp_path / "ball.png").write_bytes(images.to_png(balls(((160, 240), RED))))
    command = (
        "ask",
        photograph,
        "--gaze",
        "160,240",
        "--question",
        "What is that?",
        "--model",
        "none",
    )
    row = json.loads(run(capfd, *command, "--json")[1])
    assert (row["status"], row["answer"], row["model"]) == (Status.ANSWERED, "", "none")
    assert [holds(each["box"], 160, 240) for each in row["objects"]] == [True]
    assert 'A: object 1 ("that") in [' in run(capfd, *command)[1]


def test_no_model_is_refused_for_a_method_that_finds_no_objects():
    with pytest.raises(InputError, match="roi finds no objects"):
        check_settings(AnswerSettings.pick({"model": "none", "method": "roi"}))


def test_a_detailed_object_is_found_again_after_the_head_has_tilted_but_not_in_another_scene():
    def scene(seed):
        return 255 * (texture(seed=seed) > 128).astype(np.uint8)

    tilt = cv2.getRotationMatrix2D((320, 240), 2, 1) + np.array([[0, 0, 40], [0, 0, 0]])
    before, tilted, other = (
        images.frame_from_rgb(0, pixels)
        for pixels in (scene(0), cv2.warpAffine(scene(0), tilt, (640, 480)), scene(1))
    )
    box = Box(220, 160, 420, 320)
    assert find_shift_px(box, before, tilted) == pytest.approx((40, 0), abs=6)
    assert find_shift_px(box, before, other) is None
