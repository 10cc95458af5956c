"""What `askgaze doctor` concludes from its measurements of a rig."""

import pytest

from askgaze.checkup import Arrivals, Measured


def arrivals(rate_hz, age_s=0.05):
    return Arrivals([number / rate_hz for number in range(10)], [age_s] * 10)


HEALTHY_STREAMS = {"frames": arrivals(30), "gaze": arrivals(200), "sound": arrivals(8)}


@pytest.mark.parametrize(
    ("overrides", "failing_checks"),
    [
        ({}, []),
        ({"streams": {}}, ["frames", "gaze", "microphone"]),
        ({"streams": HEALTHY_STREAMS | {"frames": arrivals(2)}}, ["frames"]),
        ({"streams": HEALTHY_STREAMS | {"gaze": arrivals(200, age_s=40)}}, ["delay"]),
        ({"gaze_on_frame": 2}, ["tracking"]),
        ({"peak": 1.0}, ["microphone"]),
        ({"figures": {"clock offset ms": 5, "clock round trip ms": 80}}, ["clock"]),
        ({"warnings": ["The battery is at 9%."]}, ["rig"]),
    ],
)
def test_only_a_failing_check_gets_a_remedy(overrides, failing_checks):
    measured = Measured(
        **{"streams": HEALTHY_STREAMS, "gaze_on_frame": 10, "peak": 0.3} | overrides
    )
    findings = measured.findings(has_sound=True)
    assert [finding.subject for finding in findings if finding.remedy] == failing_checks
