"""Conversion between records and ROS messages. It imports no ROS, so bags use it too."""
