"""Vendors' recordings: real ones where we have them, and others laid out as their vendors say."""

import csv
import gzip
import json
import shutil

import msgpack
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gaze_core import images
from gaze_core.clock import to_s
from gaze_core.errors import InputError
from gaze_lab.datasets.recording_folder import find_recordings
from gaze_lab.offline import recording_queries
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.recordings.media_writers import write_video
from gaze_tracker.recordings.source import open_recording
from gaze_tracker.recordings.vendors import pupil_cloud, pupil_core, tobii2, tobii3
from making import asked, quadrants, run

START_NS = 1_700_000_000_000_000_000
LENS = [[500.0, 0, 160], [0, 500, 120], [0, 0, 1]]
FRAME_S, GAZE_S = np.arange(10) / 10, np.arange(50) / 50
PLACES = [(0.25, 0.25), (0.75, 0.25)]
"""The first second's gaze is on the red, and the next's on the green."""


def opened(path):
    return open_recording({"recording": str(path)})


def video(path, seconds=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(path, [quadrants()] * 10 * seconds, 10)


def zipped(path, lines):
    path.write_bytes(gzip.compress("".join(json.dumps(each) + "\n" for each in lines).encode()))


def stamps_ns(part, times_s):
    return START_NS + ((part + times_s) * 1e9).astype("<i8")


def save_invisible(folder):
    for part, name in enumerate(["ps9", "ps10"]):
        video(folder / f"PI world v1 {name}.mp4")
        stamps_ns(part, FRAME_S).tofile(folder / f"PI world v1 {name}.time")
        stamps_ns(part, GAZE_S).tofile(folder / f"gaze {name}.time")
        np.tile(np.multiply(PLACES[part], (1088, 1080)), 50).astype("<f4").tofile(
            folder / f"gaze {name}.raw"
        )
    lens = np.array([*np.ravel(LENS), *[0] * 8], "<f8")
    (folder / "calibration.bin").write_bytes(b"abcde" + lens.tobytes())


def save_cloud(folder):
    video(folder / "scene.mp4", 2)
    (folder / "info.json").write_text('{"module_serial_number": "1"}')
    lens = {"camera_matrix": LENS, "distortion_coefficients": [[0] * 8]}
    (folder / "scene_camera.json").write_text(json.dumps(lens))
    frames = [f"a,{ns}\n" for part in (0, 1) for ns in stamps_ns(part, FRAME_S)]
    (folder / "world_timestamps.csv").write_text("section id,timestamp [ns]\n" + "".join(frames))
    rows = [
        f"{ns},{x * 1600},{y * 1200},1.0,\n"
        for part, (x, y) in enumerate(PLACES)
        for ns in stamps_ns(part, GAZE_S)
    ]
    header = "timestamp [ns],gaze x [px],gaze y [px],worn,blink id\n"
    (folder / "gaze.csv").write_text(header + "".join(rows))


def save_core(folder):
    video(folder / "world.mp4", 2)
    np.save(folder / "world_timestamps.npy", np.arange(20) / 10 - 300)
    lens = {"camera_matrix": LENS, "dist_coefs": [[0] * 5], "cam_type": "radial"}
    (folder / "world.intrinsics").write_bytes(msgpack.packb({"(320, 240)": lens}))
    data = [
        {"timestamp": float(part + t - 300), "norm_pos": [x, 1 - y], "confidence": 0.9}
        for part, (x, y) in enumerate(PLACES)
        for t in GAZE_S
    ]
    packed = (msgpack.packb(("gaze.3d.01.", msgpack.packb(each))) for each in data)
    (folder / "gaze.pldata").write_bytes(b"".join(packed))


def save_tobii2(folder):
    for part, place in enumerate(PLACES):
        video(segment := folder / "segments" / str(part + 1) / "fullstream.mp4")
        zero_us = 900_000_000 + part * 10**6
        lines = [{"ts": zero_us + int(t * 1e6), "s": 0, "gp": place} for t in GAZE_S]
        sync = {"ts": zero_us + 400_000, "s": 0, "vts": 400_000}
        zipped(segment.with_name("livedata.json.gz"), [*lines, sync])


def save_tobii3(folder):
    video(folder / "scenevideo.mp4", 2)
    lens = {
        "focal-length": [500, 500], "principal-point": [160, 120], "resolution": [320, 240],
        "radial-distortion": [0, 0, 0], "tangential-distortion": [0, 0],
    }  # fmt: skip
    (folder / "recording.g3").write_text(json.dumps({"scenecamera": {"camera-calibration": lens}}))
    lines = [
        {"type": "gaze", "timestamp": part + t, "data": {"gaze2d": place}}
        for part, place in enumerate(PLACES)
        for t in GAZE_S
    ]
    zipped(folder / "gazedata.gz", lines)


@pytest.fixture(
    scope="module", params=[save_invisible, save_cloud, save_core, save_tobii2, save_tobii3]
)
def folder(request, tmp_path_factory):
    request.param(path := tmp_path_factory.mktemp("study") / "wearer")
    return path


def test_its_parts_join_on_one_clock_with_gaze_on_what_was_looked_at(folder):
    recording = opened(folder)
    zero_s = to_s(recording.start_ns)
    times_s = [to_s(each.stamp_ns - recording.start_ns) for each in recording.frames()]
    assert times_s == pytest.approx(np.arange(20) / 10, abs=1e-6)
    questions = [asked(zero_s + part + 0.2, zero_s + part + 0.8) for part in (0, 1)]
    queries = recording_queries(recording, questions, QueryBuilder.pick({"lead_s": 0}))
    looks = [query.referents[0].points[0] for query in queries]
    np.testing.assert_allclose(looks, PLACES, atol=1e-3)
    assert recording.camera.width_px == 320
    assert (recording.camera.fx_px > 0) != (folder / "segments").exists()
    assert list(find_recordings(folder.parent)) == [folder]


def test_it_converts_to_a_bag_that_holds_the_same(folder, tmp_path, capfd):
    (questions := tmp_path / "q.csv").write_text("start_s,end_s,text\n1,2,What is this?\n")
    assert (
        run(capfd, "convert", folder, "--questions", questions, "--out", tmp_path / "bag")[0] == 0
    )
    bag, recording = opened(tmp_path / "bag"), opened(folder)
    assert list(bag.frames()) == list(recording.frames()) and bag.camera == recording.camera
    rows = [[(s.stamp_ns % 10**12, s.x, s.y) for s in each.gaze()] for each in (bag, recording)]
    np.testing.assert_allclose(*rows, atol=1e-6)
    assert [each.end_ns - bag.start_ns for each in bag.utterances()] == [2 * 10**9]


JUNK = [b"", b"null", b"[]", b"{}", b'"a"', b"1e999", b"-", b"\xff" * 8, b"\xc0", b"\n", b"9" * 30]


@settings(suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=False))
def test_a_damaged_file_is_read_or_named(folder, chance):
    files = sorted(path for path in folder.rglob("*.*") if path.suffix != ".mp4")
    path = chance.choice(files)
    whole, unzips = path.read_bytes(), path.suffix == ".gz" and chance.random() < 0.8
    content = bytearray(gzip.decompress(whole) if unzips else whole)
    for _ in range(chance.randint(1, 3)):
        at = chance.randint(0, len(content))
        content[at : at + chance.choice([0, 1, 4, 8, 10**6])] = chance.choice(JUNK)
    path.write_bytes(gzip.compress(content) if unzips else content)
    try:
        recording = opened(folder)
        zero_s = to_s(recording.start_ns)
        assert list(recording_queries(recording, [asked(zero_s, zero_s + 1)], QueryBuilder()))
    except InputError as error:
        assert str(folder) in str(error)
    finally:
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        ("invisible_cloud_no_video", "Scene Video"),
        ("core_export_no_video", "world.mp4"),
        ("tobii2_no_video", "fullstream.mp4"),
        ("tobii3_no_video", "scenevideo.mp4"),
    ],
)
def test_a_real_recording_without_video_counts_its_gaze_and_names_the_video(data, name, missing):
    with pytest.raises(InputError, match=rf"has [\d,]{{3,}} gaze samples.*{missing}.*missing"):
        opened(data / "recordings" / name)


