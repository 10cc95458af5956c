<?xml version="1.0"?>
<package format="3">
  <name>gaze_vlm</name>
  <version>0.1.0</version>
  <description>Methods, vision-language models and overlays of askgaze.</description>
  <maintainer email="maintainers@askgaze.example">askgaze maintainers</maintainer>
  <license>UNLICENSED</license>

  <exec_depend>gaze_core</exec_depend>
  <exec_depend>gaze_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
