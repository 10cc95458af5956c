#!/usr/bin/env bash
# Installs the libraries, with the extras that the first argument lists, and builds the workspace.
set -eo pipefail
# shellcheck source=/dev/null
source /opt/ros/jazzy/setup.bash
cd /opt/askgaze
# Messages first, with the system's colcon, so that they compile against Jazzy's own NumPy.
/usr/bin/colcon build --base-paths ros2_ws/src --packages-select gaze_interfaces \
    --cmake-args -DPython3_EXECUTABLE=/usr/bin/python3
pip install --no-cache-dir ".[$1]"
pip install --no-cache-dir --no-deps deface
# Only its libraries were wanted. colcon installs askgaze's own packages.
pip uninstall --yes askgaze
python -m colcon build --base-paths ros2_ws/src --packages-skip gaze_interfaces
ln --symbolic /opt/askgaze/install/askgaze/lib/askgaze/askgaze /opt/venv/bin/askgaze
