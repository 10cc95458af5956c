"""The tf tree, and gaze that a bag gives in another frame than the camera's."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from foreign_bags import camera_info, header, jpeg, message, transform, write_bag
from gaze_core.clock import to_ns
from gaze_core.errors import InputError
from gaze_core.transforms import NoTransformAtStampError, NoTransformError, TransformTree
from gaze_tracker.recordings.source import open_recording
from making import frames

OPTICAL = Rotation.from_quat([-0.5, 0.5, -0.5, 0.5])


def random_links(seed):
    """A tree of six frames. The odd ones move, and have a sample at each of seconds 1 to 3."""
    rng = np.random.default_rng(seed)
    for child in range(1, 6):
        parent = f"f{rng.integers(child)}"
        for second in (1, 2, 3) if child % 2 else (0,):
            pose = rng.normal(size=3), Rotation.from_quat(rng.normal(size=4)).as_quat()
            yield transform(to_ns(second), parent, f"f{child}", *pose), not child % 2


@pytest.mark.parametrize("seed", range(5))
def test_the_tree_agrees_with_tf2(ros, seed):
    tf2_ros = pytest.importorskip("tf2_ros", reason="tf2 is not installed")
    from geometry_msgs.msg import TransformStamped
    from rclpy.serialization import deserialize_message
    from rclpy.time import Time

    from foreign_bags import STORE

    ours, theirs = TransformTree(), tf2_ros.Buffer()
    for link, is_static in random_links(seed):
        ours.add([link], is_static)
        data = bytes(STORE.serialize_cdr(link, link.__msgtype__))
        add = theirs.set_transform_static if is_static else theirs.set_transform
        add(deserialize_message(data, TransformStamped), "test")
    for target, source in np.ndindex(6, 6):
        for stamp_ns in map(to_ns, (1, 1.3, 2.9)):
            names = f"f{target}", f"f{source}"
            matrix = ours.lookup(*names, stamp_ns)
            expected = theirs.lookup_transform(*names, Time(nanoseconds=stamp_ns)).transform
            t, q = expected.translation, expected.rotation
            assert matrix[:3, 3] == pytest.approx([t.x, t.y, t.z], abs=1e-6)
            turn = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()
            assert matrix[:3, :3] == pytest.approx(turn, abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_a_transform_by_way_of_any_frame_is_the_direct_one(seed):
    tree, stamp_ns = TransformTree(), to_ns(1.7)
    for link, is_static in random_links(seed):
        tree.add([link], is_static)
    for between in range(6):
        first = tree.lookup(f"f{between}", "f5", stamp_ns)
        second = tree.lookup("f4", f"f{between}", stamp_ns)
        assert second @ first == pytest.approx(tree.lookup("f4", "f5", stamp_ns))


def test_a_moving_link_is_interpolated_but_never_extrapolated():
    tree = TransformTree()
    tree.add([transform(to_ns(s), "room", "head", (s, 0, 0)) for s in (1, 2)], is_static=False)
    assert tree.lookup("room", "head", to_ns(1.25))[:3, 3] == pytest.approx([1.25, 0, 0])
    with pytest.raises(NoTransformAtStampError, match=r"0\.50 s"):
        tree.lookup("room", "head", to_ns(2.5))
    with pytest.raises(NoTransformError, match="links 'hand' to 'room'"):
        tree.lookup("room", "hand", to_ns(1))


def head_frame_bag(path, with_transforms=True):
    """The head looks ahead, while its camera turns from 10° left of that to 10° right."""
    rows = [("/cam/camera_info", 0, camera_info(0))]
    rows += [("/cam/image", f.stamp_ns, jpeg(f.stamp_ns, f.data)) for f in frames(1, 3, 1)]
    for stamp_ns in map(to_ns, (1, 1.5, 2, 9)):
        ahead = message("Vector3Stamped", header(stamp_ns, "head"), message("Vector3", 1.0, 0, 0))
        rows.append(("/eyes", stamp_ns, ahead))
    if with_transforms:
        fixed = transform(0, "mount", "camera", quaternion=OPTICAL.as_quat())
        rows.append(("/tf_static", 0, message("TFMessage", [fixed])))
        for stamp_ns, turn_deg in ((to_ns(1), 10), (to_ns(2), -10)):
            turn = Rotation.from_euler("z", turn_deg, degrees=True).as_quat()
            moving = transform(stamp_ns, "head", "mount", quaternion=turn)
            rows.append(("/tf", stamp_ns, message("TFMessage", [moving])))
    return {"recording": str(write_bag(path / "bag", rows)), "gaze_topic": "/eyes"}


def test_a_bags_gaze_in_a_head_frame_follows_its_tf_and_is_lost_where_that_ends(tmp_path):
    recording = open_recording(head_frame_bag(tmp_path))
    *followed, too_late = recording.gaze()
    shift_px = 300 * np.tan(np.radians(10))
    expected_px = [160 + shift_px, 160, 160 - shift_px]
    assert [sample.x * 320 for sample in followed] == pytest.approx(expected_px, abs=0.51)
    assert not too_late.valid
    assert recording.camera.frame_id == "camera"


def test_gaze_in_a_frame_with_no_transform_is_refused_unless_its_axes_are_given(tmp_path, capsys):
    settings = head_frame_bag(tmp_path, with_transforms=False)
    with pytest.raises(InputError, match=r"links 'head' to 'camera'.*--gaze-axes"):
        open_recording(settings)
    sample = next(open_recording(settings | {"gaze_axes": "ros"}).gaze())
    assert (sample.x, sample.y) == pytest.approx((0.5, 0.5), abs=0.01)
    assert "taken to be in the camera's frame" in capsys.readouterr().err
