"""The graph on a rig: ros2 launch askgaze live.launch.py rig:=FILE"""

from launch import LaunchDescription

from askgaze.bringup.ros_launch import launch_description
from askgaze.configuration import LIVE
from askgaze.graph import live_graph


def generate_launch_description() -> LaunchDescription:
    return launch_description(live_graph, LIVE, default_rig="ros")
