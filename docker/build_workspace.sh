#!/usr/bin/env bash
set -eo pipefail
# shellcheck source=/dev/null
source /opt/ros/jazzy/setup.bash
cd /opt/askgaze
# Messages first, so that they compile against the NumPy that Jazzy was built with.
python -m colcon build --base-paths ros2_ws/src --packages-select gaze_interfaces
pip install --no-cache-dir '.[headsets]'
pip install --no-cache-dir --no-deps deface
python -m colcon build --base-paths ros2_ws/src --packages-skip gaze_interfaces
