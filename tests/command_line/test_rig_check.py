"""What `askgaze doctor` concludes from its measurements of a rig."""

import pytest

from askgaze.rig_check import RigMeasurements, StreamTimes
from gaze_core.node_state import DeviceStatus


def arrivals(rate_hz, delay_s=0.05):
    return StreamTimes([number / rate_hz for number in range(10)], [delay_s] * 10)


HEALTHY_STREAMS = {"frames": arrivals(30), "gaze": arrivals(200), "audio": arrivals(8)}


@pytest.mark.parametrize(
    ("overrides", "failing_checks"),
    [
        ({}, []),
        ({"streams": {}}, ["frames", "gaze", "microphone"]),
        ({"streams": HEALTHY_STREAMS | {"frames": arrivals(2)}}, ["frames"]),
        ({"streams": HEALTHY_STREAMS | {"gaze": arrivals(200, delay_s=40)}}, ["delay"]),
        ({"gaze_samples_in_frame": 2}, ["tracking"]),
        ({"audio_peak": 1.0}, ["microphone"]),
        ({"device": DeviceStatus(clock_offset_ms=5, clock_round_trip_ms=80)}, ["clock"]),
        ({"warnings": ["The battery is at 9%."]}, ["rig"]),
    ],
)
def test_only_a_failing_check_gets_a_remedy(overrides, failing_checks):
    measured = RigMeasurements(
        **{"streams": HEALTHY_STREAMS, "gaze_samples_in_frame": 10, "audio_peak": 0.3} | overrides
    )
    findings = measured.findings(has_audio=True)
    assert [finding.subject for finding in findings if finding.remedy] == failing_checks
