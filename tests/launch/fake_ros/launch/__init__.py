"""Stands in for ROS 2's `launch`, which has no wheel. It only records what it is given."""


class Action:
    def __init__(self, *arguments, **options):
        self.arguments, self.options = arguments, options


class LaunchContext:
    def __init__(self, launch_configurations):
        self.launch_configurations = launch_configurations


class LaunchDescription:
    def __init__(self, entities):
        self.entities = entities
