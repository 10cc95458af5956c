cmake_minimum_required(VERSION 3.20)
project(gaze_interfaces)

include(ros_wheels.cmake)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(std_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces std_msgs sensor_msgs)

# Most of the build is reading the same C++ headers for each message, so read them once.
foreach(support c cpp fastrtps_c fastrtps_cpp)
  set(target ${PROJECT_NAME}__rosidl_typesupport_${support})
  if(wheels_prefix AND TARGET ${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
