<?xml version="1.0"?>
<package format="3">
  <name>speech</name>
  <version>0.1.0</version>
  <description>Voice activity, Whisper and the voice of askgaze.</description>
  <maintainer email="maintainers@askgaze.example">askgaze maintainers</maintainer>
  <license>UNLICENSED</license>

  <exec_depend>gaze_core</exec_depend>
  <exec_depend>rclpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
