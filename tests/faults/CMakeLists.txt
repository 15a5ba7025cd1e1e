# One program with the core, the toolbox and ArrayFire's functions in it, whose calls to the system
# the linker sends to the stand-ins in shim_*.c.

if(NOT TARGET compat_objects)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB shims shim_*.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shims})

lazuli_join_objects("${CMAKE_CURRENT_BINARY_DIR}/toolbox.o" lazuli_toolbox)
lazuli_join_objects("${CMAKE_CURRENT_BINARY_DIR}/compat.o" compat_objects)
add_executable(fault_injection ${sources} toolbox.o compat.o ../../compat/backends/opencl.c)
target_include_directories(fault_injection PRIVATE
    "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/compat/include")
get_target_property(toolbox_needs lazuli_toolbox LINK_LIBRARIES)
list(REMOVE_ITEM toolbox_needs lazuli)
# Imported targets belong to the folder that found them.
foreach(need IN LISTS toolbox_needs)
    if(need MATCHES "^(.+)::" AND NOT TARGET ${need})
        find_package(${CMAKE_MATCH_1} QUIET)
    endif()
endforeach()
target_link_libraries(fault_injection PRIVATE lazuli_static ${toolbox_needs} OpenCL::OpenCL)

set(wrapped clReleaseDevice clReleaseKernel)
foreach(kind CommandQueue Context Event MemObject Program)
    list(APPEND wrapped clRetain${kind} clRelease${kind})
endforeach()
foreach(shim IN LISTS shims)
    set(heading "^((WRAP|FILE_CALL)\\([^,]+, |QUERY\\(|CLOSING_CALL\\()([A-Za-z0-9_]+).*")
    file(STRINGS "${shim}" names REGEX "${heading}")
    list(TRANSFORM names REPLACE "${heading}" "\\3")
    list(APPEND wrapped ${names})
endforeach()
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(fault_injection PRIVATE ${wrapped})

add_test(NAME fault_injection COMMAND fault_injection --quick
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(fault_injection PROPERTIES TIMEOUT 900 COST 2 LABELS slow_sanitized)
if(LAZULI_SANITIZE)
    add_test(NAME fault_injection_sample COMMAND fault_injection --sample
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(fault_injection_sample PROPERTIES TIMEOUT 900 COST 2)
endif()
