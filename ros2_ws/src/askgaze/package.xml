<?xml version="1.0"?>
<package format="3">
  <name>askgaze</name>
  <version>0.1.0</version>
  <description>The command line and bringup of askgaze.</description>
  <maintainer email="maintainers@askgaze.example">askgaze maintainers</maintainer>
  <license>UNLICENSED</license>

  <exec_depend>gaze_core</exec_depend>
  <exec_depend>gaze_lab</exec_depend>
  <exec_depend>gaze_sim</exec_depend>
  <exec_depend>gaze_study</exec_depend>
  <exec_depend>gaze_tracker</exec_depend>
  <exec_depend>gaze_vlm</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>speech</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
