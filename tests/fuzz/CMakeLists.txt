# Each fuzz_*.c is a libFuzzer program that needs no device. run.py runs them.

# Other builds list the sources only for the linter.
if(NOT LAZULI_SANITIZE MATCHES "fuzzer")
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(fuzz_sources PRIVATE lazuli_core lazuli_jansson)
    target_include_directories(fuzz_sources PRIVATE "${PROJECT_SOURCE_DIR}/compat/include")
    return()
endif()

add_custom_target(fuzzers)
function(lazuli_add_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 with "" "" "SOURCES;LIBRARIES")
    add_executable(fuzz_${name} fuzz_${name}.c ${with_SOURCES})
    target_include_directories(fuzz_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_link_libraries(fuzz_${name} PRIVATE ${with_LIBRARIES})
    # The C++ library has to come after the sanitizer's, and clang would put it first.
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -nostdlib++)
    target_link_libraries(fuzz_${name} PRIVATE stdc++)
    add_dependencies(fuzzers fuzz_${name})
endfunction()

# The toolbox calls the program's own copy of the core, which comes first among the symbols.
lazuli_add_fuzzer(language SOURCES planning.c tokens.c LIBRARIES lazuli_core lazuli::toolbox)
lazuli_add_fuzzer(definition SOURCES planning.c tokens.c LIBRARIES lazuli_core)
lazuli_add_fuzzer(npy LIBRARIES lazuli::lazuli m)
lazuli_add_fuzzer(archive LIBRARIES lazuli::toolbox m)
lazuli_add_fuzzer(csv LIBRARIES lazuli::toolbox m)
lazuli_add_fuzzer(bytecode SOURCES tokens.c LIBRARIES lazuli_core)
lazuli_add_fuzzer(entry LIBRARIES lazuli_core)
lazuli_add_fuzzer(bundle LIBRARIES lazuli_core)

set(readers command json quote stream units profile/advice profile/ceiling profile/gains
    profile/ranking profile/records profile/table profile/trace profile/tracks)
list(TRANSFORM readers REPLACE ".+" "${PROJECT_SOURCE_DIR}/cli/\\0.c")
lazuli_add_fuzzer(profile SOURCES ${readers} tokens.c
    LIBRARIES lazuli::lazuli lazuli_support lazuli_jansson m)

if(LAZULI_ARRAYFIRE)
    lazuli_add_fuzzer(arrayfire SOURCES "${PROJECT_SOURCE_DIR}/compat/backends/opencl.c"
        LIBRARIES compat_objects)
    target_link_options(fuzz_arrayfire PRIVATE LINKER:--wrap=device_open)
endif()
