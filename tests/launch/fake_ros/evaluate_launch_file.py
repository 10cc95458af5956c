"""Evaluates a launch file as `ros2 launch` would, and prints the resulting actions as JSON.

Usage: evaluate_launch_file.py FILE [NAME:=VALUE ...]
"""

import json
import runpy
import sys

from launch import LaunchContext

path, *assignments = sys.argv[1:]
*declarations, start = runpy.run_path(path)["generate_launch_description"]().entities
values = {each.arguments[0]: each.options["default_value"] for each in declarations}
values |= dict(assignment.split(":=") for assignment in assignments)
actions = start.options["function"](LaunchContext(values))
print(json.dumps(actions, default=lambda action: {"type": type(action).__name__} | vars(action)))
