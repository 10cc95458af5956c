"""Gaze messages from other ROS drivers, in each unit and axis convention."""

import math
from types import SimpleNamespace as Message

import pytest

from gaze_core.camera import Camera
from gaze_core.errors import InputError
from gaze_tracker.external_gaze import GazeConverter
from gaze_tracker.recordings.settings import ExternalGazeSettings

CAMERA = Camera(1000, 500, 500, 500, 500, 250)
HEADER = Message(stamp=Message(sec=1, nanosec=2), frame_id="")


def xyz(x, y, z=0.0, **other_fields):
    return Message(x=x, y=y, z=z, **other_fields)


@pytest.mark.parametrize(
    ("settings", "content"),
    [
        ({"gaze_point": "px"}, {"point": xyz(750, 125)}),
        ({"gaze_point": "fraction"}, {"point": xyz(0.75, 0.25)}),
        ({"gaze_point": "metres", "gaze_axes": "optical"}, {"point": xyz(1, -0.5, 2)}),
        ({"gaze_axes": "ros"}, {"vector": xyz(4, -2, 1)}),
        ({"gaze_axes": "unity"}, {"vector": xyz(2, 1, 4)}),
        ({"gaze_axes": "openxr"}, {"vector": xyz(2, 1, -4)}),
        (
            {"gaze_axes": "openxr", "gaze_depth_m": 8**0.5},
            {
                "pose": Message(
                    position=xyz(-1, 0.5), orientation=xyz(0, -math.tan(math.pi / 8), w=1)
                )
            },
        ),
    ],
)
def test_gaze_up_and_to_the_right_gives_the_same_image_point_in_every_convention(settings, content):
    sample = GazeConverter(ExternalGazeSettings(**settings)).sample(
        Message(header=HEADER, **content), CAMERA
    )
    assert (sample.x, sample.y) == pytest.approx((0.75, 0.25))
    assert sample.stamp_ns == 10**9 + 2


@pytest.mark.parametrize("vector", [xyz(0, 0), xyz(0, 0, -1), xyz(math.nan, 0, 1)])
def test_a_direction_that_misses_the_image_plane_is_invalid(vector):
    converter = GazeConverter(ExternalGazeSettings(gaze_axes="optical"))
    assert not converter.sample(Message(header=HEADER, vector=vector), CAMERA).valid


@pytest.mark.parametrize(
    ("field", "camera", "flag"),
    [
        ("point", CAMERA, "--gaze-point"),
        ("vector", CAMERA, "--gaze-axes"),
        ("vector", None, "--camera-info-topic"),
    ],
)
def test_ambiguous_gaze_is_refused_and_the_error_names_the_flag_to_give(field, camera, flag):
    with pytest.raises(InputError, match=flag):
        GazeConverter(ExternalGazeSettings()).sample(
            Message(header=HEADER, **{field: xyz(0, 0, 1)}), camera
        )
