"""Starting the graph: by `ros2 launch`, or as plain processes."""
