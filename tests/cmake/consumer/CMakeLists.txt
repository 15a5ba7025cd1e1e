# A user's project. test_package.py copies it, adds the README's example as main.c, and builds it
# against an installed Lazuli or, given LAZULI_URL, against a git repository.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

if(LAZULI_URL)
    include(FetchContent)
    FetchContent_Declare(lazuli GIT_REPOSITORY "${LAZULI_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(lazuli)
else()
    find_package(lazuli 0.1 REQUIRED COMPONENTS static)
endif()

add_executable(with_shared main.c clash.c)
target_link_libraries(with_shared PRIVATE lazuli::lazuli)
add_executable(with_static main.c clash.c)
target_link_libraries(with_static PRIVATE lazuli::lazuli_static)
install(TARGETS with_shared with_static)

if(MPI_EXAMPLE)
    find_package(lazuli REQUIRED COMPONENTS mpi)
    add_executable(with_mpi "${MPI_EXAMPLE}")
    target_link_libraries(with_mpi PRIVATE lazuli::mpi m)
endif()
