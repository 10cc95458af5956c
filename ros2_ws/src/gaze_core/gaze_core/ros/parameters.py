"""Settings as ROS parameters."""

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from gaze_core.errors import InputError, suggestion
from gaze_core.settings import Groups, Values, allowed, definitions, parse_value


def declare_settings(node: Node, groups: Groups) -> Values:
    """Declare each setting as a read-only parameter, and return the validated values.

    A bad value, or a parameter that no group defines, raises `InputError`.
    """
    values = {}
    for name, definition in definitions(groups).items():
        descriptor = ParameterDescriptor(
            description=definition.metadata["description"],
            additional_constraints=allowed(definition),
            read_only=True,
            dynamic_typing=True,
        )
        parameter = node.declare_parameter(name, definition.default, descriptor)
        values[name] = parse_value(definition, parameter.value)
    # rclpy has no public way to list the overrides that nothing declared.
    for name in node._parameter_overrides:
        if not node.has_parameter(name) and not name.startswith("qos_overrides."):
            raise InputError(f"'{name}' is not a parameter.{suggestion(name, values)}")
    return values
