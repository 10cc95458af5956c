<?xml version="1.0"?>
<package format="3">
  <name>gaze_core</name>
  <version>0.1.0</version>
  <description>Records, cameras, heatmaps, settings and the ROS glue of askgaze.</description>
  <maintainer email="maintainers@askgaze.example">askgaze maintainers</maintainer>
  <license>UNLICENSED</license>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>gaze_interfaces</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
