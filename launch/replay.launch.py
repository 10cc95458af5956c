"""The graph on a recording: ros2 launch askgaze replay.launch.py recording:=PATH"""

from launch import LaunchDescription

from askgaze.bringup.ros_launch import launch_description
from askgaze.configuration import REPLAY
from askgaze.graph import replay_graph


def generate_launch_description() -> LaunchDescription:
    return launch_description(replay_graph, REPLAY)
