# The core: compiled once, then linked as a shared and as a static library.

find_package(OpenCL REQUIRED)
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
# xxHash is compiled in from its header, so nothing of it is needed at run time.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
set(core_dependencies OpenCL::OpenCL Threads::Threads m ${CMAKE_DL_LIBS})
set(public_headers
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

# Each library has a hidden copy of what it uses of these, so none of it is public.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(lazuli_support STATIC ${support_sources})
target_include_directories(lazuli_support PUBLIC include "${PROJECT_SOURCE_DIR}")

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
    jit/*.c codegen/*.c interpreter/*.c cache/*.c runtime/*.c support/*.c)

# Each folder/name.cl that matches a pattern becomes `const char cl_name[]`, in a source that is
# appended to the list.
function(lazuli_embed_kernels sources)
    file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${ARGN})
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake")
    foreach(kernel IN LISTS kernels)
        cmake_path(GET kernel STEM name)
        set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded/cl_${name}.c")
        if(embedded IN_LIST ${sources})
            message(FATAL_ERROR "Two files are named ${name}.cl; embedded names must be unique")
        endif()
        add_custom_command(OUTPUT "${embedded}"
            COMMAND "${CMAKE_COMMAND}" "-DINPUT=${kernel}" "-DOUTPUT=${embedded}"
                -DSYMBOL=cl_${name} -P "${script}"
            DEPENDS "${kernel}" "${script}"
            COMMENT "Embedding ${name}.cl" VERBATIM)
        list(APPEND ${sources} "${embedded}")
    endforeach()
    set(${sources} ${${sources}} PARENT_SCOPE)
endfunction()
lazuli_embed_kernels(core_sources jit/*.cl codegen/*.cl runtime/*.cl
    interpreter/*.cl interpreter/encoding.h)

# In the order of their names, which puts ufuncs.lz last.
file(GLOB prelude_files CONFIGURE_DEPENDS jit/lang/prelude/*.lz)
set(prelude "${PROJECT_BINARY_DIR}/embedded/prelude.c")
add_custom_command(OUTPUT "${prelude}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${prelude_files}" "-DOUTPUT=${prelude}" -DSYMBOL=prelude_text
        -P "${CMAKE_CURRENT_LIST_DIR}/prelude.cmake"
    DEPENDS ${prelude_files} cmake/prelude.cmake cmake/embed.cmake
    COMMENT "Embedding the prelude" VERBATIM)
list(APPEND core_sources "${prelude}")

set(opencl_names "${PROJECT_BINARY_DIR}/embedded/opencl_name_tables.c")
file(GLOB opencl_headers "${OpenCL_INCLUDE_DIR}/CL/cl*.h")
add_custom_command(OUTPUT "${opencl_names}"
    COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${OpenCL_INCLUDE_DIR}/CL" "-DOUTPUT=${opencl_names}"
        -P "${CMAKE_CURRENT_LIST_DIR}/opencl_names.cmake"
    DEPENDS ${opencl_headers} "${CMAKE_CURRENT_LIST_DIR}/opencl_names.cmake"
    COMMENT "Listing OpenCL's constants" VERBATIM)
list(APPEND core_sources "${opencl_names}")

add_library(lazuli_core OBJECT ${core_sources})
target_include_directories(lazuli_core PUBLIC include "${PROJECT_SOURCE_DIR}")
target_include_directories(lazuli_core SYSTEM PUBLIC "${XXHASH_INCLUDE_DIR}")
target_compile_definitions(lazuli_core PUBLIC XXH_INLINE_ALL)
# The static library is a single object: sections let a user's linker drop what is not called.
target_compile_options(lazuli_core PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(lazuli_core PUBLIC ${core_dependencies})
# objcopy works on machine code, not on a compiler's intermediate form.
set_target_properties(lazuli_core PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

add_library(lazuli SHARED $<TARGET_OBJECTS:lazuli_core>)
# Building one operation crosses a dozen small functions in six files. GCC's objects can hold both
# forms, so the shared library inlines across files while everything else links the machine code.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT LAZULI_SANITIZE)
    file(GLOB hot_sources jit/base/*.c jit/graph/*.c jit/ops/elementwise*.c jit/ops/promotion.c
        jit/ops/shortcut.c)
    set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS "-flto;-ffat-lto-objects")
    target_link_options(lazuli PRIVATE -flto=auto)
    target_link_options(lazuli_core INTERFACE -fno-lto)
endif()
# What runs once for a text, a kernel or a context is compiled for size, if it is optimised at all.
string(TOUPPER "CMAKE_C_FLAGS_${CMAKE_BUILD_TYPE}" build_flags)
if("${CMAKE_C_FLAGS} ${${build_flags}}" MATCHES "-O[23]")
    file(GLOB_RECURSE cold_sources jit/clang/*.c jit/lang/builtins/*.c jit/user/*.c codegen/*.c
        runtime/devices/*.c runtime/explain/*.c runtime/record/*.c runtime/warm/*.c)
    set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Os)
endif()
target_link_options(lazuli PRIVATE LINKER:--gc-sections)
set_target_properties(lazuli PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
lazuli_link_as_installed(lazuli)
# Threads keep destructors that point into the library, so dlclose must leave it mapped.
target_link_options(lazuli PRIVATE LINKER:-z,nodelete)
# A missing function should fail here, not in the user's link. Sanitizers leave theirs for later.
if(NOT LAZULI_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
    target_link_options(lazuli PRIVATE LINKER:-z,defs)
endif()

# The process that compiles for the shared library, which looks for it in this folder beside itself.
add_executable(lazuli_builder builder/main.c $<TARGET_OBJECTS:lazuli_core>)
target_link_libraries(lazuli_builder PRIVATE lazuli_core)
target_link_options(lazuli_builder PRIVATE LINKER:--gc-sections)
set_target_properties(lazuli_builder PROPERTIES OUTPUT_NAME lazuli-builder
    RUNTIME_OUTPUT_DIRECTORY "$<1:${library_folder}>/liblazuli")
lazuli_link_as_installed(lazuli_builder)
add_dependencies(lazuli lazuli_builder)

# liblazuli-NAME, as the target lazuli_NAME: a library around the core, and installed beside it.
function(lazuli_add_library name)
    add_library(lazuli_${name} SHARED ${ARGN})
    add_library(lazuli::${name} ALIAS lazuli_${name})
    set_target_properties(lazuli_${name} PROPERTIES
        OUTPUT_NAME lazuli-${name} EXPORT_NAME ${name}
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
        LIBRARY_OUTPUT_DIRECTORY "${library_folder}")
    lazuli_link_as_installed(lazuli_${name} "$ORIGIN")
    target_include_directories(lazuli_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
endfunction()

# Visibility means nothing to a static link. Joining a target's objects first lets the hidden symbols
# become local, so that none can clash with a name in the user's program.
function(lazuli_join_objects joined target)
    add_custom_command(OUTPUT "${joined}"
        COMMAND "${CMAKE_LINKER}" -r -o "${joined}" "$<TARGET_OBJECTS:${target}>"
        COMMAND "${CMAKE_OBJCOPY}" --localize-hidden --remove-section=.gnu.lto_*
            --remove-section=.gnu.debuglto_* "${joined}"
        DEPENDS ${target} "$<TARGET_OBJECTS:${target}>"
        COMMENT "Joining ${target} into one object" COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
set(joined "${PROJECT_BINARY_DIR}/lazuli$<$<BOOL:${CMAKE_CONFIGURATION_TYPES}>:-$<CONFIG>>.o")
lazuli_join_objects("${joined}" lazuli_core)
add_library(lazuli_static STATIC "${joined}")
set_target_properties(lazuli_static PROPERTIES OUTPUT_NAME lazuli LINKER_LANGUAGE C)

foreach(library lazuli lazuli_static)
    target_include_directories(${library} PUBLIC ${public_headers})
    target_compile_features(${library} PUBLIC c_std_11)
    target_link_libraries(${library} PRIVATE ${core_dependencies})
    add_library(lazuli::${library} ALIAS ${library})
endforeach()
