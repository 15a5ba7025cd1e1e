cmake_minimum_required(VERSION 3.21)
project(lazuli VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Wconversion)
add_compile_definitions(_POSIX_C_SOURCE=200809L CL_TARGET_OPENCL_VERSION=120)

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS jit/*.c codegen/*.c cache/*.c runtime/*.c)
add_library(lazuli SHARED ${core_sources})
target_include_directories(lazuli PUBLIC include PRIVATE .)
target_link_libraries(lazuli PRIVATE OpenCL::OpenCL Threads::Threads xxhash m)
