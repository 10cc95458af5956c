"""What askgaze's nodes share on top of rclpy."""
