"""A graph as a ROS 2 launch description, with a launch argument for each setting."""

from collections.abc import Callable
from typing import Any

from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    LogInfo,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch_ros.actions import Node

from askgaze.configuration import CONFIG_FOLDER, Groups, Values, configured
from askgaze.graph import Graph
from gaze_core import topics
from gaze_core.errors import suggestion
from gaze_core.settings import definitions


def launch_description(
    make_graph: Callable[[Values], Graph], groups: Groups, rig: str = ""
) -> LaunchDescription:
    settings = definitions(groups)

    def start(context: Any) -> list[Any]:
        given = context.launch_configurations
        flags = {name: given[name] for name in settings if given[name]}
        graph = make_graph(configured(filter(None, [given.get("rig"), given["config"]]), flags))
        actions = [SetEnvironmentVariable(*each) for each in graph.environment.items()]
        # Only a warning: a launch file that includes this one passes its own arguments down.
        actions += [
            LogInfo(msg=f"'{name}' is not an argument of askgaze.{hint}")
            for name in given
            if name not in arguments and (hint := suggestion(name, arguments))
        ]
        actions += [
            Node(
                package=node.package,
                executable=node.executable,
                name=node.name,
                exec_name=node.name,
                namespace=graph.namespace,
                parameters=[node.parameters] if node.parameters else None,
                output="screen",
                on_exit=None if graph.memory else Shutdown(),
                respawn=bool(graph.memory),
                respawn_delay=0.5,
            )
            for node in graph.nodes
        ]
        return actions + ([_rviz(graph)] if given["rviz"].lower() == "true" else [])

    arguments = {
        "config": ("", "A settings file, or 'paper'."),
        "rviz": ("false", "true opens RViz."),
        **({"rig": (rig, "A rig's name or file.")} if rig else {}),
        **{
            name: ("", f"{each.metadata['description']} Left empty: {each.default!r}.")
            for name, each in settings.items()
        },
    }
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _rviz(graph: Graph) -> Any:
    shown = (topics.OVERLAY, topics.VIEWS, topics.MARKERS)
    return Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", str(CONFIG_FOLDER / "askgaze.rviz")],
        remappings=[(f"/askgaze/{each.name}", f"{graph.namespace}/{each.name}") for each in shown],
    )
