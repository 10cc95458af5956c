"""Lowering a node's CPU priority."""

import subprocess
import sys
from pathlib import Path

import pytest

AUTOGROUP = Path("/proc/self/autogroup")
SCRIPT = f"""
from gaze_core.process import lower_priority
lower_priority(3)
print(open("{AUTOGROUP}").read(), end="")
"""

pytestmark = pytest.mark.skipif(not AUTOGROUP.exists(), reason="there are no autogroups")


def autogroup_after_lowering(**options):
    return subprocess.check_output([sys.executable, "-c", SCRIPT], text=True, **options)


def test_a_node_lowers_a_session_of_its_own():
    assert autogroup_after_lowering(start_new_session=True).endswith("nice 3\n")


def test_a_node_leaves_a_shared_session_alone():
    before = AUTOGROUP.read_text()  # It is empty for a process in the root group.
    assert autogroup_after_lowering() == before
