"""The glue between the cores and rclpy."""
