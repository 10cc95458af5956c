"""The graph on the built-in scene: ros2 launch askgaze demo.launch.py"""

from launch import LaunchDescription

from askgaze.bringup.ros_launch import launch_description
from askgaze.configuration import DEMO
from askgaze.graph import demo_graph


def generate_launch_description() -> LaunchDescription:
    return launch_description(demo_graph, DEMO)
