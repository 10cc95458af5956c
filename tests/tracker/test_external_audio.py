"""Audio from ROS's audio_common package."""

import numpy as np
import pytest

from foreign_bags import header, jpeg, message, write_bag
from gaze_core.clock import to_ns
from gaze_core.errors import InputError
from gaze_tracker.external_audio import AudioConverter
from gaze_tracker.recordings.source import open_recording
from making import frames


def audio_data(samples):
    return message("AudioData", np.frombuffer(samples.tobytes(), np.uint8))


def converter(sample_format="S16LE", channels=1, coding="wave"):
    made = AudioConverter()
    made.info = message("AudioInfo", channels, 1000, sample_format, 0, coding)
    return made


@pytest.mark.parametrize(
    ("sample_format", "half_scale"),
    [
        ("U8", np.array(192, "u1")),
        ("S16LE", np.array(2**14, "<i2")),
        ("S16BE", np.array(2**14, ">i2")),
        ("S32LE", np.array(2**30, "<i4")),
        ("F32LE", np.array(0.5, "<f4")),
    ],
)
def test_every_sample_format_gives_the_same_mono_samples(sample_format, half_scale):
    chunk = converter(sample_format, channels=2).chunk(audio_data(half_scale.repeat(20)), 10**9)
    assert chunk.samples.tolist() == [2**14] * 10


def test_audio_without_stamps_stays_continuous_through_jitter_but_not_through_a_gap():
    audio, block = converter(), audio_data(np.zeros(100, "<i2"))
    stamps_ns = [audio.chunk(block, to_ns(s)).stamp_ns for s in (5.1, 5.23, 5.29, 9.0)]
    assert stamps_ns == [*map(to_ns, (5.0, 5.1, 5.2, 8.9))]


@pytest.mark.parametrize(
    ("audio", "cause"),
    [
        (AudioConverter(), "no audio_info"),
        (converter(coding="mp3"), "format:=wave"),
        (converter("S24LE"), "askgaze takes"),
        (converter(channels=2), "not whole"),
    ],
)
def test_audio_that_cannot_be_read_is_refused_with_the_cause(audio, cause):
    with pytest.raises(InputError, match=cause):
        audio.chunk(audio_data(np.zeros(3, "<i2")), 0)


def test_a_bag_of_audio_capture_is_read_from_its_stamped_topic(tmp_path):
    (frame,), block = frames(1, 2, 1), audio_data(np.full(100, 7, "<i2"))
    rows = [
        ("/image", to_ns(1), jpeg(frame.stamp_ns, frame.data)),
        ("/mic/audio_info", to_ns(1), converter().info),
        ("/mic/audio", to_ns(2), block),
        ("/mic/audio_stamped", to_ns(2), message("AudioDataStamped", header(to_ns(1.5)), block)),
    ]
    (chunk,) = open_recording({"recording": str(write_bag(tmp_path / "bag", rows))}).audio()
    assert (chunk.stamp_ns, chunk.rate_hz, chunk.samples[0]) == (to_ns(1.5), 1000, 7)