@pytest.mark.parametrize(
    ("name", "reader", "columns", "place"),
    [
        ("invisible_cloud", pupil_cloud, ("fixation x [px]", "fixation y [px]"),
         lambda x, y: (x / 1088, y / 1080)),
        ("core_export", pupil_core, ("norm_pos_x", "norm_pos_y"), lambda x, y: (x, 1 - y)),
    ],
)  # fmt: skip
def test_real_gaze_lies_on_its_vendors_own_fixations(data, name, reader, columns, place):
    folder = data / "recordings" / f"{name}_no_video"
    gaze, errors = reader.read_gaze(folder), []
    with (folder / "fixations.csv").open() as file:
        for row in csv.DictReader(file):
            start_ns = int(row.get("start timestamp [ns]") or float(row["start_timestamp"]) * 1e9)
            end_ns = start_ns + float(row.get("duration [ms]") or row["duration"]) * 1e6
            if during := [(s.x, s.y) for s in gaze if s.valid and start_ns <= s.stamp_ns <= end_ns]:
                errors.append(np.mean(during, 0) - place(*(float(row[c]) for c in columns)))
    assert len(errors) > 5 and np.median(np.abs(errors)) < 0.002


def test_real_tobii_gaze_agrees_with_its_own_point_in_space(data):
    """Their axes point left and up, and their image counts from the top left."""
    (path,) = (data / "recordings" / "tobii2_no_video").rglob("livedata.json.gz")
    lines = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    two = tobii2.read_segment(path)[1], {e["ts"] * 1000: e["gp3"] for e in lines if "gp3" in e}
    path = data / "recordings" / "tobii3_no_video" / "gazedata.gz"
    lines = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    points = {round(e["timestamp"] * 1e9): e["data"].get("gaze3d") for e in lines}
    for gaze, in_space in (two, (tobii3.read_gaze(path.parent), points)):
        valid = [each for each in gaze if each.valid]
        x, y, z = np.transpose([in_space[each.stamp_ns] for each in valid])
        assert 0.5 * len(gaze) < len(valid) <= len(gaze)
        assert np.corrcoef(-x / z, [each.x for each in valid])[0, 1] > 0.99
        assert np.corrcoef(-y / z, [each.y for each in valid])[0, 1] > 0.99


