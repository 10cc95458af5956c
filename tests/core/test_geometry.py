"""Heatmaps, regions and the camera model."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaze_core.camera import Camera, camera_for
from gaze_core.heatmap import gaze_heatmap, gaze_regions, support_box
from gaze_core.records import GazeSample
from gaze_core.settings.geometry import CameraSettings, RegionSettings
from making import holds, stare

CAMERA = camera_for(CameraSettings(), 1600, 1200)
fractions = st.floats(0, 1)
point_lists = st.lists(st.tuples(fractions, fractions), min_size=1, max_size=20)


@given(
    point_lists, st.floats(0.01, 1), st.integers(1, 4000), st.integers(1, 4000), st.floats(0.1, 45)
)
def test_a_region_is_inside_the_frame_and_contains_at_least_rho_of_the_gaze(
    points, rho, width, height, sigma
):
    camera, settings = (
        camera_for(CameraSettings(), width, height),
        RegionSettings(rho=rho, sigma_deg=sigma),
    )
    heatmap = gaze_heatmap([GazeSample(0, x, y) for x, y in points], camera, settings)
    (box,) = gaze_regions(heatmap, camera, settings)
    assert heatmap.sum() == pytest.approx(1, abs=1e-4)
    assert 0 <= box.x0 < box.x1 <= width
    assert 0 <= box.y0 < box.y1 <= height
    rows, columns = heatmap.shape
    inside = heatmap[
        box.y0 * rows // height : math.ceil(box.y1 * rows / height),
        box.x0 * columns // width : math.ceil(box.x1 * columns / width),
    ]
    assert inside.sum() >= rho - 1e-4


@pytest.mark.parametrize("rho", [0.1, 0.5, 0.9])
def test_one_gaze_point_gives_a_region_of_the_gaussians_theoretical_diameter(rho):
    heatmap = gaze_heatmap([GazeSample(0, 0.5, 0.5)], CAMERA, RegionSettings(sigma_deg=5))
    box = support_box(heatmap, rho, 1600, 1200)
    diameter = 2 * CAMERA.span_px(5) * math.sqrt(-2 * math.log(1 - rho))
    assert (box.x1 - box.x0, box.y1 - box.y0) == pytest.approx((diameter, diameter), abs=15)


def test_question_about_the_cup_survives_a_glance_at_the_door():
    gaze = stare(0, 1, 0.2, 0.7) + stare(1, 1.2, 0.9, 0.1)
    (box,) = gaze_regions(gaze_heatmap(gaze, CAMERA, RegionSettings()), CAMERA, RegionSettings())
    assert holds(box, 320, 840)
    assert not holds(box, 1440, 120)


def test_a_region_in_a_corner_keeps_its_minimum_size():
    settings = RegionSettings(min_region_fraction=0.25)
    heatmap = gaze_heatmap([GazeSample(0, 1, 0)], CAMERA, settings)
    assert gaze_regions(heatmap, CAMERA, settings) == ((1200, 0, 1600, 300),)


def test_blinks_nan_and_gaze_off_the_frame_give_no_region():
    gaze = [GazeSample(0, 0.5, 0.5, False), GazeSample(1, math.nan, 0.5), GazeSample(2, 1.2, 0.5)]
    assert (
        gaze_regions(gaze_heatmap(gaze, CAMERA, RegionSettings()), CAMERA, RegionSettings()) == ()
    )


@given(st.floats(-0.7, 0.7), st.floats(-0.5, 0.5), st.booleans())
def test_rays_undo_the_lens_distortion(x, y, fisheye):
    ray, zeros = np.array([[[x, y, 1.0]]]), np.zeros(3)
    distortion = (0.05, -0.01, 0.002, 0.0) if fisheye else (-0.13, 0.11, 0, 0, 0, 0.17, 0.05, 0.026)
    model = "equidistant" if fisheye else "rational_polynomial"
    camera = Camera(1600, 1200, 890, 889, 817, 613, distortion, model)
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    pixel, _ = project(ray, zeros, zeros, camera.matrix, np.array(distortion))
    point = pixel.ravel() / (1600, 1200)
    expected = ray.ravel() / np.linalg.norm(ray)
    assert camera.rays(point)[0] == pytest.approx(expected, abs=1e-5)
    assert camera.resized(800, 600).rays(point)[0] == pytest.approx(expected, abs=1e-5)


def test_an_uncalibrated_camera_has_the_configured_field_of_view():
    left, right = camera_for(CameraSettings(90), 640, 480, Camera(640, 480)).rays(
        [(0, 0.5), (1, 0.5)]
    )
    assert math.degrees(math.acos(left @ right)) == pytest.approx(90)
