"""ROS nodes. Each connects topics to code that knows nothing of ROS."""
