"""`askgaze env`: prints the shell commands that let a user's own node import our messages."""

import os
import shlex
from argparse import Namespace

from askgaze.bringup.interfaces import ros_environment
from gaze_core.settings import Values


def run(values: Values, arguments: Namespace) -> int:
    environment = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"} | ros_environment()
    for name, value in environment.items():
        if os.environ.get(name) != value:
            print(f"export {name}={shlex.quote(value)}")
    return 0
