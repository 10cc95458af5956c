"""Lowering a node's CPU priority."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
from gaze_core.process import lower_priority
lower_priority(3)
print(open("/proc/self/autogroup").read())
"""


@pytest.mark.skipif(not Path("/proc/self/autogroup").exists(), reason="there are no autogroups")
@pytest.mark.parametrize("has_own_session", [True, False])
def test_a_node_lowers_its_session_only_if_the_session_is_its_own(has_own_session):
    command = [sys.executable, "-c", SCRIPT]
    autogroup = subprocess.check_output(command, start_new_session=has_own_session, text=True)
    assert (autogroup.split()[-1] == "3") == has_own_session
