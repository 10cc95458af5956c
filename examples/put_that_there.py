"""A ROS 2 node that prints what a robot would do. It acts only on confirmed commands.

docs/robots.md says how to run it.
"""

from contextlib import suppress

import rclpy
from gaze_interfaces.msg import Command, PointedObject
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node


def where(found: PointedObject) -> str:
    what = "the place" if found.is_place else f"object {found.id}"
    if found.point_m:
        return "{} at ({:.2f}, {:.2f}, {:.2f}) m".format(what, *found.point_m)
    return "{} along ({:.2f}, {:.2f}, {:.2f})".format(what, *found.ray)


class Robot(Node):
    def __init__(self) -> None:
        super().__init__("put_that_there", namespace="askgaze")
        self._doing = ""
        self.create_subscription(Command, "commands", self._on_command, 100)

    def _on_command(self, command: Command) -> None:
        if command.state == Command.COMMAND_CONFIRMED:
            self._doing = command.id
            parts = [
                *map(where, command.object),
                command.relation,
                *map(where, command.destination),
            ]
            print(f"{command.action}: {', '.join(filter(None, parts))}", flush=True)
        elif command.action == Command.ACTION_STOP or command.id == self._doing:
            self._doing = ""
            print("Stop.", flush=True)


def main() -> None:
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Robot())


if __name__ == "__main__":
    main()
