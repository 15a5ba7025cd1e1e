# ArrayFire's C ABI. In the build folder and once installed, arrayfire/ serves as AF_PATH, so nothing
# of it can take the place of a real ArrayFire.

file(GLOB sources CONFIGURE_DEPENDS *.c toolbox/*.c)
add_library(compat_objects OBJECT ${sources})
target_include_directories(compat_objects PUBLIC include "${PROJECT_SOURCE_DIR}")
target_link_libraries(compat_objects PUBLIC lazuli::toolbox lazuli_support OpenCL::OpenCL Threads::Threads m)

set(build_home "${PROJECT_BINARY_DIR}/arrayfire")
set(home "${CMAKE_INSTALL_LIBDIR}/lazuli/arrayfire")

function(backend_add target backend folder)
    add_library(${target} SHARED backends/${backend}.c)
    target_link_libraries(${target} PRIVATE compat_objects)
    target_include_directories(${target} INTERFACE include)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME af${backend} SOVERSION 3
        LIBRARY_OUTPUT_DIRECTORY "${folder}$<0:>")
    # Its contexts outlive a dlclose.
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
    if(NOT LAZULI_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
        target_link_options(${target} PRIVATE LINKER:-z,defs)
    endif()
endfunction()

foreach(backend opencl cpu)
    backend_add(af${backend} ${backend} "${build_home}/lib")
    if(LAZULI_INSTALL)
        backend_add(installed_af${backend} ${backend}
            "${PROJECT_BINARY_DIR}/for_install/lib/lazuli/arrayfire/lib")
        lazuli_link_as_installed(installed_af${backend} "$ORIGIN/../../..")
    endif()
endforeach()

# There is no libaf.so.3: Python's client would take it for the unified back end, and turn off
# arrayfire.opencl.
add_custom_command(TARGET afopencl POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink libafopencl.so.3 "${build_home}/lib/libaf.so"
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "${CMAKE_CURRENT_SOURCE_DIR}/include"
        "${build_home}/include"
    VERBATIM)

# The tests build this program against an installation. Here it meets the project's warnings.
if(LAZULI_TESTS)
    add_library(compat_client OBJECT "${PROJECT_SOURCE_DIR}/tests/compat/clients/c_client.c")
    target_link_libraries(compat_client PRIVATE afopencl OpenCL::OpenCL)
endif()

if(LAZULI_INSTALL)
    install(TARGETS installed_afopencl installed_afcpu LIBRARY DESTINATION "${home}/lib")
    install(FILES "${build_home}/lib/libaf.so" DESTINATION "${home}/lib")
    install(DIRECTORY include DESTINATION "${home}")
endif()
