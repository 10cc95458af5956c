"""A bag whose recorder was killed is recovered, and loses only its last messages."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcap.reader import make_reader

from askgaze.bringup.interfaces import interfaces_source
from gaze_core import topics
from gaze_core.errors import InputError
from gaze_tracker.recordings import bag_writer
from gaze_tracker.recordings.bag_reader import BagRecording
from gaze_tracker.recordings.bag_writer import BagWriter, load_typestore
from making import frames

STORE = load_typestore(interfaces_source())
FRAMES = frames(0, 3, 4)


def record(path, scene_frames, append=False):
    """Write frames as the recorder does, with a flush four times a second. Return the open bag."""
    types = {name.split("/")[-1]: message_class for name, message_class in STORE.types.items()}
    bag = BagWriter(path, [("/frames", topics.FRAMES), ("/gaze", topics.GAZE)], STORE, append)
    for frame in scene_frames:
        header = types["Header"](types["Time"](*divmod(frame.stamp_ns, 10**9)), "")
        message = types["CompressedImage"](header, "jpeg", np.frombuffer(frame.data, np.uint8))
        bag.write(
            topics.FRAMES, frame.stamp_ns, bytes(STORE.serialize_cdr(message, topics.FRAMES.type))
        )
        bag.flush()
    return bag


@pytest.fixture(scope="module", autouse=True)
def small_disk_reserve():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bag_writer, "_RESERVE_BYTES", 1000)
        yield


@pytest.fixture(scope="module")
def killed_bag(tmp_path_factory):
    """A copy of a bag in the middle of its recording."""
    folder = tmp_path_factory.mktemp("bags")
    bag = record(folder / "live", FRAMES)
    with pytest.raises(InputError, match="still being recorded"):
        BagRecording(folder / "live")
    shutil.copytree(folder / "live", folder / "killed")
    bag.close()
    assert list(BagRecording(folder / "live").frames()) == FRAMES
    return folder / "killed"


@given(st.floats(0, 1), st.sampled_from([0, 4096]))
def test_a_bag_cut_at_any_byte_opens_with_all_but_its_last_half_second(
    killed_bag, tmp_path_factory, share, zero_bytes
):
    copy = shutil.copytree(killed_bag, tmp_path_factory.mktemp("cut") / "bag")
    (file,) = copy.glob("*.mcap")
    truncated = file.read_bytes()[: round(share * file.stat().st_size)]
    file.write_bytes(truncated + bytes(zero_bytes))
    if (written := truncated.count(FRAMES[0].data)) < 2:
        record(copy, FRAMES, append=True).close()
        assert list(BagRecording(copy).frames())[-12:] == FRAMES
    else:
        recovered = list(BagRecording(copy).frames())
        assert recovered == FRAMES[: len(recovered)]
        assert len(recovered) >= written - 2
        with file.open("rb") as stream:
            assert len(list(make_reader(stream).iter_messages())) == len(recovered)


def test_a_restarted_recorder_adds_to_its_bag(killed_bag, tmp_path):
    later = frames(5, 6, 4)
    bag = record(shutil.copytree(killed_bag, tmp_path / "bag"), later, append=True)
    bag.close()
    assert list(BagRecording(tmp_path / "bag").frames()) == FRAMES[:-1] + later


def test_the_recorder_does_not_load_the_video_library():
    script = "import sys, gaze_tracker.recordings.bag_writer; print('av' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
