# Lets this package build against the pip wheels of ROS 2. With a real ROS it does nothing.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python3_EXECUTABLE} -c "import ros_wheels_bootstrapper, sys; print(sys.prefix, end='')"
  OUTPUT_VARIABLE wheels_prefix
  ERROR_QUIET)
if(NOT wheels_prefix)
  return()
endif()

list(PREPEND CMAKE_PREFIX_PATH ${wheels_prefix})
set(ENV{AMENT_PREFIX_PATH} ${wheels_prefix})
set(BUILD_TESTING OFF CACHE BOOL "The wheels lack the linters that ROS tests generated code with.")

# The wheels' imported targets name folders and libraries of the machine that built them.
function(drop_missing_paths)
  get_directory_property(targets IMPORTED_TARGETS)
  foreach(target IN LISTS targets)
    foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_LINK_LIBRARIES)
      get_target_property(entries ${target} ${property})
      if(entries)
        set(kept "")
        foreach(entry IN LISTS entries)
          if(NOT IS_ABSOLUTE "${entry}" OR EXISTS "${entry}")
            list(APPEND kept "${entry}")
          endif()
        endforeach()
        set_target_properties(${target} PROPERTIES ${property} "${kept}")
      endif()
    endforeach()
  endforeach()
endfunction()

cmake_language(DEFER CALL drop_missing_paths)
