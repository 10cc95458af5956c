# For building against the pip wheels of ROS 2 only: pass it as -DCMAKE_PROJECT_INCLUDE.
# Their imported targets name folders and libraries of the machine that built them.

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
