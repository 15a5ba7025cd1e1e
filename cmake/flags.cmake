# How every target of the project is compiled. These settings belong to this directory and those
# below it, so a project that adds Lazuli as a subdirectory is not touched by them.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Programs find the library beside them, so a build folder can be moved.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_definitions(_POSIX_C_SOURCE=200809L _FILE_OFFSET_BITS=64 CL_TARGET_OPENCL_VERSION=120)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wvla
    # Error messages quote __FILE__, which should not depend on where the checkout is.
    "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
if(LAZULI_WERROR)
    add_compile_options(-Werror)
endif()
if(LAZULI_SANITIZE)
    add_compile_options(-fsanitize=${LAZULI_SANITIZE} -fno-sanitize-recover=all
        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${LAZULI_SANITIZE})
    # Python has to preload the sanitizer, and the programs that it starts must share that one.
    if(CMAKE_C_COMPILER_ID STREQUAL "Clang" AND LAZULI_SANITIZE MATCHES "address")
        execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-runtime-dir
            OUTPUT_VARIABLE sanitizer_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
        add_link_options(-shared-libasan "LINKER:-rpath,${sanitizer_folder}")
    endif()
endif()

# CMake pads the run path of a target that it will install with empty entries, each of which means the
# current folder. So such a target is linked with its final run path, and where that is of no use in
# the build folder, it is a second link of the same objects, kept apart in for_install/.
function(lazuli_link_as_installed target)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${ARGN})
    set_target_properties(${target} PROPERTIES
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# The libraries stay together, since they find each other through $ORIGIN.
if(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY)
    set(library_folder "${PROJECT_BINARY_DIR}")
else()
    set(library_folder "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
endif()

# A program that uses Lazuli as anyone else would: through the shared library.
function(lazuli_add_program name)
    add_executable(${name} ${ARGN})
    target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_link_libraries(${name} PRIVATE lazuli::lazuli m)
endfunction()
