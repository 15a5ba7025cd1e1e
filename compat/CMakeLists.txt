# ArrayFire's C ABI. In the build folder and once installed, arrayfire/ serves as AF_PATH, so nothing
# of it can take the place of a real ArrayFire.

file(GLOB sources CONFIGURE_DEPENDS *.c toolbox/*.c)
add_library(compat_objects OBJECT ${sources})
target_include_directories(compat_objects PUBLIC include "${PROJECT_SOURCE_DIR}")
target_link_libraries(compat_objects PUBLIC lazuli::toolbox lazuli_support OpenCL::OpenCL Threads::Threads m)

set(build_home "${PROJECT_BINARY_DIR}/arrayfire")
set(home "${CMAKE_INSTALL_LIBDIR}/lazuli/arrayfire")

foreach(backend opencl cpu)
    add_library(af${backend} SHARED backends/${backend}.c)
    target_link_libraries(af${backend} PRIVATE compat_objects)
    target_include_directories(af${backend} INTERFACE include)
    set_target_properties(af${backend} PROPERTIES SOVERSION 3
        LIBRARY_OUTPUT_DIRECTORY "${build_home}/lib$<0:>" INSTALL_RPATH "$ORIGIN/../../..")
    # Its contexts outlive a dlclose.
    target_link_options(af${backend} PRIVATE LINKER:-z,nodelete)
    if(NOT LAZULI_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
        target_link_options(af${backend} PRIVATE LINKER:-z,defs)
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
    add_library(compat_client OBJECT "${PROJECT_SOURCE_DIR}/tests/clients/c_client.c")
    target_link_libraries(compat_client PRIVATE afopencl OpenCL::OpenCL)
endif()

if(LAZULI_INSTALL)
    install(TARGETS afopencl afcpu LIBRARY DESTINATION "${home}/lib")
    install(FILES "${build_home}/lib/libaf.so" DESTINATION "${home}/lib")
    install(DIRECTORY include DESTINATION "${home}")
endif()
