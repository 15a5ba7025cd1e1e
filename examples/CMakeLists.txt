# Each file is one program that checks its own answer, and so is a test too.

# These are tested at less than their default size.
set(black_scholes_arguments 100003)
set(cavity_arguments 64)
set(inversion_arguments 6)

file(GLOB example_sources CONFIGURE_DEPENDS *.c)
list(FILTER example_sources EXCLUDE REGEX "_mpi\\.c$")
foreach(source IN LISTS example_sources)
    cmake_path(GET source STEM name)
    lazuli_add_program(example_${name} "${source}")
    target_link_libraries(example_${name} PRIVATE lazuli::toolbox)
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
    add_test(NAME example_${name} COMMAND example_${name} ${${name}_arguments})
    set_tests_properties(example_${name} PROPERTIES TIMEOUT 600)
endforeach()

target_link_libraries(example_shared_buffer PRIVATE OpenCL::OpenCL)

# tests/python/test_export.py runs this one, on the files that its Python half writes.
lazuli_add_program(example_entropy python/entropy.c)
set_target_properties(example_entropy PROPERTIES OUTPUT_NAME entropy)

# tests/mpi/test_mpi.py runs this one, on several ranks.
if(TARGET lazuli_mpi)
    lazuli_add_program(example_heat_mpi heat_mpi.c)
    target_link_libraries(example_heat_mpi PRIVATE lazuli::mpi)
    set_target_properties(example_heat_mpi PROPERTIES OUTPUT_NAME heat_mpi)
endif()

# This one needs a model's files, and tests/examples/test_gpt2.py makes some.
find_path(PCRE2_INCLUDE_DIR pcre2.h)
find_library(PCRE2_LIBRARY pcre2-8)
if(PCRE2_INCLUDE_DIR AND PCRE2_LIBRARY)
    lazuli_add_program(example_gpt2 gpt2/main.c gpt2/model.c gpt2/tokenizer.c)
    target_include_directories(example_gpt2 SYSTEM PRIVATE "${PCRE2_INCLUDE_DIR}")
    target_link_libraries(example_gpt2 PRIVATE lazuli::toolbox lazuli_jansson "${PCRE2_LIBRARY}")
    set_target_properties(example_gpt2 PROPERTIES OUTPUT_NAME gpt2)
endif()
