import pytest

from askgaze.checkup import Arrivals, Measured


def arrivals(rate_hz, age_s=0.05):
    return Arrivals([number / rate_hz for number in range(10)], [age_s] * 10)


GOOD = {"frames": arrivals(30), "gaze": arrivals(200), "sound": arrivals(8)}


@pytest.mark.parametrize(
    ("amiss", "faults"),
    [
        ({}, []),
        ({"streams": {}}, ["frames", "gaze", "microphone"]),
        ({"streams": GOOD | {"frames": arrivals(2)}}, ["frames"]),
        ({"streams": GOOD | {"gaze": arrivals(200, age_s=40)}}, ["delay"]),
        ({"gaze_on_frame": 2}, ["tracking"]),
        ({"peak": 1.0}, ["microphone"]),
        ({"figures": {"clock offset ms": 5, "clock round trip ms": 80}}, ["clock"]),
        ({"warnings": ["The battery is at 9%."]}, ["rig"]),
    ],
)
def test_only_what_is_amiss_gets_a_remedy(amiss, faults):
    measured = Measured(**{"streams": GOOD, "gaze_on_frame": 10, "peak": 0.3} | amiss)
    assert [each.subject for each in measured.findings(has_sound=True) if each.remedy] == faults
