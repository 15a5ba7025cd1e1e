cmake_minimum_required(VERSION 3.21)

# The public header is the one place where the version is written.
set(version_header "${CMAKE_CURRENT_SOURCE_DIR}/include/lazuli/types.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${version_header}")
file(STRINGS "${version_header}" version REGEX "^#define LZ_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE "^.* " "")
list(JOIN version "." version)

project(lazuli VERSION ${version} LANGUAGES C
    DESCRIPTION "Lazy array math, fused into OpenCL kernels")

# A wheel of what another build folder has compiled already.
if(SKBUILD AND LAZULI_BUILT)
    add_custom_target(python_package)
    install(SCRIPT "${LAZULI_BUILT}/python/cmake_install.cmake" COMPONENT python)
    return()
endif()

option(LAZULI_WERROR "Treat compiler warnings as errors" OFF)
option(LAZULI_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(LAZULI_ARRAYFIRE "Build libafopencl, which has the C ABI of ArrayFire" ${PROJECT_IS_TOP_LEVEL})
option(LAZULI_MPI "Build liblazuli-mpi, if MPI is found" ${PROJECT_IS_TOP_LEVEL})
set(LAZULI_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
include(CMakeDependentOption)
cmake_dependent_option(LAZULI_TESTS "Build the tests, which need cmocka" ON PROJECT_IS_TOP_LEVEL OFF)
cmake_dependent_option(LAZULI_EXAMPLES "Build the examples" ON PROJECT_IS_TOP_LEVEL OFF)
cmake_dependent_option(LAZULI_PYTHON "Build the Python package, if Python's headers are found" ON
    "PROJECT_IS_TOP_LEVEL;NOT LAZULI_SANITIZE" OFF)
cmake_dependent_option(LAZULI_BENCH "Build the benchmarks" ON PROJECT_IS_TOP_LEVEL OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/flags.cmake)
include(cmake/library.cmake)
include(cmake/lazuli-warm.cmake)

# lazuli_NAME, for a library that has no CMake package; no target if it is not found.
function(lazuli_find_library name)
    string(TOUPPER ${name} NAME)
    find_path(${NAME}_INCLUDE_DIR ${name}.h ${ARGN})
    find_library(${NAME}_LIBRARY ${name} ${ARGN})
    if(${NAME}_INCLUDE_DIR AND ${NAME}_LIBRARY)
        add_library(lazuli_${name} INTERFACE)
        target_include_directories(lazuli_${name} SYSTEM INTERFACE "${${NAME}_INCLUDE_DIR}")
        target_link_libraries(lazuli_${name} INTERFACE "${${NAME}_LIBRARY}")
    endif()
endfunction()
lazuli_find_library(jansson REQUIRED)

add_subdirectory(toolbox)

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c)
foreach(part html css js)
    set(input "${PROJECT_SOURCE_DIR}/cli/profile/page.${part}")
    set(embedded "${PROJECT_BINARY_DIR}/embedded/page_${part}.c")
    add_custom_command(OUTPUT "${embedded}"
        COMMAND "${CMAKE_COMMAND}" "-DINPUT=${input}" "-DOUTPUT=${embedded}" -DSYMBOL=page_${part}
            -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
        DEPENDS "${input}" cmake/embed.cmake COMMENT "Embedding page.${part}" VERBATIM)
    list(APPEND command_sources "${embedded}")
endforeach()
# The command reads C sources with the headers that it finds beside itself.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h)
set(headers_copied "${PROJECT_BINARY_DIR}/embedded/headers.stamp")
add_custom_command(OUTPUT "${headers_copied}"
    COMMAND "${CMAKE_COMMAND}" -E copy_directory "${PROJECT_SOURCE_DIR}/include" include
    COMMAND "${CMAKE_COMMAND}" -E make_directory embedded
    COMMAND "${CMAKE_COMMAND}" -E touch "${headers_copied}"
    DEPENDS ${headers} COMMENT "Copying the headers" VERBATIM)
add_library(command_objects OBJECT ${command_sources} "${headers_copied}")
target_link_libraries(command_objects PUBLIC lazuli::toolbox lazuli_support lazuli_jansson m)
add_executable(lazuli_command)
target_link_libraries(lazuli_command PRIVATE command_objects)
set_target_properties(lazuli_command PROPERTIES OUTPUT_NAME lazuli)
add_executable(lazuli::command ALIAS lazuli_command)

if(LAZULI_MPI)
    add_subdirectory(mpi)
endif()
if(LAZULI_ARRAYFIRE)
    add_subdirectory(compat)
endif()
if(LAZULI_PYTHON)
    add_subdirectory(python)
endif()
if(LAZULI_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(LAZULI_EXAMPLES)
    add_subdirectory(examples)
endif()
if(LAZULI_BENCH)
    add_subdirectory(bench)
endif()
if(LAZULI_INSTALL)
    include(cmake/install.cmake)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
    include(cmake/subproject.cmake)
endif()
if(LAZULI_INSTALL AND PROJECT_IS_TOP_LEVEL)
    include(cmake/package.cmake)
endif()
