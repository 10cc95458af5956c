"""ROS nodes. Each only translates between messages and a core."""
