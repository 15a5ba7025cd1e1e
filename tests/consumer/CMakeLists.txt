# A user's project. test_package.py builds it against an installed Lazuli, or, given
# LAZULI_SOURCE, against a checkout.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

if(LAZULI_SOURCE)
    include(FetchContent)
    FetchContent_Declare(lazuli SOURCE_DIR "${LAZULI_SOURCE}")
    FetchContent_MakeAvailable(lazuli)
else()
    find_package(lazuli 0.1 REQUIRED COMPONENTS static)
endif()

add_executable(with_shared main.c)
target_link_libraries(with_shared PRIVATE lazuli::lazuli)
add_executable(with_static main.c)
target_link_libraries(with_static PRIVATE lazuli::lazuli_static)
