# find_package(lazuli) defines lazuli::lazuli (shared), lazuli::toolbox, lazuli::command and
# lazuli_warm().
# find_package(lazuli COMPONENTS static) adds lazuli::lazuli_static. It is apart because only
# a static link needs OpenCL's development files. COMPONENTS mpi adds lazuli::mpi, and finds MPI.

include("${CMAKE_CURRENT_LIST_DIR}/lazuli-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/lazuli-warm.cmake")

foreach(_lazuli_component IN LISTS lazuli_FIND_COMPONENTS)
    if(_lazuli_component STREQUAL "static")
        include(CMakeFindDependencyMacro)
        find_dependency(OpenCL)
        find_dependency(Threads)
        include("${CMAKE_CURRENT_LIST_DIR}/lazuli-static-targets.cmake")
        set(lazuli_static_FOUND TRUE)
    elseif(_lazuli_component STREQUAL "mpi"
            AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/lazuli-mpi-targets.cmake")
        include(CMakeFindDependencyMacro)
        find_dependency(MPI COMPONENTS C)
        include("${CMAKE_CURRENT_LIST_DIR}/lazuli-mpi-targets.cmake")
        set(lazuli_mpi_FOUND TRUE)
    elseif(lazuli_FIND_REQUIRED_${_lazuli_component})
        set(lazuli_FOUND FALSE)
        set(lazuli_NOT_FOUND_MESSAGE "This Lazuli has no component named ${_lazuli_component}")
    endif()
endforeach()
