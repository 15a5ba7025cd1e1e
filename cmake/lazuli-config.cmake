# find_package(lazuli) defines lazuli::lazuli (shared), lazuli::toolbox, lazuli::command and
# lazuli_warm().
# find_package(lazuli COMPONENTS static) adds lazuli::lazuli_static. It is apart because only
# a static link needs OpenCL's development files.

include("${CMAKE_CURRENT_LIST_DIR}/lazuli-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/lazuli-warm.cmake")

foreach(_lazuli_component IN LISTS lazuli_FIND_COMPONENTS)
    if(_lazuli_component STREQUAL "static")
        include(CMakeFindDependencyMacro)
        find_dependency(OpenCL)
        find_dependency(Threads)
        include("${CMAKE_CURRENT_LIST_DIR}/lazuli-static-targets.cmake")
        set(lazuli_static_FOUND TRUE)
    elseif(lazuli_FIND_REQUIRED_${_lazuli_component})
        set(lazuli_FOUND FALSE)
        set(lazuli_NOT_FOUND_MESSAGE "Lazuli has no component named ${_lazuli_component}")
    endif()
endforeach()