def test_neons_gaze_is_where_its_vendors_library_puts_it_in_every_part(data, tmp_path):
    from pupil_labs.neon_recording import NeonRecording

    folder = shutil.copytree(
        data / "recordings" / "neon_native", tmp_path / "neon", copy_function=shutil.copyfile
    )
    for path in list(folder.glob("* ps1.*")):
        second = path.with_name(path.name.replace("ps1", "ps2"))
        if path.suffix == ".time":
            (np.fromfile(path, "<i8") + 6 * 10**9).tofile(second)
        else:
            shutil.copyfile(path, second)
    recording = opened(folder)
    with NeonRecording(folder) as theirs:
        assert [each.stamp_ns for each in recording.gaze()] == theirs.gaze.time.tolist()
        ours = [(each.x * 1600, each.y * 1200) for each in recording.gaze()]
        np.testing.assert_allclose(ours, theirs.gaze.point, atol=1e-3)
    assert len(ours) == 2 * 639 and sum(1 for _ in recording.frames()) == 2 * 144


def test_arias_gaze_and_lens_are_where_metas_library_puts_them_upright(data):
    core = pytest.importorskip("projectaria_tools.core", reason="the aria extra is not installed")
    from projectaria_tools.core.mps.utils import get_gaze_vector_reprojection

    folder = data / "recordings" / "aria"
    recording = opened(folder)
    provider = core.data_provider.create_vrs_data_provider(str(folder / "recording.vrs"))
    device = provider.get_device_calibration()
    lens, side = device.get_camera_calib("camera-rgb"), recording.camera.width_px
    theirs = core.mps.read_eyegaze(str(folder / "mps/eye_gaze/general_eye_gaze.csv"))
    for ours, gaze in zip(recording.gaze(), theirs, strict=True):
        x, y = get_gaze_vector_reprojection(gaze, "camera-rgb", device, lens, gaze.depth or 1)
        marked = np.zeros((side, side), bool)
        marked[round(y), round(x)] = True
        (turned,) = np.argwhere(np.rot90(marked, -1)).tolist()
        assert [ours.y * side, ours.x * side] == pytest.approx(turned, abs=0.51)
    raw = provider.get_image_data_by_index(provider.get_stream_id_from_label("camera-rgb"), 0)
    upright = np.rot90(raw[0].to_numpy_array(), -1).astype(int)
    assert np.abs(images.decode(next(recording.frames()).data) - upright).mean() < 3
    ray = lens.unproject(np.array([0.3, 0.25]) * side)
    (ours,) = recording.camera.rays([(0.75, 0.3)])
    assert np.degrees(np.arccos(ours @ [-ray[1], ray[0], ray[2]] / np.linalg.norm(ray))) < 0.3
    start_s = to_s(next(recording.gaze()).stamp_ns)
    (query,) = recording_queries(recording, [asked(start_s, start_s + 0.5)], QueryBuilder())
    assert query.gaze_status != "missing" and query.regions
